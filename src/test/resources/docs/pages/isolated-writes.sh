# shellcheck shell=sh

before() {
  case $1 in 'git status'*)
    release cart
    wait_for_jobs
    ;;
  esac
}

agent() {
  if asked 'empty cart'; then
    pause cart
    edit src/cart.js 's/sum + price)/sum + price, 0)/'
    say 'An empty cart now has a total of 0.'
  fi
  edit src/orders.js 's/0, size/0, Math.min(size, 100)/'
  say 'A page now has at most 100 orders.'
}
