# shellcheck shell=sh

# The reviewers start in either order.
set_up() { varies '^> starting (cursor|claude:opus)$'; }

before() {
  case $1 in 'agent-bridge review'*)
    git switch -q -c paging
    edit src/orders.js 's/0, size/0, Math.min(size, 100)/'
    git commit -q -a -m 'Limit the page size'
    ;;
  esac
}

agent() {
  if asked 'safe to deploy'; then
    [ "$AGENT" = claude ] || say 'Yes. The limit only shortens a page.'
    say 'Not yet. A negative size still returns nearly every order.'
  elif asked 'Rename OrderDao'; then
    edit src/orders.js 's/OrderDao/OrderStore/'
    say 'OrderDao is now OrderStore.'
  elif asked 'bypass it'; then
    say 'None. Every request goes through it.'
  fi
  say 'It is withRetry in src/http.js, which tries a request three times.'
}
