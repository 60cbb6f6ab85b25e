# shellcheck shell=sh

set_up() {
  append "$HOME/.codex/config.toml" 'default_permissions = "safe"' '' '[permissions.safe]' 'extends = ":read-only"' '' \
    '[permissions.safe.filesystem.":workspace_roots"]' '"secret.txt" = "deny"'
  append secret.txt 'swordfish'
}

agent() {
  if asked swordfish; then fail 'The denied file was sent.'; fi
  say 'No code mentions secret.txt.'
}
