# shellcheck shell=sh

set_up() {
  cp "$RESOURCES/clients/mcp-call" "$RESOURCES/clients/jq" "$BIN"
  varies '(?<="durationMs": )\d+'
}

agent() { say 'It is withRetry, in src/http.js.'; }
