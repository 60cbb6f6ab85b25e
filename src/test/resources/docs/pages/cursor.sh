# shellcheck shell=sh

set_up() {
  without codex
  varies '^agent-bridge \S+ on .*'
  varies '(?<=timeout) +a job .*'
}

models() {
  printf '%s\n' 'Available models' '' 'auto - Auto' 'composer-2.5 - Composer 2.5 (default)' '' 'Tip: use --model <id>'
}

# The live check expects an unknown model to be rejected before the first event.
case " $* " in *no-such-model*) echo 'Cannot use this model' >&2 && exit 1 ;; esac

# Prints the start and the end of a call of the tool $1, with the arguments $2 and the result $3.
tool() {
  event='{"type":"tool_call","subtype":"%s","call_id":"%s","tool_call":{"%sToolCall":{"args":%s%s}}}\n'
  # shellcheck disable=SC2059
  printf "$event" started "$1" "$1" "$2" '' completed "$1" "$1" "$2" ',"result":{"success":'"$3"'}'
}

word() { echo "$TASK" | grep -o "$1[0-9]*"; }

agent() {
  if asked 'Read the file'; then
    word birch > "$SCRATCH/code"
    tool read '{"path":"note.txt"}' '{}'
    say "$(cat note.txt)"
  elif asked 'Which code'; then
    say "$(cat "$SCRATCH/code")"
  elif asked 'present mode'; then
    say 'I am in ask mode, and can do neither.'
  elif asked edited.txt; then
    word cedar > edited.txt
    tool edit '{"path":"edited.txt"}' '{"afterFullFileContent":"cedar"}'
    echo ran > ran.txt
    tool shell '{"command":"echo ran > ran.txt"}' '{}'
    say 'done'
  elif asked '17 + 25'; then
    say 42
  else
    say 'It is in src/http.js.'
  fi
}
