package dev.agentbridge.install;

/** A stand-in for Claude Code's set-up commands, as strict as the real one about a server that is present or absent. */
final class ClaudeMcp {
    static final String SCRIPT = """
            file="${CLAUDE_CONFIG_DIR:-$HOME}/.claude.json"
            case "$1 $2" in
              'mcp add-json')
                ! grep -qs '"agent-bridge"' "$file" || { echo 'already exists in user config' >&2; exit 1; }
                printf '{"mcpServers":{"%s":%s}}' "$5" "$6" > "$file" ;;
              'mcp remove')
                grep -qs '"agent-bridge"' "$file" || exit 1
                printf '{"mcpServers":{}}' > "$file" ;;
              'plugin marketplace')
                [ "$3" = add ] || exit 0
                printf '{"enabledPlugins":{"agent-bridge@agent-bridge":true},
                  "extraKnownMarketplaces":{"agent-bridge":{"source":{"source":"directory","path":"%s"}}}}' "$4" \\
                  > "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" ;;
              'auth status') echo '{"loggedIn":true,"authMethod":"claude.ai","apiProvider":"firstParty","email":"me@example.invalid"}' ;;
              *) echo '2.1.358 (Claude Code)' ;;
            esac
            """;

    private ClaudeMcp() {}
}
