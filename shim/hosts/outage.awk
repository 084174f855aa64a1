# Answers a hook event while the daemon does not: a shell command is stopped if it has rm, or the key words of a scar.
# Each even record is the inside of a JSON string, and each odd one is what lies between two strings.
# No pattern for gsub or split has a `|`, with which mawk takes quadratic time.

BEGIN {
  while ((getline line < ENVIRON["KEY_WORDS"]) > 0) if (line ~ /^words [a-z0-9_][a-z0-9_ ]*$/) lists[++listCount] = line
  RS = "\""
  FS = "\001"
  DOWN = "the scar daemon is not answering."
  FOR_MODEL = " Stop and tell the person, who can type `!scar start`, or find out why with `!scar doctor`."
  FOR_PERSON = "\\nType: !scar start"
  TOO_LARGE = "this call is over 1 MB, which is too large to check. Split it into shorter calls."

  takesPermission = ENVIRON["HOST"] ~ /^(claude|codex)$/
  takesDecision = ENVIRON["HOST"] ~ /^(gemini|opencode)$/
  # Of any other host, each event is taken for a call and each value for its command. It is refused in both forms.
  isStranger = !takesPermission && !takesDecision
}

NR % 2 == 1 {
  if ($0 ~ /^[ \t\r\n]*:/) keys[depth] = string
  isValue = $0 ~ /:[ \t\r\n]*$/
  depth += gsub(/[[{]/, "") - gsub(/[]}]/, "")
  next
}

{ string = $0 }
isValue && depth == 1 { fields[keys[1]] = string }
isStranger || (isValue && depth == 2 && keys[1] == "tool_input" && keys[2] == "command") { read(tolower(string)) }

END {
  event = fields["hook_event_name"]
  isCut = depth > 0
  if (isCut && event == "") event = "PreToolUse"
  isCall = isStranger || event ~ /^(PreToolUse|PreSkillShellCommand|BeforeTool|tool\.execute\.before)$/
  isShell = isStranger || (isCall && fields["tool_name"] ~ /^(Bash|Monitor|PowerShell|run_shell_command|bash)$/)
  found = keyWordsSaid()

  if (isCall && isCut) block(TOO_LARGE, "scar blocked a call of over 1 MB, which is too large to check.")
  else if (isShell && saysRm) block("no rm runs while " DOWN FOR_MODEL, "scar blocks every rm while " DOWN FOR_PERSON)
  else if (isShell && found != "")
    block("no call with the words '" found "' runs while " DOWN FOR_MODEL, "scar blocks " found " while " DOWN FOR_PERSON)
  else if (isShell || event ~ /^(UserPromptSubmit|BeforeAgent|chat\.message)$/)
    printf "{\"systemMessage\":\"Only rm and what you have banned are blocked while %s\"}\n", DOWN FOR_PERSON
  else print "{}"
}

# A command is read as it stands, and again without the quotes and backslashes that can split a word.
function read(command) {
  noteWords(command)
  gsub(/\\u005c\\n/, "", command)
  gsub(/\\u005c/, "", command)
  gsub(/\\u002[27]/, "", command)
  gsub(/'/, "", command)
  noteWords(command)
}

function noteWords(text,    words, at) {
  gsub(/\\\//, "/", text)
  gsub(/\\u..../, " ", text)
  gsub(/\\./, " ", text)
  if ((" " text " ") ~ /[^a-z0-9_.-]rm[^a-z0-9_.\/-]/) saysRm = 1
  gsub(/[^a-z0-9_]/, " ", text)
  split(text, words, " ")
  for (at in words) said[words[at]] = 1
}

function keyWordsSaid(    list, words, at) {
  for (list = 1; list <= listCount; list++) {
    at = split(lists[list], words, " ")
    while (at > 1 && (words[at] in said)) at--
    if (at == 1) return substr(lists[list], length("words ") + 1)
  }
  return ""
}

function block(reason, notice) {
  reason = "\"BLOCKED by scar: " reason "\""
  printf "{\"systemMessage\":\"%s\"", notice
  if (takesDecision || isStranger) printf ",\"decision\":\"deny\",\"reason\":%s", reason
  if (takesPermission || isStranger) {
    printf ",\"hookSpecificOutput\":{\"hookEventName\":\"%s\",", event
    printf "\"permissionDecision\":\"deny\",\"permissionDecisionReason\":%s}", reason
  }
  print "}"
}
