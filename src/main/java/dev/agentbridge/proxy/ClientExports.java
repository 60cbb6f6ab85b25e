package dev.agentbridge.proxy;

import java.nio.file.Path;

/** The shell lines that point a client at the proxy. */
final class ClientExports {
    private ClientExports() {}

    static String of(ProxySettings settings, String token, Path directory) {
        String headers = WorkspaceHeader.HEADER + ": " + WorkspaceHeader.headerValue(directory);
        if (settings.mode() != ProxyMode.AGENT) {
            // A shell that was set up to read stays that way, whatever the running proxy allows.
            headers += "\n" + Briefs.MODE_HEADER + ": " + settings.mode().wireName();
        }
        return export("ANTHROPIC_BASE_URL", ProxySettings.url(settings.port()))
                + export("ANTHROPIC_AUTH_TOKEN", token)
                // Clients would send a real key along with the token.
                + "unset ANTHROPIC_API_KEY\n"
                + export("ANTHROPIC_CUSTOM_HEADERS", headers)
                + export(ProxySettings.MODE, settings.mode().wireName())
                + export("CLAUDE_CODE_MAX_RETRIES", "0")
                + export("CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK", "1")
                // Labels each request with its purpose; see Caller.
                + export("CLAUDE_CODE_GATEWAY_HINT_HEADERS", "1")
                // Each suggestion would cost a whole run of the agent.
                + export("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false");
    }

    private static String export(String name, String value) {
        return "export " + name + "='" + value.replace("'", "'\\''") + "'\n";
    }
}
