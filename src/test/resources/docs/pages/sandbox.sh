# shellcheck shell=sh

set_up() { config '{}'; }

agent() {
  edit src/http.js 's/TRIES = 3/TRIES = 5/'
  say 'A request is now tried five times.'
}
