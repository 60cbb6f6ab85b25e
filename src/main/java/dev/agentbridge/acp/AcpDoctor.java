package dev.agentbridge.acp;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import java.io.PrintStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import java.util.function.Supplier;

/** Checks what {@code acp} would start with. It calls no model, and prints neither the key nor the URL's credentials. */
public final class AcpDoctor {
    private static final String BASE_URL = "CURSOR_LOCAL_AGENT_BASE_URL";

    private final Environment environment;
    private final Bridge bridge;
    private final PrintStream out;
    private boolean healthy = true;

    public AcpDoctor(Environment environment, Bridge bridge, PrintStream out) {
        this.environment = environment;
        this.bridge = bridge;
        this.out = out;
    }

    /** Prints a line for each check, and says whether all passed. */
    public boolean examine(String agent) {
        check("settings", () -> settings(agent));
        check("command", () -> command(agent));
        if (agent.equals(AcpSettings.AGENT_LOCAL)) {
            check("base URL", this::baseUrl);
            check("API key", this::key);
        }
        return healthy;
    }

    private void check(String name, Supplier<String> finding) {
        try {
            out.println("ok    " + name + ": " + finding.get());
        } catch (Refusal refusal) {
            healthy = false;
            out.println("FAIL  " + name + ": " + bridge.redaction().hide(refusal.getMessage()));
        }
    }

    /** Tries the settings on a turn that is never started. */
    private String settings(String agent) {
        AcpSettings settings = AcpSettings.read(agent, environment);
        bridge.objection(Brief.builder("acp", agent, "doctor")
                        .model(settings.model())
                        .build())
                .ifPresent(reason -> {
                    throw new Refusal(reason);
                });
        return "agent " + agent + ", model " + ModelMenu.defaultOf(settings, bridge) + ", force "
                + (settings.force() ? "on" : "off") + ", sessions in " + settings.chats();
    }

    private String command(String agent) {
        AgentHealth health = bridge.health(agent);
        boolean loggedOut = health.login() == AgentHealth.Login.NONE && !agent.equals(AcpSettings.AGENT_LOCAL);
        if (!health.installed() || loggedOut) {
            throw new Refusal(Objects.requireNonNullElse(health.fix(), "Install " + agent + " and log in."));
        }
        return health.executable() + (health.version() == null ? "" : " " + health.version());
    }

    private String baseUrl() {
        String url =
                environment.get(BASE_URL).orElseThrow(() -> new Refusal("Set " + BASE_URL + ", or pass --base-url."));
        Refusal malformed =
                new Refusal(BASE_URL + " is not an http or https URL. Write it like http://localhost:11434/v1.");
        try {
            URI uri = new URI(url);
            if (!String.valueOf(uri.getScheme()).matches("(?i)https?") || uri.getRawAuthority() == null) {
                throw malformed;
            }
            // Not getHost, which has no answer for a container name with an underscore.
            String host = uri.getRawAuthority().replaceFirst(".*@", "");
            if (!host.matches("(?:[^:]+|\\[.+])(?::[0-9]{1,5})?")) {
                throw malformed;
            }
            return uri.getScheme() + "://" + host;
        } catch (URISyntaxException e) {
            throw malformed;
        }
    }

    private String key() {
        return environment
                .get(AcpSettings.PROVIDER_KEY)
                .map(key -> "set")
                .orElseThrow(() -> new Refusal(
                        "Set " + AcpSettings.PROVIDER_KEY + ". Any value does for a provider that needs none."));
    }
}
