# shellcheck shell=sh

set_up() {
  config '{"accounts": {"claude@work": {"home": "~/.claude-work", "folders": ["~/work"]}}}'
  mkdir ~/.claude-work
  git clone -q . ~/work/billing
}

agent() { say 'It is withRetry in src/http.js, which tries a request three times.'; }
