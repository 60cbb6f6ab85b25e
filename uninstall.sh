#!/bin/sh
# Removes what the installer set up. --purge also deletes the log, the jobs and config.json.
set -eu
state=${HOME:?}/.agent-bridge

if [ -x "$state/bin/agent-bridge" ] && [ -f "$state/bridge.jar" ]; then
  exec "$state/bin/agent-bridge" uninstall "$@"
fi

# The installed program is missing or incomplete, but the hosts may still have it registered.
jar=$(dirname -- "$0")/target/bridge.jar
[ ! -f "$state/bridge.jar" ] || jar=$state/bridge.jar
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
for packaged in "$state"/runtimes/*/bin/java; do
  [ ! -x "$packaged" ] || java=$packaged
done
if [ -f "$jar" ]; then
  exec "$java" -jar "$jar" uninstall "$@"
fi
if [ -f "$state/installed.json" ]; then
  echo "$state/bridge.jar is missing. Run ./install.sh to put it back, then ./uninstall.sh again." >&2
  exit 1
fi

case $* in
  '') echo 'agent-bridge is not installed.' ;;
  --purge)
    # The entries go one by one, so that a folder behind a symbolic link is emptied too.
    rm -rf -- "${state:?}"/* "$state"/.[!.]*
    [ -L "$state" ] || rm -rf -- "$state"
    echo "Deleted $state."
    ;;
  *) echo 'Usage: ./uninstall.sh [--purge]' >&2 && exit 2 ;;
esac
