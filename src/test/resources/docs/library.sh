# shellcheck shell=sh disable=SC2034,SC2154
# What the examples of the manual run on; see ExamplesIT. This file is read first, and then pages/PAGE.sh.
#
# A page's file only defines functions, because every stand-in reads it too. It may define these:
#
#   set_up    runs once in ~/shop, before the first command. Its `cd` and `export` last
#   before    runs unseen before each command, and gets the command's text as $1
#   agent     is one run of an agent, in the job's folder. $AGENT is cursor, claude or codex, $TASK is the whole brief,
#             and the arguments are the CLI's. It may edit files, and ends with say, hit_limit or fail
#   models    prints Cursor's list of models
#   check     is `npm`, with its arguments
#
# For set_up and before, which may also run agent-bridge and git:
#
#   config JSON                     writes ~/.agent-bridge/config.json
#   caps AGENT FIVE_HOUR SEVEN_DAY  sets the percentages that claude or codex reports from now on
#   forget_caps                     drops the stored readings, as if they had grown old
#   without AGENT                   removes that CLI
#   conversation TEXT...            writes a conversation of Claude Code's in this folder: prompt, reply, prompt, ...
#   varies REGEX                    lets something else differ from the page (a Java pattern; only in set_up)
#   wait_for_jobs, wait_for_queue   wait until no job runs, or until no task can start
#   wait_until COMMAND...           waits until the command succeeds
#   await NAME, release NAME        wait until an agent has reached `pause NAME`, and let it go on
#
# For agent:
#
#   asked TEXT                      succeeds if the brief holds this text
#   edit FILE SED_SCRIPT            changes a file
#   append FILE LINE...             adds lines to a file, and makes it and its folder if need be
#   pause NAME                      waits for `release NAME`
#   say TEXT                        answers, and ends the run
#   hit_limit, fail TEXT            end the run at a usage limit, or with an error

set_up() { :; }
before() { :; }
agent() { say 'Done.'; }
check() { echo '2 tests passed'; }
models() { printf '%s\n' 'Available models' '' 'auto - Auto' 'composer-2.5 - Composer 2.5 (default)' 'gpt-5.5 - GPT-5.5'; }

config() {
  mkdir -p "$HOME/.agent-bridge"
  printf '%s\n' "$1" > "$HOME/.agent-bridge/config.json"
}

caps() { echo "$2 $3" > "$SCRATCH/caps-$1"; }
forget_caps() { rm -rf "$HOME/.agent-bridge/caps"; }

without() { rm "$BIN/$(echo "$1" | sed 's/cursor/cursor-agent/')"; }

conversation() (
  folder=$HOME/.claude/projects/$(pwd -P | sed 's/[^A-Za-z0-9]/-/g')
  mkdir -p "$folder"
  role=user
  for text; do
    printf '{"type":"%s","entrypoint":"cli","message":{"role":"%s","content":[{"type":"text","text":%s}]}}\n' \
      $role $role "$(json "$text")"
    if [ $role = user ]; then role=assistant; else role=user; fi
  done > "$folder/7d1f3b52-9c0e-4a86-b1d4-52e8a6f0c913.jsonl"
)

varies() { printf '%s\n' "$1" >> "$SCRATCH/varies"; }

# The limit only stops a hang.
wait_until() (
  give_up=$(($(date +%s) + 60))
  until "$@"; do
    if [ ! -d "$SCRATCH" ] || [ "$(date +%s)" -gt $give_up ]; then fail "Gave up waiting for: $*"; fi
    sleep 0.1
  done
)

wait_for_jobs() { wait_until no_job_runs; }
no_job_runs() { ! agent-bridge jobs --json | grep -Eq '"status" *: *"(queued|running)"'; }
wait_for_queue() { wait_until no_task_can_start; }
no_task_can_start() { ! agent-bridge queue --json | grep -Eq '"state" *: *"(queued|running)"'; }

pause() {
  : > "$SCRATCH/reached-$1"
  wait_until is_released "$1"
}
is_released() { [ -e "$SCRATCH/released-$1" ] || [ -e "$SCRATCH/finished" ]; }
await() { wait_until test -e "$SCRATCH/reached-$1"; }
release() { : > "$SCRATCH/released-$1"; }

asked() { case $TASK in *"$1"*) ;; *) return 1 ;; esac; }

edit() (
  text=$(sed "$2" "$1") && printf '%s\n' "$text" > "$1"
)

append() (
  file=$1
  shift
  mkdir -p "$(dirname "$file")" && printf '%s\n' "$@" >> "$file"
)

say() {
  text=$(json "$1")
  message='{"type":"assistant","message":{"role":"assistant","content":[{"type":"text","text":'$text'}]}'
  result='{"type":"result","subtype":"success","is_error":false,"session_id":"'$SESSION'","result":'$text
  case $AGENT in
    cursor)
      case $ARGUMENTS in *--stream-partial-output*) printf '%s\n' "$message"',"timestamp_ms":1}' ;; esac
      printf '%s\n' "$message}" "$result"',"usage":{"inputTokens":11450,"outputTokens":760}}'
      ;;
    claude)
      case $ARGUMENTS in *--json-schema*) result=$result',"structured_output":'$1 ;; esac
      claude_reports allowed
      printf '%s\n' "$message}" "$result"',"total_cost_usd":0.12,"usage":{"input_tokens":9100,"output_tokens":1450}}'
      ;;
    codex)
      printf '%s\n' '{"type":"item.completed","item":{"id":"1","type":"agent_message","text":'"$text"'}}' \
        '{"type":"turn.completed","usage":{"input_tokens":10200,"output_tokens":900}}'
      ;;
  esac
  exit 0
}

hit_limit() {
  case $AGENT in
    cursor) fail "ActionRequiredError: You've hit your usage limit" ;;
    claude)
      claude_reports rejected
      echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"Usage limit reached"}'
      ;;
    codex) echo '{"type":"turn.failed","error":{"message":"You'"'"'ve hit your usage limit. Try again in 2 hours."}}' ;;
  esac
  exit 1
}

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

# The rest is for ReadersShell.

make_shop() {
  : > "$SCRATCH/varies"
  date +%s > "$SCRATCH/start"
  printf '[user]\nname = You\nemail = you@example.com\n[init]\ndefaultBranch = main\n' > "$HOME/.gitconfig"
  cp -R "$RESOURCES/shop" "$HOME/shop"
  cd "$HOME/shop" || exit
  git init -q
  git add -A
  git commit -q -m 'Start the shop'
}

finish() {
  : > "$SCRATCH/finished"
  [ ! -e "$SCRATCH/used-the-jar" ] || wait_for_jobs
}

save_shell() {
  export PWD
  export -p > "$SCRATCH/shell"
}

restore_shell() {
  [ -e "$SCRATCH/shell" ] || return 0
  for name in $(env | sed -n 's/^\([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p'); do unset "$name"; done
  # shellcheck source=/dev/null
  . "$SCRATCH/shell"
  cd "$PWD" 2> /dev/null || cd "$HOME/shop" || exit
}

last_status() { return "$(cat "$SCRATCH/status" 2> /dev/null || echo 0)"; }

as_agent_bridge() {
  # These start the jar again, copy it, or serve on their own streams.
  case "$* " in
    *' --help '*) ;;
    ' ' | 'install '* | 'uninstall '* | 'init '* | 'doctor '* | --self-test* | 'acp '* | *' --background '* | \
      'queue add '* | 'queue start '* | 'queue reply '* | 'queue retry '*)
      : > "$SCRATCH/used-the-jar"
      jar "$@"
      ;;
  esac
  request=$(mktemp -d "$SCRATCH/request.XXXXXX")
  printf '%s\0' "$(pwd -P)" "$@" > "$request/words"
  env -0 > "$request/variables"
  cat > "$request/stdin"
  # shellcheck disable=SC3013
  if [ /dev/fd/1 -ef /dev/fd/2 ]; then : > "$request/together"; fi
  mkfifo "$request/exit-code"
  : > "$request/ready"
  read -r code < "$request/exit-code"
  cat "$request/stdout"
  cat "$request/stderr" >&2
  exit "$code"
}

as_agent() {
  AGENT=$1
  shift
  ARGUMENTS=$*
  case "$AGENT $* " in
    'cursor --version ') echo 2026.12.01 ;;
    'claude --version ') echo '2.1.358 (Claude Code)' ;;
    'codex --version ') echo 'codex-cli 0.177.3' ;;
    'cursor status '*) echo '{"isAuthenticated":true}' ;;
    'claude '*'auth status ') echo '{"loggedIn":true,"authMethod":"claude.ai","subscriptionType":"max"}' ;;
    'codex login status ') echo 'Logged in using ChatGPT' >&2 ;;
    'cursor models ') models ;;
    'codex debug models ') echo '{"models":[{"slug":"gpt-5.5","display_name":"GPT-5.5","visibility":"list"}]}' ;;
    'claude -p --no-session-persistence '*) claude_answers_for_caps ;;
    'codex app-server '*) codex_answers_for_caps ;;
    'codex sandbox '*'agent-bridge-probe'*) ;;
    *) run_agent "$@" ;;
  esac
}

run_agent() {
  TASK=$(cat)
  SESSION=$(printf '%s\n' "$@" | sed -n 's/^\(--[a-z-]*=\)\{0,1\}\([0-9a-f]\{8\}-[0-9a-f-]\{27\}\)$/\2/p' | head -n 1)
  SESSION=${SESSION:-$(printf '%08x-0000-4000-8000-000000000000' $$)}
  case $AGENT in
    cursor) model='Composer 2.5' ;;
    *) model=claude-sonnet-5 ;;
  esac
  case $AGENT in
    codex) echo '{"type":"thread.started","thread_id":"'"$SESSION"'"}' ;;
    *) echo '{"type":"system","subtype":"init","apiKeySource":"none","session_id":"'"$SESSION"'","model":"'"$model"'"}' ;;
  esac
  agent "$@"
}

json() {
  printf '%s\n' "$1" | sed 's/[\\"]/\\&/g' | awk '{ printf "%s%s", (NR > 1 ? "\\n" : "\""), $0 } END { print "\"" }'
}

# Each window is nearly over, so that no reading below 85% counts as running out early.
read_caps() {
  read -r start < "$SCRATCH/start"
  five_hour_reset=$((start + 40 * 60))
  seven_day_reset=$((start + 20 * 3600))
  [ -e "$SCRATCH/caps-$AGENT" ] && read -r five_hour seven_day < "$SCRATCH/caps-$AGENT"
}

claude_reports() {
  windows=
  if read_caps; then
    windows='"five_hour":{"utilization":'${five_hour}e-2',"resetsAt":'$five_hour_reset'},'
    windows=$windows'"seven_day":{"utilization":'${seven_day}e-2',"resetsAt":'$seven_day_reset'}'
  fi
  printf '{"type":"rate_limit_event","rate_limit_info":{"status":"%s","resetsAt":%s,"unifiedWindows":{%s}}}\n' \
    "$1" "$five_hour_reset" "$windows"
}

claude_answers_for_caps() {
  cat > /dev/null
  read_caps || return 0
  window='{"utilization":%s,"resets_at":"%s"}'
  # shellcheck disable=SC2059
  printf '{"type":"control_response","response":{"response":{"rate_limits":{"five_hour":'"$window"',"seven_day":'"$window"'}}}}\n' \
    "$five_hour" "$(date -u -d "@$five_hour_reset" +%FT%TZ)" "$seven_day" "$(date -u -d "@$seven_day_reset" +%FT%TZ)"
}

codex_answers_for_caps() {
  read_caps || return 0
  window='{"usedPercent":%s,"windowDurationMins":%s,"resetsAt":%s}'
  # shellcheck disable=SC2059
  printf '{"id":2,"result":{"rateLimits":{"primary":'"$window"',"secondary":'"$window"'}}}\n' \
    "$five_hour" 300 "$five_hour_reset" "$seven_day" 10080 "$seven_day_reset"
  cat > /dev/null
}
