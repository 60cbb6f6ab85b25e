# shellcheck shell=sh

set_up() {
  append "$HOME/.codex/config.toml" 'project_doc_fallback_filenames = ["CLAUDE.md"]' \
    'developer_instructions = "Use British spelling."' 'startup_command = "./warm-up.sh"'
}

agent() { say 'It is withRetry, in src/http.js.'; }
