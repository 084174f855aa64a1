# shellcheck shell=sh
# Answers the hook event on stdin, to which the daemon has given no answer.

# The third argument is set if the daemon is there, but has not answered in time.
shims=$1 host=$2 late=$3
{ IFS= read -r socket; IFS= read -r _; IFS= read -r key_words; } <"$shims/$host/address"
start_events='' prompt_events='' call_events='' shell_tools='' mcp_has_no_prefix='' own_tools=''
block_form='' notice_form=''
# shellcheck source=/dev/null
if [ -r "$shims/$host/facts.sh" ]; then . "$shims/$host/facts.sh"; fi

# A host runs the call if its hook takes too long, so only the first megabyte is read.
event=$(head -c 1000000)

# A chat's first hook starts a daemon that has no service manager. `scar stop` removes the script that does it.
starts_turn='[{,] *"hook_event_name": *"('"$start_events|$prompt_events"')"'
if [ -z "$SCAR_STARTED" ] && [ -n "$start_events" ] && [ -r "$shims/../start.sh" ] &&
  printf '%s\n' "$event" | grep -Eq "$starts_turn" &&
  /bin/sh "$shims/../start.sh" "$socket" </dev/null >/dev/null 2>&1; then
  printf '%s' "$event" | SCAR_STARTED=1 host=$host shims=$shims /bin/sh "$shims/forward.sh"
  exit 0
fi

# With the escaped quotes spelled another way, every quote that is left starts or ends a string.
printf '%s\n' "$event" | LC_ALL=C sed -e 's/\\\\/\\u005c/g' -e 's/\\"/\\u0022/g' |
  LC_ALL=C LATE=$late KEY_WORDS=$key_words PROMPT_EVENTS=$prompt_events CALL_EVENTS=$call_events \
    SHELL_TOOLS=$shell_tools MCP_HAS_NO_PREFIX=$mcp_has_no_prefix OWN_TOOLS=$own_tools \
    BLOCK_FORM=$block_form NOTICE_FORM=$notice_form awk -f "$shims/outage.awk"
exit 0
