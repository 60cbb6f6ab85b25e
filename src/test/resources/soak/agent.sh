#!/bin/sh
# Stands in for cursor-agent, claude and a verify command, by its file name. A prompt is "soak:NUMBER:ACT:".
# Every process appends its own /proc stat line to $notes/pids, which is all that the soak goes by.
notes=${0%/*}/../notes
agent=${0##*/}
note='read -r stat < /proc/$$/stat; echo "$stat" >> "$notes/pids"'
eval "$note"

child() { notes=$notes "$@" /bin/sh -c "$note; exec sleep 900"; }
family() {
  child &
  (trap '' TERM; child) &
  # A daemon: it leaves its parent and its session.
  (child setsid > /dev/null 2>&1 &)
}
event() { printf '{"type":"%s","session_id":"c0ffee00-0000-4000-8000-%012d",%s}\n' "$1" "$number" "$2"; }
say() {
  if [ "$agent" = claude ]; then extra=; else extra=$streamed; fi
  event assistant "$extra"'"message":{"content":[{"type":"text","text":"'"$1"'"}]}'
}
answer() {
  say "Answer $number.$1"
  event result '"subtype":"success","is_error":false,"num_turns":1,"result":"Answer '"$number.$1"'"'
}

case "$agent $* " in
  verify*) family; exit 0 ;;
  *' models '*) printf 'Available models\nauto - Auto (default)\nTip: use --model\n'; exit 0 ;;
  *' --stream-partial-output '*) streamed='"timestamp_ms":1,' ;;
esac

# Claude's prompt is one line of JSON, which may follow a question about its settings. Its stdin may stay open.
if [ "$agent" = claude ]; then read -r prompt; else prompt=$(cat); fi
case $prompt in '{"type":"control_request"'*) read -r prompt ;; esac
prompt=${prompt#*soak:}
number=${prompt%%:*}
act=${prompt#*:}
act=${act%%:*}
case $prompt in *:STEERED:*) act=STEERED ;; esac
event system '"subtype":"init","model":"stand-in"'
if [ "$act" = HELD ]; then
  mkdir "held-$number"
  echo "$number" | tee "held-$number/a" > "held-$number/b"
  answer
  exit
fi
case " $* " in *' --force '* | *bypassPermissions* | *skip-permissions*) echo "$number" > "file-$((number % 20)).txt" ;; esac
[ "$act" = FORK ] || [ "$act" = HANG ] && family
: > "$notes/started/$number"

case $act in
  HANG)
    [ $((number % 2)) = 0 ] && trap '' TERM
    say Working.
    exec sleep 900 ;;
  CRASH)
    say Working.
    printf '{"type":"assistant","mess'
    [ $((number % 2)) = 0 ] && kill -s KILL $$
    exit 3 ;;
  FLOOD)
    words=$(printf 'word%.0s ' $(seq 400))
    yes "$words" | head -n 500 >&2
    yes "$words" | head -n 500
    yes "$(say "$words")" | head -n 100
    # One line over the limit of 16 MB.
    [ $((number % 8)) = 0 ] && head -c 17000000 /dev/zero && echo
    answer ;;
  LINGER)
    answer
    exec sleep 900 ;;
  LIMIT)
    [ "$agent" = claude ] || { echo "ActionRequiredError: You've hit your usage limit" >&2; exit 1; }
    answer ;;
  STEERED) answer ' Steered.' ;;
  *) answer ;;
esac
