#!/bin/sh
# Builds agent-bridge and installs it for this user.
set -eu

usage() {
  cat <<'TEXT'
Usage: ./install.sh [--yes] [--from GIT-URL] [OPTION...]

Builds agent-bridge and installs it for you. If the machine lacks a JDK, Maven or git, it offers to install them.

  --yes            Install those without asking. It answers no other question.
  --from GIT-URL   Build that repository in a temporary folder, in place of this one.

Any other option goes to `agent-bridge install`. docs/install.md lists them. For example:

  ./install.sh --agents codex,claude --allow --add-to-path
TEXT
}

# Our own options are taken out of the arguments, and the others are put back in their order.
unset repository
agreed=no previous=''
for word; do
  shift
  case $previous:$word in
    --from:*) repository=$word ;;
    *:--from) repository='' ;;
    *:--from=*) repository=${word#--from=} ;;
    *:--yes | *:-y) agreed=yes ;;
    *:--help | *:-h) usage && exit ;;
    *) set -- "$@" "$word" ;;
  esac
  previous=$word
done
if [ "${repository-unset}" = '' ]; then
  echo '--from needs the URL of a git repository. See ./install.sh --help.' >&2
  exit 2
fi

if [ -n "${repository-}" ]; then
  if ! git --version >/dev/null 2>&1; then
    echo '--from needs git, and this machine has none. Install git, and run this again.' >&2
    exit 1
  fi
  clone=$(mktemp -d "${TMPDIR:-/tmp}/agent-bridge-source.XXXXXX")
  trap 'rm -rf -- "$clone"' EXIT
  trap 'exit 1' HUP INT TERM
  git -c advice.detachedHead=false -c core.autocrlf=false clone --quiet -- "$repository" "$clone"
  if [ "$agreed" = yes ]; then set -- --yes "$@"; fi
  /bin/sh "$clone/install.sh" "$@"
  exit
fi

CDPATH='' cd -- "$(dirname -- "$0")"
if [ ! -f install/tools.sh ]; then
  echo 'This script is not in a copy of agent-bridge. Run it in one, or name one with --from GIT-URL.' >&2
  exit 2
fi
. install/tools.sh
sandbox=
if [ -d /proc/self ]; then sandbox='bwrap socat'; fi
provide "$agreed" 'jdk mvn git' "$sandbox"

# Java can name a non-ASCII path only under a UTF-8 locale.
if [ "$(locale charmap 2>&1)" != UTF-8 ]; then
  LC_ALL=$(locale -a 2>/dev/null | grep -iE '^(C|en_US)\.utf-?8$' | head -n 1)
  export LC_ALL="${LC_ALL:-C.UTF-8}"
fi

echo 'Building target/bridge.jar. The first build downloads its libraries, and can take a few minutes.'
# Even a quiet Maven prints colour codes and the JDK's warnings, so only a failure shows its output.
if ! output=$(mvn --quiet --batch-mode -Dmaven.test.skip=true package 2>&1 </dev/null); then
  printf '%s\n' "$output" >&2
  exit 1
fi
exec "$java" -jar target/bridge.jar install "$@"
