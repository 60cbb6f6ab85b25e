# shellcheck shell=sh

set_up() {
  config '{"fallback": ["claude", "codex", "cursor"]}'
  caps claude 92 40
  caps codex 15 22
}

agent() { say 'It is withRetry in src/http.js, which tries a request three times.'; }
