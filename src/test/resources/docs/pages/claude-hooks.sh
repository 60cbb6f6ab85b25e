# shellcheck shell=sh

set_up() {
  append .claude/settings.json \
    '{"hooks": {"PreToolUse": [{"matcher": "Read", "hooks": [{"type": "command", "command": "./guard.sh"}]}]}}'
}
