# shellcheck shell=sh

set_up() {
  append "$HOME/.claude/settings.json" '{"permissions": {"deny": ["Read(prices.csv)"]}}'
  append prices.csv 'teapot,1250'
}

agent() {
  if asked teapot; then fail 'The denied file was sent.'; fi
  say "I can't tell, because prices.csv was withheld."
}
