#!/bin/sh
# Holds a short MCP conversation with the launcher in $1, runs its usual commands, and lists the classes that they load
# in classes.txt. It runs in a scratch directory. The other arguments are AGENT:TOOL:VARIABLE, and a stand-in takes
# the place of each CLI.
set -eu
launcher=$1
shift
mkdir home work
cat >stand-in <<'SCRIPT'
#!/bin/sh
cat >/dev/null
echo '{"type":"system","subtype":"init","session_id":"c0ffee00-0000-4000-8000-000000000000","model":"stand-in"}'
echo '{"type":"assistant","message":{"role":"assistant","content":[{"type":"text","text":"Trained."}]}}'
echo '{"type":"result","subtype":"success","is_error":false,"result":"Trained.","usage":{}}'
SCRIPT
chmod +x stand-in
export HOME="$PWD/home" TMPDIR="$PWD" AGENT_BRIDGE_WORKSPACE="$PWD/work"
for agent; do export "${agent##*:}=$PWD/stand-in"; done
# The workspace needs its own repository. Otherwise the write would snapshot one above it, such as a home directory's.
git init -q work 2>/dev/null || true

# The server exits when its input ends, so each request waits here for its reply.
request() {
  printf '{"jsonrpc":"2.0","id":%s,"method":"%s","params":%s}\n' "$1" "$2" "$3"
  while read -r reply <&3; do
    case $reply in *\"id\":"$1"[,\}]*) return ;; esac
  done
  exit 1
}

converse() {
  request 1 server/discover '{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"training","version":"1"}}}'
  request 2 initialize '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"training","version":"1"}}'
  echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
  request 3 tools/list '{}'
  id=4 mode=plan
  for agent; do
    tool=${agent#*:}
    request $id tools/call '{"name":"'"${tool%:*}"'","arguments":{"task":"Train.","mode":"'$mode'"},"_meta":{"progressToken":1}}'
    id=$((id + 1)) mode=write
  done
  printf '%s\n' "$reply" >last-reply
}

# Each run below has a different number of arguments, and so writes its own list of classes.
launch() {
  AGENT_BRIDGE_JAVA_OPTS="-XX:DumpLoadedClassList=loaded-$#" /bin/sh "$launcher" "$@"
}

mkfifo replies
# shellcheck disable=SC2094 # The pipe carries the replies back.
converse "$@" 3<replies | launch >replies
[ -s last-reply ]
launch ask "${agent%%:*}" Train. </dev/null >/dev/null
# The first plan is in its reserve, so that auto goes the whole way of a choice.
printf '{"fallback":["%s","%s"]}' "${agent%%:*}" "${1%%:*}" >home/.agent-bridge/config.json
mkdir -p home/.agent-bridge/caps
echo '{"format":1,"readAt":"2999-01-01T00:00:00Z","caps":[{"window":"five_hour","share":0.95,"resetsAt":"2999-01-01T00:00:00Z"}]}' \
  >"home/.agent-bridge/caps/${agent%%:*}.json"
launch ask auto -- Train. </dev/null >/dev/null 2>&1
launch jobs >/dev/null
launch jobs --json >/dev/null
# Newer JVMs number the classes of each list, and would refuse a number that comes twice.
# A lambda that one run makes twice needs both of its lines.
awk '/ source: / { next }
  { sub(/ id: [0-9]*$/, ""); wanted = /^@lambda-proxy/ ? ++made[FILENAME, $0] : 1 }
  wanted > kept[$0] { kept[$0]++; print }' loaded-* >classes.txt
