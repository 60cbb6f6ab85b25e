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

    /** No command works without these, so they stay when a project would set them. */
    private static final Set<String> ESSENTIAL = Set.of("PATH", "HOME");

    /** What any shell needs, and our own marks by which a process is found again. None of them is a secret. */
    private static final Pattern ORDINARY = Pattern.compile(
            "(?i)PATH(EXT)?|HOME|SHELL|USER(NAME|PROFILE)?|LOGNAME|TMP(DIR)?|TEMP|LANG|LC_\\w+|COMSPEC|SYSTEMROOT|AGENT_BRIDGE_\\w+");

    private ShellVariables() {}

    /** The user's policy, with {@code hidden} excluded too. The table is empty if there is nothing to say. */
    static ObjectNode policy(CodexSettings settings, Brief brief, Collection<String> hidden) {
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
                // Other users can see a secret in our arguments, and a project's LD_PRELOAD could undo the sandbox.
                // The variable is left unset instead, since the user meant its inherited value not to be seen.
                boolean secret = SecretNames.looksSecret(name) || SecretValues.holdsSecret(value.asText());
                if (!secret && layer.owner() != Owner.PROJECT) {
                    set.put(name, value.asText());
                } else if (!ESSENTIAL.contains(name)) {
                    set.remove(name);
                    excluded.add(name);
                }
            });
        }
        if (!excluded.isEmpty()) {
            excluded.forEach(policy.putArray("exclude")::add);
        }
        brief.located(set)
                .forEach((name, value) -> policy.withObjectProperty("set").put(name, value));
        return policy;
    }

    /** Picks the variables whose inherited values the user's policy keeps from commands. */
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

    /** Codex has two ways to write these, a list and the {@code filters} table, and rejects a mix of them. */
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
