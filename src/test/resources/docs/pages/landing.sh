# shellcheck shell=sh

set_up() { varies '/copies/[0-9a-f]+-\d+'; }

before() {
  case $1 in
    'agent-bridge apply last')
      # The second of these commands is the one that meets a conflict.
      if grep -q Math.min src/orders.js; then
        agent-bridge ask cursor --write --hold 'Try five times.'
        edit src/http.js 's/= 3/= 4/'
      fi
      ;;
    *--branch*) agent-bridge ask cursor --write --hold 'Fix the total of an empty cart' ;;
  esac
}

agent() {
  if asked 'page size'; then
    edit src/orders.js 's/0, size/0, Math.min(size, 100)/'
    say 'A page now has at most 100 orders.'
  elif asked 'five times'; then
    edit src/http.js 's/= 3/= 5/'
    say 'A request is now tried five times.'
  fi
  edit src/cart.js 's/sum + price)/sum + price, 0)/'
  say 'An empty cart now has a total of 0.'
}
