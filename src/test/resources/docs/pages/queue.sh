# shellcheck shell=sh

set_up() {
  # A sandbox can't start on every machine, and the report reads the same without one.
  config '{"fallback": ["claude", "codex"], "sandbox": "off"}'
  append TODO.md '# Tonight' '- [ ] Fix the total of an empty cart' '      It throws. Add a test.' \
    '- [ ] Limit the page size' '- [ ] Count in whole cents' '- [x] Update the licence'
  git add TODO.md
  git commit -q -m 'Plan the night'
}

before() {
  case $1 in 'agent-bridge queue') wait_for_queue ;; esac
}

agent() {
  if asked 'Document the cart'; then
    append docs/cart.md '# The cart' '' 'An empty cart has a total of 0.'
    hit_limit
  elif asked 'empty cart'; then
    edit src/cart.js 's/sum + price)/sum + price, 0)/'
    append test/cart.test.js "test('no prices', () => assert.equal(total([]), 0));"
    say 'An empty cart now has a total of 0.'
  elif asked 'Clamp it'; then
    edit src/orders.js 's/0, size/0, Math.min(size, 100)/'
    say 'A page now has at most 100 orders.'
  elif asked 'page size'; then
    say 'Should a size above the limit be clamped, or rejected with a 400?'
  else
    edit src/cart.js 's/sum + price/sum + Math.round(price * 100)/'
    say 'The total is now in cents.'
  fi
}

check() {
  if grep -q Math.round src/cart.js; then fail '1 test failed: two prices'; fi
  echo 'All tests passed'
}
