# shellcheck shell=sh

set_up() {
  cat > "$BIN/cursor-agent" << 'END'
#!/bin/sh
if [ "$1" = --version ]; then echo 2026.12.01; else echo '{"isAuthenticated":false}'; fi
END
}
