# shellcheck shell=sh

set_up() {
  varies '(?<= )\d+\.\d(?= {2})'
  config '{"fallback": ["claude", "cursor"]}'
  caps claude 70 38
  agent-bridge status
  caps claude 77 39
  agent-bridge ask claude 'Where is the retry logic?'
  caps claude 84 40
  agent-bridge ask claude 'Which callers bypass it?'
  agent-bridge ask claude --write 'Document the cart.'
  agent-bridge ask cursor --write 'Document the orders.'
  agent-bridge ask cursor --write 'Document the retries.'
  agent-bridge undo
}

agent() {
  if asked Document; then
    [ "$AGENT" = cursor ] || hit_limit
    append README.md 'One more paragraph.'
  fi
  say 'Done.'
}
