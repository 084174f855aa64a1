# Answers a hook event while the daemon does not: a command is stopped if it has rm or the key words of a scar, and
# any call if it is to a banned tool or names a protected file. daemon/engine/shapes/key-words.ts has the rules.
# Each even record is the inside of a JSON string, and each odd one is what lies between two strings.
# No pattern for gsub or split has a `|`, with which mawk takes quadratic time.

BEGIN {
  TOOL_LETTERS = 50
  while ((getline line < ENVIRON["KEY_WORDS"]) > 0) {
    sub(/\r$/, "", line)
    if (line ~ /^in /) projectLines[++projectLineCount] = line
    else takeLine(line)
  }
  RS = "\""
  FS = "\001"
  DOWN = "the scar daemon is not answering."
  FOR_MODEL = " Stop and tell the person, who can type `!scar start`, or find out why with `!scar doctor`."
  FOR_PERSON = "\\nType: !scar start"
  TOO_LARGE = "this call is over 1 MB, which is too large to check. Split it into shorter calls."
  LATE = "it could not be checked in time, and ask first is on."

  # outage.sh passes on the host's facts. If their file is gone, each event is taken for a call and each value for its
  # command, and a refusal has both of the usual forms.
  hasNoFacts = ENVIRON["BLOCK_FORM"] == ""
  blockForm = ENVIRON["BLOCK_FORM"]
  noticeForm = ENVIRON["NOTICE_FORM"]
  if (hasNoFacts) {
    noticeForm = "{\"systemMessage\":\"@notice@\"}"
    blockForm = "{\"systemMessage\":\"@notice@\",\"decision\":\"deny\",\"reason\":\"@reason@\"," \
      "\"hookSpecificOutput\":{\"hookEventName\":\"@event@\"," \
      "\"permissionDecision\":\"deny\",\"permissionDecisionReason\":\"@reason@\"}}"
  }
}

NR % 2 == 1 {
  if ($0 ~ /^[ \t\r\n]*:/) keys[depth] = string
  else if (hasNoFacts || keys[1] == "tool_input") noteArgument(tolower(string))
  isValue = $0 ~ /:[ \t\r\n]*$/
  depth += gsub(/[[{]/, "") - gsub(/[]}]/, "")
  next
}

{ string = $0 }
isValue && depth == 1 { fields[keys[1]] = string }
hasNoFacts || (isValue && depth == 2 && keys[1] == "tool_input" && keys[2] == "command") {
  noteSpellings("words", tolower(string))
}

END {
  notePaths(tolower(fields["cwd"]))
  takeProjectLines()
  event = fields["hook_event_name"]
  isCut = depth > 0
  if (isCut && event == "" && split(ENVIRON["CALL_EVENTS"], callEvents, "|")) event = callEvents[1]
  isCall = hasNoFacts || isListed(event, "CALL_EVENTS")
  tool = fields["tool_name"]
  if (ENVIRON["MCP_HAS_NO_PREFIX"] != "" && tool ~ /_/ && !isListed(tool, "OWN_TOOLS")) tool = "mcp_" tool
  isShell = hasNoFacts || (isCall && (tool ~ /^mcp_/ || isListed(tool, "SHELL_TOOLS")))
  found = firstSaid(lists, listCount, said)
  named = firstSaid(names, nameCount, saidParts)
  blocksAll = asksFirst && ENVIRON["LATE"] != ""
  isPrompt = isListed(event, "PROMPT_EVENTS")

  if (isCall && isCut) block(TOO_LARGE, "scar blocked a call of over 1 MB, which is too large to check.")
  else if (isShell && saysRm) block("no rm runs while " DOWN FOR_MODEL, "scar blocks every rm while " DOWN FOR_PERSON)
  else if (isShell && found != "")
    block("no call with the words '" found "' runs while " DOWN FOR_MODEL, "scar blocks " found " while " DOWN FOR_PERSON)
  else if (isCall && (letters(tool) in bannedTools))
    block("no banned tool runs while " DOWN FOR_MODEL, "scar blocks the tools that you have banned while " DOWN FOR_PERSON)
  else if (isCall && named != "")
    block("no call that names " named " runs while " DOWN FOR_MODEL,
      "scar blocks every call that names " named " while " DOWN FOR_PERSON)
  else if (isCall && blocksAll)
    block("this call did not run, because " LATE " Try it once more, and then tell the person.",
      "scar blocked a call: " LATE "\\nOnce: !scar pass last\\nIf it goes on: !scar start")
  else if (isPrompt && blocksAll)
    reply(noticeForm, "", "Ask first is on, so scar blocks every call while " DOWN FOR_PERSON)
  else if (isCall || isPrompt)
    reply(noticeForm, "", "Undo and ask first are off while " DOWN \
      " Only rm and what you have banned or protected are blocked, and no output is masked." FOR_PERSON)
  else print "{}"
}

# The variable holds names with a `|` between them.
function isListed(name, variable,    listed, at) {
  for (at = split(ENVIRON[variable], listed, "|"); at > 0; at--) if (listed[at] == name) return 1
  return 0
}

function takeLine(line,    listed) {
  if (line ~ /^words [a-z0-9_][a-z0-9_ ]*$/) lists[++listCount] = line
  if (line ~ /^name [a-z0-9_.?*-][a-z0-9_.?* -]*$/) names[++nameCount] = line
  if (line ~ /^words mcp_/ && split(line, listed, " ")) bannedTools[letters(listed[2])] = 1
  if (line == "ask-first") asksFirst = 1
}

# `in FOLDER LINE` holds for a call that starts in that folder, or names it.
function takeProjectLines(    at, words, folder, isEntered) {
  for (at = 1; at <= projectLineCount; at++) {
    split(projectLines[at], words, " ")
    folder = words[2]
    if (!(folder in isEntered)) isEntered[folder] = index(paths, folder "/") || index(paths, folder "?")
    if (isEntered[folder]) takeLine(substr(projectLines[at], length("in " folder " ") + 1))
  }
}

function noteArgument(text) {
  if (nameCount || projectLineCount) noteSpellings("parts", text)
  if (projectLineCount && index(text, "/")) notePaths(text)
}

function notePaths(text) {
  gsub(/\\\//, "/", text)
  gsub(/\\u..../, "?", text)
  gsub(/\\./, "?", text)
  gsub(/[^a-z0-9_.\/-]+/, "?", text)
  paths = paths text "?"
}

function letters(name) {
  name = tolower(name)
  gsub(/[^a-z0-9]/, "", name)
  return substr(name, 1, TOOL_LETTERS)
}

# A text is read as it stands, and again without the quotes and backslashes that can split a word.
function noteSpellings(kind, text) {
  note(kind, text)
  gsub(/\\u005c\\n/, "", text)
  gsub(/\\u005c/, "", text)
  gsub(/\\u002[27]/, "", text)
  gsub(/'/, "", text)
  note(kind, text)
}

function note(kind, text) {
  if (kind == "words") noteWords(text)
  else noteParts(text)
}

function noteParts(text,    parts, at) {
  gsub(/[?]/, " ", text)
  gsub(/\\u00[0-7]./, " ", text)
  gsub(/\\u..../, "?", text)
  gsub(/\\./, " ", text)
  gsub(/[^ -~]/, "?", text)
  gsub(/[?]+/, "?", text)
  gsub(/[^a-z0-9_.?-]/, " ", text)
  split(text, parts, " ")
  for (at in parts) saidParts[parts[at]] = 1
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

# The first of these lines whose words are all in the call, without the word that says its kind.
function firstSaid(lines, count, inCall,    list, words, at) {
  for (list = 1; list <= count; list++) {
    at = split(lines[list], words, " ")
    while (at > 1 && isSaid(words[at], inCall)) at--
    if (at == 1) return substr(lines[list], length(words[1]) + 2)
  }
  return ""
}

# A `*` at an end of a word stands for any text.
function isSaid(word, inCall,    each) {
  if (!index(word, "*")) return word in inCall
  word = "/" word "/"
  sub(/^\/[*]/, "", word)
  sub(/[*]\/$/, "", word)
  for (each in inCall) if (index("/" each "/", word)) return 1
  return 0
}

function block(reason, notice) {
  reply(blockForm, "BLOCKED by scar: " reason, notice)
}

# Prints the form, with a value for each word that stands between two `@`.
function reply(form, reason, notice,    values, parts, count, at) {
  values["event"] = event
  values["reason"] = reason
  values["notice"] = notice
  count = split(form, parts, "@")
  for (at = 1; at <= count; at++) printf "%s", (at % 2 ? parts[at] : values[parts[at]])
  print ""
}
