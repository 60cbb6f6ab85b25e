# shellcheck shell=sh

set_up() {
  without codex
}
