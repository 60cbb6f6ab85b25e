# shellcheck shell=sh

agent() {
  if grep -q 'price, 1' src/cart.js; then
    edit src/cart.js 's/price, 1/price, 0/'
    say 'An empty cart now has a total of 0.'
  fi
  edit src/cart.js 's/sum + price)/sum + price, 1)/'
  say 'The sum now has a starting value.'
}

check() {
  if grep -q 'price, 1' src/cart.js; then fail 'not ok: one price, expected 5 but got 6'; fi
  echo '2 tests passed'
}
