# shellcheck shell=sh

set_up() {
  cp "$RESOURCES/clients/curl" "$RESOURCES/clients/jq" "$BIN"
  varies 'msg_[\w-]+'
  agent-bridge proxy --port 0 > "$SCRATCH/proxy-output" 2>&1 &
  echo $! > "$SCRATCH/proxy-pid"
  wait_until grep -qs 'Listening on' "$SCRATCH/proxy-output"
  CURSOR_BRIDGE_PORT=$(sed -n 's/^Listening on .*://p' "$SCRATCH/proxy-output")
  export CURSOR_BRIDGE_PORT
}

# The proxy has to be a process of its own, since it runs until it is stopped.
as_agent_bridge() { jar "$@"; }

finish() { kill "$(cat "$SCRATCH/proxy-pid")"; }

agent() { say 'It is withRetry, in src/http.js.'; }
