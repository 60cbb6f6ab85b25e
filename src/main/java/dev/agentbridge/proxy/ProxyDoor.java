package dev.agentbridge.proxy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Refusal;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The entry point of the {@code proxy} command. An invalid setting causes a {@link Refusal}. */
public final class ProxyDoor {
    /**
     * The variables of a shell that was set up as a client. Agents must not inherit them, or they could call the proxy
     * themselves.
     */
    private static final List<String> CLIENT_VARIABLES =
            List.of(ProxyToken.VARIABLE, "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS");

    /**
     * The variables that a client must unset. With the first, a client would send a real key along with our token. Each
     * of the others makes Claude Code ignore its base URL.
     */
    private static final String CONFLICTING_VARIABLES =
            "ANTHROPIC_API_KEY ANTHROPIC_UNIX_SOCKET CLAUDE_CODE_USE_BEDROCK"
                    + " CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY CLAUDE_CODE_USE_MANTLE CLAUDE_CODE_USE_GATEWAY"
                    + " CLAUDE_CODE_USE_ANTHROPIC_AWS CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD";

    private final Environment environment;
    private final Terminal terminal;

    /** Creates the door. {@code port} is a number or {@code project}, and overrides {@code CURSOR_BRIDGE_PORT}. */
    public ProxyDoor(Environment environment, Terminal terminal, @Nullable String port) {
        this.environment = port == null ? environment : environment.with(ProxySettings.PORT, port);
        this.terminal = terminal;
    }

    /** Prints the exports for a client in the current directory. No proxy needs to be running. */
    public void printExports() {
        ProxySettings settings = ProxySettings.read(environment);
        if (settings.port() == 0) {
            throw new Refusal(
                    "With port 0, the proxy picks a free port when it starts. Pass the port that it printed.");
        }
        Path directory = environment.requireWorkingDirectory();
        terminal.out().print(exports(settings, ProxyToken.obtain(environment), directory));
    }

    /** Serves until the process is stopped. */
    public void serve(Function<Environment, Bridge> bridges) throws InterruptedException {
        ProxySettings settings = ProxySettings.read(environment);
        Environment forAgents =
                environment.with("AGENT_BRIDGE_WORKSPACE", settings.base().toString());
        for (String name : CLIENT_VARIABLES) {
            forAgents = forAgents.without(name);
        }
        try (Bridge bridge = bridges.apply(forAgents);
                ProxyServer server = new ProxyServer(settings, environment, bridge, terminal.err(), Timing.DEFAULT)) {
            announce(settings, server.port(), bridge.readOnly(null));
            new CountDownLatch(1).await();
        }
    }

    private void announce(ProxySettings settings, int port, boolean readOnly) {
        String may = switch (settings.access(settings.mode())) {
            case READ -> "read";
            case EDIT -> "edit files";
            case FULL, UNKNOWN -> "edit files and run commands";
        };
        terminal.out().println("Listening on " + ProxySettings.url(port));
        PrintStream err = terminal.err();
        err.println("Mode " + settings.mode().wireName() + ": Cursor may " + may + " under " + settings.base());
        err.println("In a client's directory, run: eval \"$(agent-bridge proxy --port " + port + " --print-env)\"");
        if (readOnly && settings.mode() == ProxyMode.AGENT) {
            err.println("read_only is set, so every request that may write is refused. Set " + ProxySettings.MODE
                    + "=ask.");
        }
        if (environment
                .get("CURSOR_BRIDGE_HOST")
                .filter(host -> !host.equals(ProxySettings.ADDRESS))
                .isPresent()) {
            err.println("CURSOR_BRIDGE_HOST is ignored: the proxy listens on loopback only.");
        }
    }

    private String exports(ProxySettings settings, String token, Path directory) {
        String headers = WorkspaceHeader.HEADER + ": " + WorkspaceHeader.headerValue(directory);
        if (settings.mode() != ProxyMode.AGENT) {
            // The header keeps this shell's requests read-only, even if the running proxy allows writes.
            headers += "\n" + JobRequests.MODE_HEADER + ": " + settings.mode().wireName();
        }
        return export("ANTHROPIC_BASE_URL", ProxySettings.url(settings.port()))
                + export("ANTHROPIC_AUTH_TOKEN", token)
                + "unset " + CONFLICTING_VARIABLES + "\n"
                + exemption("NO_PROXY", "no_proxy")
                + exemption("no_proxy", "NO_PROXY")
                + export("ANTHROPIC_CUSTOM_HEADERS", headers)
                + export(ProxySettings.MODE, settings.mode().wireName())
                + export("CLAUDE_CODE_MAX_RETRIES", "0")
                + export("CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK", "1")
                // This makes Claude Code label each request with its purpose, which Caller reads.
                + export("CLAUDE_CODE_GATEWAY_HINT_HEADERS", "1")
                // Each suggestion would cost a whole run of the agent.
                + export("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false");
    }

    /**
     * Returns an export that exempts our address from {@code HTTP_PROXY}, to which Claude Code sends even loopback
     * requests. Some programs read {@code NO_PROXY} and others {@code no_proxy}, so this is called for each.
     */
    private String exemption(String name, String otherSpelling) {
        Set<String> hosts =
                new LinkedHashSet<>(environment.list(environment.get(name).isPresent() ? name : otherSpelling));
        // A star means every host only when it stands alone.
        if (!hosts.equals(Set.of("*"))) {
            hosts.add(ProxySettings.ADDRESS);
        }
        return export(name, String.join(",", hosts));
    }

    private static String export(String name, String value) {
        return "export " + name + "='" + value.replace("'", "'\\''") + "'\n";
    }
}
