package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.codex.CodexSettings.Layer;
import dev.agentbridge.agents.codex.CodexSettings.Owner;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Brief;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.secret.SecretValues;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds a run's {@code shell_environment_policy}, which says what variables the model's commands see. */
final class ShellVariables {
    static final String KEY = "shell_environment_policy";

    /**
     * No command works without these variables, so they are never left unset, even when we refuse the value that a
     * project gives them.
     */
    private static final Set<String> ESSENTIAL = Set.of("PATH", "HOME");

    /**
     * The variables that any shell needs, and our own, by which we find a run's processes later. None of them is a
     * secret.
     */
    private static final Pattern ORDINARY = Pattern.compile(
            "(?i)PATH(EXT)?|HOME|SHELL|USER(NAME|PROFILE)?|LOGNAME|TMP(DIR)?|TEMP|LANG|LC_\\w+|COMSPEC|SYSTEMROOT|AGENT_BRIDGE_\\w+");

    private ShellVariables() {}

    /**
     * Returns the user's policy, with the {@code hidden} variables excluded too, and with {@code ours} set. The table is empty if there is nothing
     * to set or exclude.
     */
    static ObjectNode policy(CodexSettings settings, Brief brief, Collection<String> hidden, Map<String, String> ours) {
        ObjectNode policy = Json.object();
        Set<String> excluded = new TreeSet<>(hidden);
        Map<String, String> set = new TreeMap<>();
        for (Layer layer : settings.layers()) {
            JsonNode own = layer.table().path(KEY);
            Stream.of("inherit", "ignore_default_excludes")
                    .filter(own::has)
                    .forEach(key -> policy.set(key, own.get(key)));
            excluded.addAll(patterns(own, "exclude", "exclude"));
            List<String> included = patterns(own, "include_only", "include");
            if (!included.isEmpty()) {
                included.forEach(policy.putArray("include_only")::add);
            }
            own.path("set").forEachEntry((name, value) -> {
                // We don't set a secret, which other users could see in our arguments, or a project's value, since its
                // LD_PRELOAD could defeat the sandbox. Such a variable is left unset, because the user didn't want
                // commands to see its inherited value.
                boolean secret = SecretNames.looksSecret(name) || SecretValues.holdsSecret(value.asText());
                if (!secret && layer.owner() != Owner.PROJECT) {
                    set.put(name, value.asText());
                } else if (!ESSENTIAL.contains(name)) {
                    set.remove(name);
                    excluded.add(name);
                }
            });
        }
        set.putAll(ours);
        if (!excluded.isEmpty()) {
            excluded.forEach(policy.putArray("exclude")::add);
        }
        brief.located(set)
                .forEach((name, value) -> policy.withObjectProperty("set").put(name, value));
        return policy;
    }

    /** Returns a test for the variables whose inherited values the user's policy hides from commands. */
    static Predicate<String> hiddenBy(CodexSettings settings) {
        List<String> excluded = new ArrayList<>();
        List<String> included = List.of("*");
        for (Layer layer : settings.layers()) {
            JsonNode own = layer.table().path(KEY);
            excluded.addAll(patterns(own, "exclude", "exclude"));
            own.path("set").forEachEntry((name, value) -> excluded.add(name));
            List<String> listed = patterns(own, "include_only", "include");
            included = listed.isEmpty() ? included : listed;
        }
        boolean inherits = settings.value("/" + KEY + "/inherit").asText("all").equals("all");
        Predicate<String> seen = anyOf(included).and(anyOf(excluded).negate()).and(name -> inherits);
        return seen.or(ORDINARY.asMatchPredicate()).negate();
    }

    private static Predicate<String> anyOf(List<String> globs) {
        return Pattern.compile(
                        globs.stream()
                                .map(glob -> Pattern.quote(glob)
                                        .replace("*", "\\E.*\\Q")
                                        .replace("?", "\\E.\\Q"))
                                .collect(Collectors.joining("|")),
                        Pattern.CASE_INSENSITIVE)
                .asMatchPredicate();
    }

    /**
     * Collects the patterns from both forms in which Codex accepts them, a list and the {@code filters} table. Codex
     * rejects a mix of the two.
     */
    private static List<String> patterns(JsonNode policy, String list, String action) {
        return Stream.concat(
                        policy.path(list).valueStream().map(JsonNode::asText),
                        policy.path("filters")
                                .propertyStream()
                                .filter(filter -> filter.getValue().asText().equals(action))
                                .map(Map.Entry::getKey))
                .toList();
    }
}
