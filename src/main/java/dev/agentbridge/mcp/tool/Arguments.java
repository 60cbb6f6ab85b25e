package dev.agentbridge.mcp.tool;

import dev.agentbridge.json.Json;
import dev.agentbridge.mcp.tool.Tool.Definition;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A call's arguments, read against the tool's parameters. Null counts as left out, and so does blank free text. */
public final class Arguments {
    private static final int MAX_PROBLEMS = 10;

    private final Map<String, Object> values = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    public Arguments(Definition tool, Map<String, Object> sent) {
        Set<String> unknown = new LinkedHashSet<>(sent.keySet());
        for (Parameter<?> parameter : tool.parameters()) {
            unknown.remove(parameter.name());
            read(parameter, sent.get(parameter.name()));
        }
        if (!unknown.isEmpty()) {
            problems.add(unknownArguments(tool, unknown));
        }
    }

    /** Refuses with every fault at once, so that one more try is enough. */
    public void check() {
        if (!problems.isEmpty()) {
            throw new Refusal(String.join("\n", problems));
        }
    }

    @SuppressWarnings("unchecked") // Each value was made by the shape of the parameter with that name.
    public <T> Optional<T> find(Parameter<T> parameter) {
        return Optional.ofNullable((T) values.get(parameter.name()));
    }

    /** The value of a required parameter, once the check has passed. */
    public <T> T get(Parameter<T> parameter) {
        return find(parameter).orElseThrow();
    }

    /** An id or a name, without the white space that copying it may have added. */
    public @Nullable String word(Parameter<String> parameter) {
        return find(parameter).map(String::strip).orElse(null);
    }

    public int length(Parameter<String> parameter) {
        return find(parameter).map(String::length).orElse(0);
    }

    private void read(Parameter<?> parameter, @Nullable Object sent) {
        Shape<?> shape = parameter.shape();
        if (sent == null || (sent instanceof String text && text.isBlank() && shape.read(text) != null)) {
            if (parameter.use() == Parameter.Use.REQUIRED) {
                String fault = sent == null ? "` is missing. It must be " + shape.allowed() : "` must not be empty";
                problems.add("`" + parameter.name() + fault + ".");
            }
            return;
        }
        Object value = shape.read(sent);
        if (value == null) {
            problems.add("`" + parameter.name() + "` must be " + shape.allowed() + ", not " + shown(sent) + ".");
        } else {
            values.put(parameter.name(), value);
        }
    }

    private static String unknownArguments(Definition tool, Set<String> unknown) {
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
