# shellcheck shell=sh

set_up() { export COLUMNS=100; }

before() {
  case $1 in
    'agent-bridge steer'*) wait_until test -e "$SCRATCH/thinking" ;;
    *--follow) wait_for_jobs ;;
  esac
}

agent() {
  if asked 'limit 50'; then
    edit src/orders.js 's/0, size/0, Math.min(size, 50)/'
    say 'A page now has at most 50 orders.'
  elif asked 'page size'; then
    # A loop that waits would have a child, which the receipt would name now and then.
    : > "$SCRATCH/thinking"
    exec sleep 60
  elif asked 'Sum this commit'; then
    say 'It starts the shop, with a cart, orders and one test.'
  else
    edit src/cart.js 's/sum + price)/sum + price, 0)/'
    say 'An empty cart now has a total of 0.'
  fi
}
