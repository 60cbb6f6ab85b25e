package dev.agentbridge.acp;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import java.io.PrintStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import java.util.function.Supplier;

/** Checks the settings that {@code acp} would start with. It calls no model, and prints no key or URL credentials. */
public final class AcpDoctor {

    private final AcpAgent chosen;
    private final Descriptor agent;
    private final Environment environment;
    private final Bridge bridge;
    private final PrintStream out;

    public AcpDoctor(AcpAgent chosen, Environment environment, Bridge bridge, PrintStream out) {
        this.chosen = chosen;
        this.agent = chosen.descriptor();
        this.environment = environment;
        this.bridge = bridge;
        this.out = out;
    }

    /** Prints a line for each check, and returns true if all of them passed. */
    public boolean examine() {
        boolean healthy = check("settings", this::settings);
        healthy &= check("command", this::command);
        Descriptor.Provider provider = agent.provider();
        if (provider != null) {
            healthy &= check("base URL", () -> baseUrl(provider.urlVariable()));
            healthy &= check("API key", () -> key(provider.keyVariable()));
        }
        return healthy;
    }

    private boolean check(String name, Supplier<String> finding) {
        try {
            out.println("ok    " + name + ": " + finding.get());
            return true;
        } catch (Refusal refusal) {
            out.println("FAIL  " + name + ": " + bridge.redaction().hide(refusal.getMessage()));
            return false;
        }
    }

    /** Checks the settings by admitting a request that is never started. */
    private String settings() {
        AcpSettings settings = AcpSettings.read(chosen, environment);
        bridge.admit(JobRequest.builder("acp", agent.name(), "doctor")
                        .account(settings.account())
                        .model(settings.model())
                        .build())
                .soFar();
        return "agent " + settings.plan() + ", model " + ConfigOptions.defaultModel(settings, bridge) + ", force "
                + (settings.force() ? "on" : "off") + ", sessions in " + settings.chats();
    }

    private String command() {
        AgentHealth health = bridge.health(chosen.target());
        boolean loggedOut = health.login() == AgentHealth.Login.NONE && agent.provider() == null;
        if (!health.installed() || loggedOut || health.isBroken()) {
            throw new Refusal(Objects.requireNonNullElse(health.fix(), "Install " + agent.name() + " and log in."));
        }
        return health.executable() + (health.version() == null ? "" : " " + health.version());
    }

    private String baseUrl(String variable) {
        String url =
                environment.get(variable).orElseThrow(() -> new Refusal("Set " + variable + ", or pass --base-url."));
        Refusal malformed =
                new Refusal(variable + " is not an http or https URL. Write it like http://localhost:11434/v1.");
        try {
            URI uri = new URI(url);
            if (!String.valueOf(uri.getScheme()).matches("(?i)https?") || uri.getRawAuthority() == null) {
                throw malformed;
            }
            // URI.getHost is no use here, because it returns null for a container name with an underscore.
            String host = uri.getRawAuthority().replaceFirst(".*@", "");
            if (!host.matches("(?:[^:]+|\\[.+])(?::[0-9]{1,5})?")) {
                throw malformed;
            }
            return uri.getScheme() + "://" + host;
        } catch (URISyntaxException e) {
            throw malformed;
        }
    }

    private String key(String variable) {
        return environment
                .get(variable)
                .map(key -> "set")
                .orElseThrow(() -> new Refusal("Set " + variable + ". If the provider needs no key, any value works."));
    }
}
