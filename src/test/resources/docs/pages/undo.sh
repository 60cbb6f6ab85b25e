# shellcheck shell=sh

before() {
  # The page's second undo is the one with an ignored folder.
  if [ "$1" = 'agent-bridge undo' ] && ! mkdir "$SCRATCH/first-undo"; then
    append .gitignore data/
    append data/orders.csv 'id,total' '1,12'
    git add -A
    git commit -q -m 'Ignore the data'
    agent-bridge ask cursor --write 'Try five times, and tidy up.'
  fi
}

agent() {
  if asked Rename; then
    edit src/orders.js 's/OrderDao/OrderStore/'
    say 'OrderDao is now OrderStore.'
  fi
  edit src/http.js 's/= 3/= 5/'
  rm data/orders.csv
  say 'A request is now tried five times.'
}
