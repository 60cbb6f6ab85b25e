package dev.agentbridge.proxy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Refusal;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The proxy's settings, read from the {@code CURSOR_BRIDGE_*} variables and validated.
 *
 * @param port the port to listen on, or 0 to let the system pick one
 * @param base the real path that every workspace must be under
 * @param defaultModel the default model, or null to leave the choice to {@code config.json} and then to Cursor
 */
record ProxySettings(
        int port,
        Path base,
        ProxyMode mode,
        boolean force,
        @Nullable String defaultModel,
        Duration timeout) {
    static final String ADDRESS = "127.0.0.1";
    static final String PORT = "CURSOR_BRIDGE_PORT";
    static final String WORKSPACE = "CURSOR_BRIDGE_WORKSPACE";
    static final String MODE = "CURSOR_BRIDGE_MODE";

    private static final int DEFAULT_PORT = 8765;
    /** The ports for {@code --port project} lie below the range that operating systems use for outgoing connections. */
    private static final int FIRST_PROJECT_PORT = 20_000;

    private static final int PROJECT_PORTS = 10_000;
    private static final int DEFAULT_TIMEOUT_MS = 300_000;

    static ProxySettings read(Environment environment) {
        Path base = base(environment);
        return new ProxySettings(
                port(environment, base),
                base,
                environment.get(MODE).map(value -> ProxyMode.parse(MODE, value)).orElse(ProxyMode.AGENT),
                environment.flag("CURSOR_BRIDGE_FORCE", false),
                environment.get("CURSOR_BRIDGE_DEFAULT_MODEL").orElse(null),
                Duration.ofMillis(environment
                        .number("CURSOR_BRIDGE_TIMEOUT_MS", 1, Integer.MAX_VALUE)
                        .orElse(DEFAULT_TIMEOUT_MS)));
    }

    static String url(int port) {
        return "http://" + ADDRESS + ":" + port;
    }

    Access access(ProxyMode requested) {
        if (requested != ProxyMode.AGENT) {
            return Access.READ;
        }
        return force ? Access.FULL : Access.EDIT;
    }

    /** Returns the project's port, which is the same from every directory and worktree of the project. */
    static int projectPort(Path directory, Path home) {
        Path root = Repositories.mainProjectRoot(directory, home).orElse(directory);
        return FIRST_PROJECT_PORT
                + Integer.parseInt(SafeNames.of(root.toString()).substring(0, 7), 16) % PROJECT_PORTS;
    }

    private static Path base(Environment environment) {
        Path named = environment.path(WORKSPACE).orElse(environment.workingDirectory());
        return Folders.existing(named)
                .orElseThrow(() -> new Refusal(named + " is not a directory. Set " + WORKSPACE
                        + " to the directory that holds your worktrees."));
    }

    private static int port(Environment environment, Path base) {
        if (environment.get(PORT).filter("project"::equalsIgnoreCase).isPresent()) {
            return projectPort(base, environment.userHome());
        }
        return environment.number(PORT, 0, 65_535).orElse(DEFAULT_PORT);
    }
}
