# shellcheck shell=sh

set_up() {
  # A sandbox can't start on every machine, and the report reads the same without one.
  config '{"fallback": ["codex", "claude"], "sandbox": "off"}'
}

before() {
  case $1 in 'agent-bridge queue') wait_for_queue ;; esac
}

agent() {
  if asked 'Document the cart'; then
    append docs/cart.md '# The cart' '' 'total adds up the prices.'
    say 'The cart is described in docs/cart.md.'
  fi
  say 'It is a small web shop, with a cart, orders and a client that retries.'
}
