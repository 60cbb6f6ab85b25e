# shellcheck shell=sh

set_up() {
  without claude
  export SHELL=/bin/zsh
}
