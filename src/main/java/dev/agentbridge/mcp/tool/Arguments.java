package dev.agentbridge.mcp.tool;

import dev.agentbridge.json.Json;
import dev.agentbridge.mcp.tool.Tool.Definition;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A call's arguments, read according to the tool's parameters. An argument counts as left out if it is null or a
 * filler: an empty or zero value that some clients send for every argument that they have no value for.
 */
public final class Arguments {
    private static final int MAX_PROBLEMS = 10;

    /** The arguments that Gemini CLI and Cline add to every tool's schema, for their own use. */
    private static final Set<String> HOSTS_OWN = Set.of("wait_for_previous", "task_progress");

    private final Definition tool;
    private final Set<String> unknown = new LinkedHashSet<>();

    private final Map<String, Object> values = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    /**
     * True if the call has a 0 where 0 is not allowed. That must be a filler, so we take its other zeros for fillers
     * too.
     */
    private boolean fillsInZeros;

    public Arguments(Definition tool, Map<String, Object> sent) {
        this.tool = tool;
        sent.forEach((name, value) -> {
            if (!HOSTS_OWN.contains(name) && !isBlank(value)) {
                unknown.add(name);
            }
        });
        for (Parameter<?> parameter : tool.parameters()) {
            unknown.remove(parameter.name());
            read(parameter, sent.get(parameter.name()));
        }
        if (fillsInZeros) {
            values.values().removeIf(Long.valueOf(0)::equals);
        }
    }

    /**
     * Refuses invalid arguments, and lists every problem at once so that the caller needs only one more try. An unknown
     * argument is a problem if it looks like one of {@code ourNames}. It is also one if the call may write, because the
     * caller may have meant it to restrict the write.
     */
    void check(boolean onlyReads, List<String> ourNames) {
        List<String> faults = new ArrayList<>(problems);
        boolean ignorable = faults.isEmpty()
                && onlyReads
                && unknown.stream().noneMatch(name -> ourNames.stream().anyMatch(ours -> resembles(name, ours)));
        if (!unknown.isEmpty() && !ignorable) {
            faults.add(unknownArguments());
        }
        if (!faults.isEmpty()) {
            throw new Refusal(String.join("\n", faults));
        }
    }

    /**
     * Returns a note that tells the caller which unknown arguments were ignored. Use it after {@link #check} has
     * passed.
     */
    Optional<String> ignored() {
        return unknown.isEmpty() ? Optional.empty() : Optional.of("ignored: " + unknownArguments());
    }

    @SuppressWarnings("unchecked") // Each value was made by the shape of the parameter with that name.
    public <T> Optional<T> find(Parameter<T> parameter) {
        return Optional.ofNullable((T) values.get(parameter.name()));
    }

    /** Returns the value of a required parameter. Use it only after {@link #check} has passed. */
    public <T> T get(Parameter<T> parameter) {
        return find(parameter).orElseThrow();
    }

    /** Returns an id or a name, without any white space that was copied along with it. */
    public @Nullable String word(Parameter<String> parameter) {
        return find(parameter).map(String::strip).orElse(null);
    }

    public int length(Parameter<String> parameter) {
        return find(parameter).map(String::length).orElse(0);
    }

    private void read(Parameter<?> parameter, @Nullable Object sent) {
        Shape<?> shape = parameter.shape();
        boolean required = parameter.use() == Parameter.Use.REQUIRED;
        if (sent == null || isBlank(sent)) {
            if (required) {
                String fault = sent == null ? "` is missing. It must be " + shape.allowed() : "` must not be empty";
                problems.add("`" + parameter.name() + fault + ".");
            }
            return;
        }
        Object value = shape.read(sent);
        if (value != null) {
            values.put(parameter.name(), value);
        } else if (!required && isZero(sent)) {
            fillsInZeros = true;
        } else {
            problems.add("`" + parameter.name() + "` must be " + shape.allowed() + ", not " + shown(sent) + ".");
        }
    }

    /** Some clients and models fill in every argument that they have no value for. */
    private static boolean isBlank(@Nullable Object sent) {
        return sent == null
                || (sent instanceof String text && text.isBlank())
                || (sent instanceof List<?> items && items.stream().allMatch(Arguments::isBlank));
    }

    /** Returns true for 0, which is the filler that clients send for a number. */
    private static boolean isZero(Object sent) {
        return Shape.between(0, 0).read(sent) != null;
    }

    /** Returns true if one name contains the other, or if they differ by at most two letters, ignoring their order. */
    private static boolean resembles(String name, String other) {
        String one = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
        String two = other.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
        int[] surplus = new int[26];
        one.chars().forEach(letter -> surplus[letter - 'a']++);
        two.chars().forEach(letter -> surplus[letter - 'a']--);
        return one.contains(two)
                || two.contains(one)
                || Arrays.stream(surplus).map(Math::abs).sum() <= 2;
    }

    private String unknownArguments() {
        String names = unknown.stream()
                .limit(MAX_PROBLEMS)
                .map(name -> "`" + Excerpts.oneLine(name, 60) + "`")
                .collect(Collectors.joining(", "));
        String allowed = tool.parameters().stream()
                .filter(parameter -> parameter.use() != Parameter.Use.UNLISTED)
                .map(Parameter::name)
                .collect(Collectors.joining(", "));
        return tool.name() + " has no argument " + names + ". It takes " + (allowed.isEmpty() ? "none" : allowed) + ".";
    }

    private static String shown(Object value) {
        return Excerpts.head(Redaction.hideKeys(Json.mapper().valueToTree(value).toString()), 80);
    }
}
