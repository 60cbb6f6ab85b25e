package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.CommonVariables;
import dev.agentbridge.agents.ProjectFiles;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentHealth.Login;
import dev.agentbridge.model.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Decides which credentials Claude gets, and so who pays. */
final class ClaudeLogin {
    private static final String OPT_IN = "CLAUDE_BRIDGE_USE_API_KEY";

    /** If either of these is set, Claude silently uses it instead of the user's plan. */
    static final List<String> API_KEYS = List.of("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN");

    private static final String ON = "(?i)1|true|yes|on";
    private static final String ADDRESS = "ANTHROPIC_BASE_URL";

    private static final String USUAL_ADDRESS = "https://api.anthropic.com";

    private static final List<String> ALWAYS = List.of(
            "CLAUDE_CODE_OAUTH_TOKEN",
            "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
            "CLAUDE_CODE_CLIENT_KEY",
            "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
            "ANTHROPIC_CUSTOM_HEADERS",
            // A gateway's address may hold a password, but without it the user's code would bypass the gateway.
            ADDRESS,
            "ANTHROPIC_BEDROCK_BASE_URL",
            "ANTHROPIC_VERTEX_BASE_URL",
            "ANTHROPIC_FOUNDRY_BASE_URL",
            "ANTHROPIC_AWS_BASE_URL",
            "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
            "ANTHROPIC_GOOGLE_CLOUD_BASE_URL");

    /** The variables with each provider's credentials and account, by the variable that selects it. */
    private static final Map<String, List<String>> PROVIDERS = new TreeMap<>(Map.of(
            "CLAUDE_CODE_USE_BEDROCK",
            both(CommonVariables.AWS, "CLAUDE_CODE_SKIP_BEDROCK_AUTH"),
            "CLAUDE_CODE_USE_MANTLE",
            both(CommonVariables.AWS, "CLAUDE_CODE_SKIP_MANTLE_AUTH"),
            "CLAUDE_CODE_USE_ANTHROPIC_AWS",
            both(CommonVariables.AWS, "ANTHROPIC_AWS_API_KEY ANTHROPIC_AWS_WORKSPACE_ID"),
            "CLAUDE_CODE_USE_VERTEX",
            both(
                    CommonVariables.GOOGLE_CLOUD,
                    "ANTHROPIC_VERTEX_PROJECT_ID CLOUD_ML_REGION CLAUDE_CODE_SKIP_VERTEX_AUTH"),
            "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
            both(CommonVariables.GOOGLE_CLOUD, """
                    ANTHROPIC_GOOGLE_CLOUD_PROJECT ANTHROPIC_GOOGLE_CLOUD_LOCATION ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID"""),
            "CLAUDE_CODE_USE_FOUNDRY",
            CommonVariables.names("""
                    ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN ANTHROPIC_FOUNDRY_RESOURCE
                    AZURE_CLIENT_ID AZURE_CLIENT_SECRET AZURE_TENANT_ID CLAUDE_CODE_SKIP_FOUNDRY_AUTH""")));

    /** On a cloud, the models have the ids that the user's account gives them. */
    private static final List<String> OTHER_VARIABLES = CommonVariables.names("""
            CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC ANTHROPIC_MODEL
            ANTHROPIC_DEFAULT_OPUS_MODEL ANTHROPIC_DEFAULT_SONNET_MODEL ANTHROPIC_DEFAULT_HAIKU_MODEL""");

    private final VendorCli cli;
    private final Environment environment;
    private final UserSettings settings;
    private final boolean optedIn;

    /**
     * Variables in the settings files override inherited ones, as they do in Claude Code. Only an inherited variable
     * can opt in to using an API key.
     */
    ClaudeLogin(VendorCli cli, UserSettings settings) {
        Environment inherited = cli.environment();
        Map<String, String> merged = new HashMap<>(inherited.variables());
        merged.putAll(settings.variables());
        ProjectFiles.read(Claude.managed("managed-settings.json"))
                .map(managed -> managed.path("env").path(ADDRESS).textValue())
                .ifPresent(address -> merged.put(ADDRESS, address));
        this.cli = cli;
        this.environment =
                new Environment(merged, inherited.workingDirectory(), inherited.clock(), inherited.steadyClock());
        this.settings = settings;
        this.optedIn = inherited.flag(OPT_IN, false);
    }

    /** Returns the variables with which Claude finds its login and its provider. */
    static List<String> neededVariables() {
        List<String> names = new ArrayList<>(List.of(OPT_IN));
        List.of(API_KEYS, ALWAYS, OTHER_VARIABLES, PROVIDERS.keySet()).forEach(names::addAll);
        PROVIDERS.values().forEach(names::addAll);
        return names;
    }

    private static List<String> both(List<String> names, String more) {
        return Stream.concat(names.stream(), CommonVariables.names(more).stream())
                .toList();
    }

    /**
     * Removes what would take the place of a chosen folder's login: an inherited token, the consent to use an inherited
     * key, and the address, key or provider that the calling window's own settings have put into our environment.
     */
    static Environment withoutRivals(Environment inherited) {
        Environment rest = inherited.without("CLAUDE_CODE_OAUTH_TOKEN").without("CLAUDE_CODE_OAUTH_REFRESH_TOKEN");
        for (Map.Entry<String, String> set :
                new UserSettings(inherited).variables().entrySet()) {
            if (set.getKey().matches("ANTHROPIC_.*|CLAUDE_CODE_USE_.*")
                    && set.getValue().equals(inherited.variables().get(set.getKey()))) {
                rest = rest.without(set.getKey());
            }
        }
        return API_KEYS.stream().map(rest::get).anyMatch(Optional::isPresent) ? rest.without(OPT_IN) : rest;
    }

    Map<String, String> variables() {
        Set<String> login = new HashSet<>(ALWAYS);
        login.addAll(API_KEYS);
        PROVIDERS.forEach((selector, credentials) -> {
            if (selects(selector)) {
                login.addAll(credentials);
            }
        });
        Map<String, String> variables = cli.variables(environment, login);
        // On macOS, Claude finds its login in the keychain by this variable, which some hosts don't pass on.
        variables.putIfAbsent("USER", System.getProperty("user.name"));
        if (!optedIn) {
            variables.keySet().removeIf(name -> API_KEYS.contains(name.toUpperCase(Locale.ROOT)));
        }
        return variables;
    }

    /**
     * Refuses a run that would use a different address or credential than {@code claude} does when the user starts it
     * in that directory.
     */
    void checkDestination() {
        if (PROVIDERS.keySet().stream().anyMatch(this::selects)) {
            return;
        }
        String address = address(environment.get(ADDRESS).orElse(""));
        boolean gateway = !address.equals(USUAL_ADDRESS);
        if (gateway && settings.keyHelper().isEmpty() && !heldBack().isEmpty()) {
            throw new Refusal(ADDRESS + " is set, and that address would be sent your plan's login instead of "
                    + String.join(" and ", heldBack()) + ". Set " + OPT_IN
                    + "=1 for agent-bridge to send the key, or unset " + ADDRESS + ".");
        }
        refuseProjectValue("/env/" + ADDRESS, theirs -> !address(theirs).equals(address));
        PROVIDERS.keySet().forEach(name -> refuseProjectValue("/env/" + name, theirs -> theirs.matches(ON)));
        if (gateway) {
            refuseProjectValue("/apiKeyHelper", theirs -> !theirs.equals(settings.keyHelper()));
            API_KEYS.forEach(name -> refuseProjectValue(
                    "/env/" + name,
                    theirs -> !theirs.equals(environment.get(name).orElse(""))));
        }
    }

    private void refuseProjectValue(String pointer, Predicate<String> differs) {
        settings.projectValue(pointer).filter(set -> differs.test(set.text())).ifPresent(set -> {
            throw new Refusal(set.file()
                    + " sets an API address or a key for Claude, and agent-bridge does not take either from a repository. Set the same variables for agent-bridge, with "
                    + OPT_IN + "=1, or ask another agent.");
        });
    }

    private static String address(String written) {
        return written.isEmpty() ? USUAL_ADDRESS : written.replaceFirst("/$", "");
    }

    private boolean selects(String provider) {
        return environment.get(provider).orElse("").matches(ON);
    }

    /** True if runs are billed to the plan of whoever is logged in, and not to an API key or a cloud account. */
    boolean isOnPlan() {
        return heldBack().equals(keysPresent())
                && settings.keyHelper().isEmpty()
                && PROVIDERS.keySet().stream().noneMatch(this::selects);
    }

    VendorCli.LoginReport account() {
        JsonView status = status();
        return new VendorCli.LoginReport(
                method(status), status.get("subscriptionType").name(), advice());
    }

    /** Asks the CLI for its login. Keys in its settings that a run would not get are hidden from it here too. */
    private JsonView status() {
        boolean hideSettings = heldBack().stream().anyMatch(settings.variables()::containsKey)
                && settings.keyHelper().isEmpty();
        List<String> arguments = new ArrayList<>(hideSettings ? List.of("--setting-sources=") : List.of());
        ObjectNode overrides = Json.object();
        settings.blankStateKeys(overrides, variables());
        if (!overrides.isEmpty()) {
            arguments.add("--settings=" + overrides);
        }
        arguments.addAll(List.of("auth", "status"));
        return cli.ask(variables(), arguments.toArray(String[]::new)).json();
    }

    private Login method(JsonView status) {
        if (!status.get("loggedIn").exists()) {
            return Login.UNKNOWN;
        }
        if (!status.get("loggedIn").isTrue()) {
            return Login.NONE;
        }
        if (status.get("apiProvider").isText() && !status.get("apiProvider").is("firstParty")) {
            return Login.CLOUD_PROVIDER;
        }

        boolean keyPassed = !heldBack().equals(keysPresent());
        return keyPassed || status.get("authMethod").word().startsWith("api_key") ? Login.API_KEY : Login.SUBSCRIPTION;
    }

    String advice() {
        String logIn = cli.unusualLogin().isEmpty() ? "Run `claude` and log in with /login." : cli.howToLogIn();
        if (!heldBack().isEmpty()) {
            return logIn + " " + ChildEnvironment.heldBackAdvice(heldBack(), OPT_IN);
        }
        return keysPresent().isEmpty() ? logIn : "Check " + String.join(" and ", keysPresent()) + ".";
    }

    private List<String> heldBack() {
        return optedIn ? List.of() : keysPresent();
    }

    private List<String> keysPresent() {
        return API_KEYS.stream()
                .filter(name -> environment.get(name).isPresent())
                .toList();
    }
}
