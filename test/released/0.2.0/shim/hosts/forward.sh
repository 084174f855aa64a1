# shellcheck shell=sh disable=SC2154
# Hands one hook event to the scar daemon, and prints its answer. A host's plugin sets $host and $shims, and sources this.
# It always exits with 0, because each host makes something else of a hook that fails.

{ IFS= read -r socket; IFS= read -r home; IFS= read -r key_words; } <"$shims/$host/address"

folder='' project='' entry=''
case $host in
claude) folder=$CLAUDE_CONFIG_DIR project=$CLAUDE_PROJECT_DIR entry=$CLAUDE_CODE_ENTRYPOINT ;;
codex) folder=$CODEX_HOME ;;
gemini) folder=$GEMINI_CLI_HOME ;;
opencode) folder=$XDG_CONFIG_HOME ;;
esac

event=$(cat)
if answer=$(printf '%s' "$event" | curl -q --silent --fail --max-time 2.6 --noproxy '*' --unix-socket "$socket" \
  -H 'Expect:' -H "Scar-Home: $home" -H "Scar-User-Home: $HOME" -H "Scar-Temporary: $TMPDIR" \
  -H "Scar-Folder: $folder" -H "Scar-Project: $project" -H "Scar-Entry: $entry" \
  --data-binary @- "http://localhost/hosts/$host" 2>/dev/null); then
  case $answer in
  '{'*'}')
    printf '%s\n' "$answer"
    exit 0
    ;;
  esac
fi

# With the escaped quotes spelled another way, every quote that is left starts or ends a string.
printf '%s\n' "$event" | LC_ALL=C sed -e 's/\\\\/\\u005c/g' -e 's/\\"/\\u0022/g' |
  LC_ALL=C HOST=$host KEY_WORDS=$key_words awk -f "$shims/outage.awk"
exit 0
