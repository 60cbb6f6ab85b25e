# shellcheck shell=sh

set_up() {
  without claude
  SHELL=/bin/zsh agent-bridge install --agents codex,cursor --add-to-path --no-self-test
}
