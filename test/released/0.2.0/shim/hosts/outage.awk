# Answers a hook event while the daemon does not: a shell command is stopped if it has rm, or the key words of a scar.
# Each even record is the inside of a JSON string, and each odd one is what lies between two strings.

BEGIN {
  while ((getline line < ENVIRON["KEY_WORDS"]) > 0) if (line ~ /^words [a-z0-9_ ]+$/) lists[++listCount] = line
  RS = "\""
  FS = "\001"
}

NR % 2 == 1 {
  if ($0 ~ /^[ \t\r\n]*:/) keys[depth] = string
  isValue = $0 ~ /:[ \t\r\n]*$/
  depth += gsub(/[[{]/, "") - gsub(/[]}]/, "")
  next
}

{ string = $0 }
isValue && depth == 1 { fields[keys[1]] = string }
isValue && depth == 2 && keys[1] == "tool_input" && keys[2] == "command" { command = string }

END {
  event = fields["hook_event_name"]
  isCall = event ~ /^(PreToolUse|PreSkillShellCommand|BeforeTool|tool\.execute\.before)$/
  isShell = isCall && fields["tool_name"] ~ /^(Bash|Monitor|run_shell_command|bash)$/
  down = "the scar daemon is not answering. A person can start it with `scar start`, or find out why with `scar doctor`."
  objection = isShell ? objectionTo(tolower(command)) : ""
  if (objection) block("BLOCKED by scar: " objection " while " down)
  else if (isShell || event ~ /^(UserPromptSubmit|BeforeAgent|chat\.message)$/)
    printf "{\"systemMessage\":\"scar stops only rm and the key words of its scars while %s\"}\n", down
  else print "{}"
}

# The command is read as it stands, and again without the quotes and backslashes that can split a word.
function objectionTo(text,    joined, found) {
  joined = text
  gsub(/\\u005c\\n|\\u005c|\\u0022|\\u0027|'/, "", joined)
  text = " " text " " joined " "
  gsub(/\\\//, "/", text)
  gsub(/\\u....|\\./, " ", text)
  if (text ~ /[^a-z0-9_.-]rm[^a-z0-9_.\/-]/) return "no rm runs"
  found = keyWordsIn(text)
  return found ? "no call with the words '" found "' runs" : ""
}

function keyWordsIn(text,    list, words, missing, word) {
  gsub(/[^a-z0-9_]+/, " ", text)
  for (list = 1; list <= listCount; list++) {
    missing = 0
    for (word = split(lists[list], words, " "); word > 1 && !missing; word--) missing = !index(text, " " words[word] " ")
    if (!missing) return substr(lists[list], length("words ") + 1)
  }
  return ""
}

function block(reason) {
  printf "{\"systemMessage\":\"%s\",", reason
  if (ENVIRON["HOST"] ~ /^(gemini|opencode)$/) printf "\"decision\":\"deny\",\"reason\":\"%s\"}\n", reason
  else {
    printf "\"hookSpecificOutput\":{\"hookEventName\":\"%s\",", event
    printf "\"permissionDecision\":\"deny\",\"permissionDecisionReason\":\"%s\"}}\n", reason
  }
}
