#!/bin/sh
# Starts scar's daemon for the service manager. `scar setup` fills in this file and overwrites it.
# An upgrade by Homebrew, nvm or the like removes the Node that setup saw, so others are tried after it.

is_recent() {
  [ -x "$1" ] && "$1" -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exitCode = major > 20 || (major === 20 && minor >= 17) ? 0 : 1;
  ' 2>/dev/null
}

find_node() {
  for node in @NODES@ "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node; do
    is_recent "$node" && return
  done
  echo 'scar: there is no Node 20.17 or newer to run the daemon. Install one, and run "scar setup".' >&2
  exit 1
}

# A global package may lie inside the folder of the Node that installed it.
find_program() {
  for program in @PROGRAMS@; do
    [ -f "$program" ] && return
  done
  echo 'scar: its package has been removed. Install it again, and run "scar setup".' >&2
  exit 1
}

find_node
find_program
exec "$node" "$program" "$@"
