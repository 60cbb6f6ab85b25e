package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.CommonVariables;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.secret.SecretValues;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Works out from Codex's settings and the user's variables which provider and credentials Codex gets, and so who
 * pays for its runs.
 */
record CodexCredentials(VendorCli cli, JsonNode config) {
    /** If this variable is set, Codex uses it instead of a ChatGPT login, and doesn't say so. */
    static final String API_KEY = "CODEX_API_KEY";

    static final String OPT_IN = "AGENT_BRIDGE_CODEX_USE_API_KEY";

    /** A token for a ChatGPT workspace, which takes the place of the stored login. */
    private static final String ACCESS_TOKEN = "CODEX_ACCESS_TOKEN";

    /** These variables log Codex in with a cloud machine's own identity. */
    private static final List<String> WORKLOAD_IDENTITY = List.of(
            "OPENAI_FEDERATION_RULE_ID",
            "OPENAI_IDENTITY_TOKEN_FILE",
            "OPENAI_IDENTITY_TOKEN_SOURCE",
            "OPENAI_WORKLOAD_IDENTITY_CONTEXT");

    /**
     * A gateway's address may hold a password, and then counts as a credential. It must still be passed on, or Codex
     * would send the user's code past the gateway.
     */
    private static final List<String> ADDRESSES = List.of("OPENAI_BASE_URL", "CODEX_OSS_BASE_URL");

    /** Returns the variables with which Codex finds its login and its provider. */
    static List<String> neededVariables() {
        return Stream.of(
                        List.of(
                                API_KEY,
                                OPT_IN,
                                ACCESS_TOKEN,
                                "OPENAI_API_KEY",
                                "OPENAI_ORGANIZATION",
                                "OPENAI_PROJECT"),
                        List.of("CODEX_CA_CERTIFICATE", "CODEX_SQLITE_HOME", "CODEX_OSS_PORT"),
                        ADDRESSES,
                        WORKLOAD_IDENTITY,
                        CommonVariables.KEYRING,
                        CommonVariables.AWS,
                        CommonVariables.GOOGLE_CLOUD)
                .flatMap(List::stream)
                .toList();
    }

    /** Returns the variables that the user's own providers name. Unreadable settings name none, and are reported elsewhere. */
    static List<String> providersVariables(Environment environment) {
        try {
            return CodexSettings.outsideProjects(environment)
                    .path("model_providers")
                    .valueStream()
                    .flatMap(provider -> new ProviderTable(provider).variables())
                    .toList();
        } catch (IOException unreadable) {
            return List.of();
        }
    }

    /** Removes what would take the place of a chosen folder's login. */
    static Environment withoutRivals(Environment inherited) {
        Environment rest = inherited.without(OPT_IN).without(ACCESS_TOKEN);
        for (String name : WORKLOAD_IDENTITY) {
            rest = rest.without(name);
        }
        return rest;
    }

    /**
     * Throws a {@link Refusal} if the settings can't be read, since they may name another provider to which the user's
     * code must go.
     */
    static CodexCredentials of(VendorCli cli) {
        try {
            return new CodexCredentials(cli, CodexSettings.outsideProjects(cli.environment()));
        } catch (IOException e) {
            throw new Refusal("Can't tell which model and provider Codex should use: " + IoErrors.describe(e)
                    + ". Fix that file.");
        }
    }

    String providerName() {
        return config.path("model_provider").asText("openai");
    }

    /** Returns the provider's table in the settings, or a missing node for a provider that Codex has built in. */
    JsonNode provider() {
        return config.path("model_providers").path(providerName());
    }

    /** Returns the credentials that Codex gets and its commands don't. The user may have passed a cloud's on to them. */
    Set<String> hiddenFromCommands() {
        Set<String> names = secrets();
        names.removeAll(cloudSecrets());
        names.addAll(ChildEnvironment.notPassed(cli.environment(), cloudSecrets()));
        return names;
    }

    /** Returns the names of the variables that hold the credentials. */
    private Set<String> secrets() {
        Set<String> names = new TreeSet<>(cloudSecrets());
        new ProviderTable(provider()).variables().forEach(names::add);
        ADDRESSES.stream()
                .filter(name -> cli.environment()
                        .get(name)
                        .filter(SecretValues::holdsSecret)
                        .isPresent())
                .forEach(names::add);
        if (usesOpenAiLogin()) {
            // With OpenAI's login, this key would move the run from the plan to the API's bill. With another
            // provider it stays, since a gateway may use the same variable for its own key.
            names.remove(API_KEY);
            names.addAll(presentSecrets(WORKLOAD_IDENTITY));
            names.addAll(presentSecrets(List.of(ACCESS_TOKEN)));
        }
        if (usesKey()) {
            names.add(API_KEY);
        }
        return names;
    }

    /** These providers name no variable in their settings, because they find a cloud's usual ones. */
    private List<String> cloudSecrets() {
        if (providerName().startsWith("amazon-bedrock") || provider().has("aws")) {
            return presentSecrets(CommonVariables.AWS);
        }
        return providerName().equals("gcp") ? presentSecrets(CommonVariables.GOOGLE_CLOUD) : List.of();
    }

    private List<String> presentSecrets(List<String> names) {
        return names.stream()
                .filter(name -> SecretNames.looksSecret(name)
                        && cli.environment().get(name).isPresent())
                .toList();
    }

    /** A provider's own key outranks the login, even if the provider asks for the login too. */
    private boolean usesOpenAiLogin() {
        return providerName().equals("openai")
                || (provider().path("requires_openai_auth").asBoolean()
                        && !provider().has("env_key"));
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

    /** Refuses a run that would show a secret to other users, or would use a login that Codex refuses by hand. */
    void check(CodexSettings settings) {
        JsonNode users = settings.layersOf(CodexSettings.Owner.USER)
                .findFirst()
                .orElseThrow()
                .table();
        Stream.concat(
                        new ProviderTable(users.path("model_providers").path(providerName()))
                                .secretInArguments().stream(),
                        Stream.of("openai_base_url", "chatgpt_base_url")
                                .filter(key -> ProviderTable.holdsSecret(users.path(key))))
                .findFirst()
                .ifPresent(key -> {
                    throw new Refusal(
                            key + " in " + Codex.configFile(cli.environment()) + " holds a secret, which other"
                                    + " users of this machine could read among Codex's arguments. Give it to your provider with"
                                    + " env_key or http_headers instead, or ask another agent.");
                });
        List<String> forced = Stream.of("forced_login_method", "forced_chatgpt_workspace_id")
                .filter(config::has)
                .toList();
        // A run would delete a login that doesn't match these settings. `codex login status` leaves it alone, and
        // says that nobody is logged in.
        if (!forced.isEmpty()
                && usesOpenAiLogin()
                && (usesKey()
                        ? config.path("forced_login_method").asText().equals("chatgpt")
                        : login() == AgentHealth.Login.NONE)) {
            throw new Refusal("Codex has no login that fits " + String.join(" and ", forced) + " in your settings. "
                    + (usesKey() ? "Unset " + OPT_IN + "." : cli.howToLogIn()));
        }
    }

    /** True if runs spend the plan of the account that is logged in to Codex. */
    boolean isOnPlan() {
        return !usesKey() && usesOpenAiLogin();
    }

    /**
     * Asks the CLI only if runs are on the plan, because {@code codex login status} ignores both {@link #API_KEY} and a
     * custom provider.
     */
    AgentHealth.Login login() {
        if (!isOnPlan()) {
            return usesKey() ? AgentHealth.Login.API_KEY : AgentHealth.Login.CLOUD_PROVIDER;
        }
        return storedLogin();
    }

    /** Returns the login that Codex has, whether or not runs use it. */
    AgentHealth.Login storedLogin() {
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
        if (!usesOpenAiLogin()) {
            return "Check the credentials of its provider " + providerName() + ".";
        }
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
