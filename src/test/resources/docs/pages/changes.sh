# shellcheck shell=sh

agent() {
  edit src/cart.js 's/sum + price)/sum + price, 0)/'
  say 'An empty cart now has a total of 0.'
}
