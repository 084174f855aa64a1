# shellcheck shell=sh disable=SC2154
# Hands one hook event to the scar daemon, and prints its answer. A host's plugin sets $host and $shims, and sources this.
# It always exits with 0, because each host makes something else of a hook that fails.

{ IFS= read -r socket; IFS= read -r home; } <"$shims/$host/address"
folder='' project='' entry='' agent=''
# daemon/hosts/hooked/facts.ts writes this file. It sets those of the four that the host has.
# shellcheck source=/dev/null
if [ -r "$shims/$host/facts.sh" ]; then . "$shims/$host/facts.sh"; fi
set -- "Scar-Home: $home" "Scar-User-Home: $HOME" "Scar-Temporary: $TMPDIR" \
  "Scar-Folder: $folder" "Scar-Project: $project" "Scar-Entry: $entry" "Scar-Agent: $agent"

# The system's own perl starts in a third of curl's time.
if [ -x /usr/bin/perl ] && [ -r "$shims/forward.pl" ]; then
  unset PERL5OPT PERLIO PERL_UNICODE
  PERL_BADLANG=0 PERL_SKIP_LOCALE_INIT=1 exec /usr/bin/perl "$shims/forward.pl" "$socket" "$shims" "$host" "$@"
fi

event=$(cat) late=''
if answer=$(printf '%s' "$event" | curl -q --silent --fail --max-time 3 --noproxy '*' --unix-socket "$socket" \
  -H 'Expect:' -H "$1" -H "$2" -H "$3" -H "$4" -H "$5" -H "$6" -H "$7" \
  --data-binary @- "http://localhost/hosts/$host" 2>/dev/null); then
  case $answer in
  '{'*'}')
    printf '%s\n' "$answer"
    exit 0
    ;;
  esac
elif [ $? = 28 ]; then # curl's status for a timeout
  late=late
fi
printf '%s' "$event" 2>/dev/null | /bin/sh "$shims/outage.sh" "$shims" "$host" "$late"
exit 0
