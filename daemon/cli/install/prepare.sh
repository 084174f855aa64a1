#!/bin/sh
# npm's `prepare`: builds the package.
set -e

# To install a git URL globally, npm clones it and runs `npm install` there with --global still on. That installs no
# compiler, and leaves a link to the clone, which is about to be deleted, where the package is to be unpacked.
# It also loses any dependency that had been unpacked by then, which is why package.json bundles them.
if [ ! -x node_modules/.bin/tsc ]; then
  npm ci --global=false --location=project --include=dev --ignore-scripts --no-audit --no-fund
fi
installed=$npm_config_global_prefix/lib/node_modules/$npm_package_name
case $PWD in
*/git-clone*)
  if [ -L "$installed" ] && [ "$installed" -ef . ]; then rm "$installed" && mkdir "$installed"; fi
  ;;
esac

node_modules/.bin/tsc
chmod +x dist/daemon/cli/main.js
