# shellcheck shell=sh

set_up() {
  config '{"fallback": ["claude", "cursor"]}'
  conversation 'Rename OrderDao to OrderStore' "I'll find the callers, then rename the class."
}

agent() {
  asked 'Rename OrderDao' || fail 'The conversation is not in the brief.'
  edit src/orders.js 's/OrderDao/OrderStore/'
  say 'OrderDao is now OrderStore.'
}
