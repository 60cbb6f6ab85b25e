package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.secret.SecretValues;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Works out from the user's {@code config.toml} and variables which provider and credentials Codex gets, and so who
 * pays for its runs.
 */
record CodexCredentials(VendorCli cli, JsonNode config) {
    /** If this variable is set, Codex uses it instead of a ChatGPT login, and doesn't say so. */
    static final String API_KEY = "CODEX_API_KEY";

    static final String OPT_IN = "AGENT_BRIDGE_CODEX_USE_API_KEY";

    /**
     * A gateway's address may hold a password, and then counts as a credential. It must still be passed on, or Codex
     * would send the user's code past the gateway.
     */
    private static final List<String> ADDRESSES = List.of("OPENAI_BASE_URL", "CODEX_OSS_BASE_URL");

    /**
     * Throws a {@link Refusal} if the settings can't be read, since they may name another provider to which the user's
     * code must go.
     */
    static CodexCredentials of(VendorCli cli) {
        try {
            return new CodexCredentials(cli, Toml.read(Codex.configFile(cli.environment())));
        } catch (IOException e) {
            throw new Refusal(
                    "Can't tell which model and provider Codex should use: " + Step.describe(e) + ". Fix that file.");
        }
    }

    String providerName() {
        return config.path("model_provider").asText("openai");
    }

    /** Returns the provider's table in the settings, or a missing node for a provider that Codex has built in. */
    JsonNode provider() {
        return config.path("model_providers").path(providerName());
    }

    /** Returns the names of the variables that hold the credentials. */
    Set<String> secrets() {
        Set<String> names = new TreeSet<>();
        Optional.ofNullable(Json.text(provider(), "env_key")).ifPresent(names::add);
        provider().path("env_http_headers").forEach(name -> names.add(name.asText()));
        ADDRESSES.stream()
                .filter(name -> cli.environment()
                        .get(name)
                        .filter(SecretValues::holdsSecret)
                        .isPresent())
                .forEach(names::add);
        names.remove(API_KEY);
        if (usesKey()) {
            names.add(API_KEY);
        }
        return names;
    }

    Map<String, String> variables() {
        Set<String> secrets = secrets();
        Map<String, String> variables = cli.variables(cli.environment(), secrets);
        // These variables could change who pays, or point Codex at our own proxy. They are removed even if the user has
        // listed them to be passed on.
        variables
                .keySet()
                .removeIf(name -> !secrets.contains(name) && name.matches("(?i)" + API_KEY + "|ANTHROPIC_.*"));
        // The CLI runs in another directory, where a relative path would mean something else.
        variables.computeIfPresent(
                Codex.HOME, (name, given) -> Codex.directory(cli.environment()).toString());
        return variables;
    }

    /** True if runs spend the plan of the account that is logged in to Codex. */
    boolean isOnPlan() {
        return !usesKey()
                && (providerName().equals("openai")
                        || provider().path("requires_openai_auth").asBoolean());
    }

    /**
     * Asks the CLI only if runs are on the plan, because {@code codex login status} ignores both {@link #API_KEY} and a
     * custom provider.
     */
    AgentHealth.Login login() {
        if (!isOnPlan()) {
            return usesKey() ? AgentHealth.Login.API_KEY : AgentHealth.Login.CLOUD_PROVIDER;
        }
        String said = cli.ask(variables(), "login", "status").stderr();
        if (said.contains("Logged in using ChatGPT")) {
            return AgentHealth.Login.SUBSCRIPTION;
        }
        if (said.contains("Logged in using an API key")) {
            return AgentHealth.Login.API_KEY;
        }
        return said.contains("Not logged in") ? AgentHealth.Login.NONE : AgentHealth.Login.UNKNOWN;
    }

    String advice() {
        if (usesKey()) {
            return "Check " + API_KEY + ".";
        }
        return cli.howToLogIn()
                + (cli.environment().get(API_KEY).isEmpty()
                        ? ""
                        : " " + ChildEnvironment.heldBackAdvice(List.of(API_KEY), OPT_IN));
    }

    private boolean usesKey() {
        return cli.environment().flag(OPT_IN, false)
                && cli.environment().get(API_KEY).isPresent();
    }
}
