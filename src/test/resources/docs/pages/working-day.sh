# shellcheck shell=sh

set_up() {
  # A sandbox can't start on every machine, and the report reads the same without one.
  config '{"fallback": ["claude", "cursor", "codex"], "sandbox": "off"}'
  caps claude 8 35
  caps codex 3 22
  append TODO.md '- [ ] Fix the total of an empty cart' '- [ ] Document the cart' '- [ ] Retry more often'
  git add TODO.md
  git commit -q -m 'List what is left'
}

# What the page has Claude Code's plugin do is done here by a command.
before() {
  case $1 in
    'agent-bridge jobs last --diff') agent-bridge ask cursor --write --verify 'npm test' 'Limit the page size' ;;
    'agent-bridge status')
      if grep -q Math.min src/orders.js; then
        agent-bridge ask cursor --write 'Rename OrderDao to OrderStore'
        caps claude 100 52
        forget_caps
      fi
      ;;
    'cat TODO.md')
      caps claude 10 54
      forget_caps
      ;;
    'agent-bridge queue') wait_for_queue ;;
  esac
}

agent() {
  if [ "$AGENT" = codex ]; then
    say 'No findings. The limit applies to every caller of page().'
  elif asked 'Limit the page size'; then
    edit src/orders.js 's/0, size/0, Math.min(size, 100)/'
  elif asked 'Rename OrderDao'; then
    edit src/orders.js 's/OrderDao/OrderStore/'
  elif asked 'empty cart'; then
    edit src/cart.js 's/sum + price)/sum + price, 0)/'
    append test/cart.test.js "test('no prices', () => assert.equal(total([]), 0));"
  elif asked 'Document the cart'; then
    append README.md '' '## The cart' '' 'Its total is the sum of its prices.'
  elif asked 'Five times'; then
    edit src/http.js 's/= 3/= 5/'
  else
    say 'A request is tried three times now. How often should it be?'
  fi
  say 'Done.'
}
