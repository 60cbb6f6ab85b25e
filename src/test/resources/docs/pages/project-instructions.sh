# shellcheck shell=sh

set_up() {
  append CLAUDE.md 'Count money in whole cents.'
  git add CLAUDE.md
  git commit -q -m 'Instruct the agents'
}

agent() { say "$TASK"; }
