package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.secret.SecretValues;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides which variables the programs that we start inherit. They get the user's environment, without its secrets and
 * without the variables that describe the host's session.
 */
public final class ChildEnvironment {
    private static final String PASS_ENV = "AGENT_BRIDGE_PASS_ENV";
    public static final String HOW_TO_PASS = "If it needs one, list its name in " + PASS_ENV + ".";

    /** What the note on withheld variables calls a check. */
    public static final String CHECK = "the verify command";

    private static final String WITHHELD_FROM = "These variables hold secrets, so they were withheld from ";
    private static final String HELD_BACK = " was held back, because it bills the API instead of your plan; set ";
    private static final Pattern SEPARATORS = Pattern.compile("[,;\\s]+");

    /**
     * Proxy variables are passed on even if they hold a password, because the network can't be reached without them.
     */
    private static final Pattern PROXY = Pattern.compile("(?i)(?:https?|all)_proxy");

    private static final Pattern GIT_SETTING = Pattern.compile("GIT_CONFIG_(?:KEY|VALUE)_(\\d+)");
    private static final String NO_GIT_SETTING = "agent-bridge.withheld";

    private final Vendors vendors;

    public ChildEnvironment(Vendors vendors) {
        this.vendors = vendors;
    }

    Vendors vendors() {
        return vendors;
    }

    /**
     * Returns the variables for a program, in a map that the caller may change. {@code loginVariables} names the
     * secrets that the program needs, and so gets.
     */
    public Map<String, String> of(Environment environment, Set<String> loginVariables) {
        Map<String, String> variables = without(secrets(environment), environment, loginVariables);
        loginVariables.stream().filter(name -> environment.get(name).isEmpty()).forEach(variables::remove);
        variables.keySet().removeIf(this::belongsToSession);
        // A host that is told to pass a variable on may give it as empty when it isn't set.
        if (variables.containsValue("")) {
            vendors.neededVariables().forEach(name -> variables.remove(name, ""));
        }
        return variables;
    }

    /** Returns the variables that may be written to disk, which leaves out even the secrets that programs are given. */
    public Map<String, String> withoutSecrets(Environment environment) {
        List<String> secrets = environment.variables().entrySet().stream()
                .filter(variable ->
                        SecretNames.looksSecret(variable.getKey()) || SecretValues.holdsSecret(variable.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        return without(secrets, environment, Set.of());
    }

    private static Map<String, String> without(
            List<String> secrets, Environment environment, Set<String> loginVariables) {
        Map<String, String> variables = new HashMap<>(environment.variables());
        for (String name : secrets) {
            Matcher gitSetting = GIT_SETTING.matcher(name);
            if (gitSetting.matches()) {
                // Git refuses to run if one of its numbered settings is missing, so a harmless one takes the place.
                variables.put("GIT_CONFIG_KEY_" + gitSetting.group(1), NO_GIT_SETTING);
                variables.put("GIT_CONFIG_VALUE_" + gitSetting.group(1), "true");
            } else if (!loginVariables.contains(name)) {
                variables.remove(name);
            }
        }
        return variables;
    }

    /**
     * Returns a sentence that names the withheld variables, for the receipt of a failure. The user could not otherwise
     * see that a missing variable may be the cause.
     *
     * @param program what ran without them, such as "the verify command"
     * @param needsNoMention picks the secrets that the program did get, or that its error already explains
     */
    public Optional<String> withheldNote(Environment environment, String program, Predicate<String> needsNoMention) {
        List<String> names = secrets(environment).stream()
                .filter(name -> environment.get(name).isPresent() && !belongsToSession(name))
                .filter(needsNoMention.negate())
                .sorted()
                .toList();
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(WITHHELD_FROM + program + ": " + String.join(", ", names) + ". " + HOW_TO_PASS);
    }

    /** Returns the variables that this note says were withheld from a check. It is empty for any other note. */
    public static List<String> withheldFromCheck(String note) {
        String opening = WITHHELD_FROM + CHECK + ": ";
        return note.startsWith(opening)
                ? List.of(SEPARATORS.split(note.substring(opening.length()).replace(". " + HOW_TO_PASS, ""), -1))
                : List.of();
    }

    /** Returns the advice for an agent that isn't logged in, and was not given the API keys that the user has set. */
    public static String heldBackAdvice(List<String> keys, String optIn) {
        return String.join(" and ", keys) + HELD_BACK + optIn + "=1 to use it.";
    }

    /** Returns whether an error has the advice of {@link #heldBackAdvice} for this variable. */
    static boolean explainsHeldBack(String error, String name) {
        return error.contains(HELD_BACK) && error.contains(name);
    }

    /** Returns, sorted, the names that the user has not listed in {@code AGENT_BRIDGE_PASS_ENV}. */
    public static List<String> notPassed(Environment environment, Collection<String> names) {
        List<String> passed = passed(environment);
        return names.stream().filter(name -> !passed.contains(name)).sorted().toList();
    }

    /** Returns the names that the user has listed in {@code AGENT_BRIDGE_PASS_ENV}. */
    public static List<String> passed(Environment environment) {
        return List.of(SEPARATORS.split(environment.get(PASS_ENV).orElse(""), -1));
    }

    private static List<String> secrets(Environment environment) {
        return notPassed(
                environment,
                environment.variables().entrySet().stream()
                        .filter(variable -> isSecret(variable.getKey(), variable.getValue()))
                        .map(Map.Entry::getKey)
                        .toList());
    }

    private static boolean isSecret(String name, String value) {
        return SecretNames.looksSecret(name)
                || (SecretValues.holdsSecret(value) && !PROXY.matcher(name).matches());
    }

    private boolean belongsToSession(String name) {
        return vendors.all().stream()
                .anyMatch(vendor -> vendor.descriptor().sessionVariables().contains(name));
    }
}
