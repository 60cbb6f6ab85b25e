# shellcheck shell=sh

set_up() {
  agent-bridge ask cursor --write 'Retry five times instead of three' > /dev/null 2>&1
  wait_until test -e "$HOME/.agent-bridge/pruned"
}

agent() {
  edit src/http.js 's/TRIES = 3/TRIES = 5/'
  say 'A request is now tried five times.'
}
