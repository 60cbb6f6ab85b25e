package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import java.net.URLDecoder;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A schema rewritten for the CLIs, with draft-07 keywords and an object at the root. Anything that can't be expressed
 * that way is left out. That is safe because this version only guides the model, and the answer is checked against the
 * original.
 */
final class CliSchema {
    private static final String WRAPPER = "result";
    private static final Set<String> PLAIN = Set.of(
            "type",
            "enum",
            "const",
            "title",
            "description",
            "default",
            "examples",
            "format",
            "required",
            "multipleOf",
            "minimum",
            "maximum",
            "minLength",
            "maxLength",
            "minItems",
            "maxItems",
            "uniqueItems",
            "minProperties",
            "maxProperties");

    /** The API refuses these at the root of a tool's input. */
    private static final List<String> NOT_AT_ROOT = List.of("allOf", "anyOf", "oneOf", "$ref", "enum", "const");

    private static final Pattern ESCAPED_PUNCTUATION = Pattern.compile("\\\\([\\p{Punct} ])");
    private static final Pattern NEEDLESS_ESCAPE = Pattern.compile("\\\\[-_ !\"#%&',:;<=>@`~]");
    private static final Pattern FOREIGN_SYNTAX =
            Pattern.compile("\\(\\?[a-zA-Z>]|\\\\[AZzhQ]|[*+?]\\+|\\\\[wds]-[^]]");

    private final ObjectNode original;
    private final ObjectNode definitions = Json.object();
    private final IdentityHashMap<JsonNode, String> names = new IdentityHashMap<>();
    private final boolean wrapped;
    private final ObjectNode root;
    private boolean oldTuples;

    CliSchema(ObjectNode original) {
        this.original = original;
        boolean isObject =
                original.has("type") ? original.get("type").asText().equals("object") : original.has("properties");
        wrapped = !isObject || NOT_AT_ROOT.stream().anyMatch(original::has);
        ObjectNode body = rewriteObject(original);
        root = wrapped ? wrap(body) : body.put("type", "object");
        if (!definitions.isEmpty()) {
            root.set("$defs", definitions);
        }
    }

    JsonNode root() {
        return root;
    }

    JsonNode unwrap(JsonNode output) {
        return wrapped ? output.path(WRAPPER) : output;
    }

    /** True if the original writes a tuple as a list under {@code items}, which draft 2020-12 no longer allows. */
    boolean usesOldTuples() {
        return oldTuples;
    }

    private static ObjectNode wrap(ObjectNode body) {
        ObjectNode wrapper = Json.object().put("type", "object");
        wrapper.putObject("properties").set(WRAPPER, body);
        wrapper.putArray("required").add(WRAPPER);
        return wrapper.put("additionalProperties", false);
    }

    /** Rewrites a schema or a list of schemas. Anything else, such as {@code true}, stays as it is. */
    private JsonNode rewrite(JsonNode schema) {
        if (schema.isArray()) {
            ArrayNode list = Json.array();
            schema.forEach(element -> list.add(rewrite(element)));
            return list;
        }
        return schema.isObject() ? rewriteObject(schema) : schema;
    }

    private ObjectNode rewriteObject(JsonNode schema) {
        ObjectNode result = Json.object();
        for (Map.Entry<String, JsonNode> entry : schema.properties()) {
            String keyword = entry.getKey();
            JsonNode value = entry.getValue();
            switch (keyword) {
                case "$ref", "$dynamicRef", "$recursiveRef" -> result.put("$ref", "#/$defs/" + define(value.asText()));
                case "properties", "patternProperties", "dependencies" -> rewriteEach(value, result, keyword);
                case "dependentRequired", "dependentSchemas" -> rewriteEach(value, result, "dependencies");
                case "allOf", "anyOf", "oneOf", "not", "contains", "propertyNames", "additionalProperties" ->
                    result.set(keyword, rewrite(value));
                case "pattern" -> portable(value.asText()).ifPresent(pattern -> result.put(keyword, pattern));
                // These keywords are left out, but a bad reference inside them must still be refused.
                case "unevaluatedItems", "unevaluatedProperties" -> rewrite(value);
                case "prefixItems" -> result.set("items", rewrite(value));
                case "items" -> {
                    oldTuples |= value.isArray();
                    result.set(schema.has("prefixItems") ? "additionalItems" : "items", rewrite(value));
                }
                default -> {
                    if (PLAIN.contains(keyword)) {
                        result.set(keyword, value);
                    } else if (hasEffect(keyword, schema)) {
                        result.set(keyword, rewrite(value));
                    }
                }
            }
        }
        return result;
    }

    /**
     * Adapts a pattern to JavaScript's Unicode mode, in which the CLI compiles it and which refuses a needless escape
     * such as {@code \\_}. Returns empty if the pattern uses syntax that JavaScript lacks.
     */
    private static Optional<String> portable(String pattern) {
        String plain = ESCAPED_PUNCTUATION
                .matcher(pattern)
                .replaceAll(escape -> String.format(
                        Locale.ROOT, "\\\\x%02x", (int) escape.group(1).charAt(0)));
        boolean needless = NEEDLESS_ESCAPE.matcher(pattern).find();
        return FOREIGN_SYNTAX.matcher(plain).find() ? Optional.empty() : Optional.of(needless ? plain : pattern);
    }

    /** True if the keyword has an effect in this schema. The CLI refuses these keywords where they have none. */
    private static boolean hasEffect(String keyword, JsonNode schema) {
        return switch (keyword) {
            case "if" -> schema.has("then") || schema.has("else");
            case "then", "else" -> schema.has("if");
            case "additionalItems" -> schema.path("items").isArray();
            case "exclusiveMinimum", "exclusiveMaximum" -> schema.get(keyword).isNumber();
            default -> false;
        };
    }

    /** Rewrites each value of an object. Its keys are names that the caller chose, even if they look like keywords. */
    private void rewriteEach(JsonNode byName, ObjectNode result, String keyword) {
        ObjectNode rewritten = result.withObjectProperty(keyword);
        byName.properties().forEach(entry -> rewritten.set(entry.getKey(), rewrite(entry.getValue())));
    }

    /**
     * Copies a reference's target under {@code $defs} and returns its name there. Rewriting moves parts of the schema,
     * so the original pointer might no longer lead to the target.
     */
    private String define(String reference) {
        JsonNode target = resolve(reference);
        String known = names.get(target);
        if (known != null) {
            return known;
        }
        String lastStep = reference.substring(Math.max(reference.lastIndexOf('/'), reference.lastIndexOf('#')) + 1);
        String name = lastStep.isEmpty() ? "root" : lastStep.replaceAll("\\W", "_");
        while (names.containsValue(name)) {
            name += "_";
        }
        names.put(target, name);
        definitions.set(name, rewrite(target));
        return name;
    }

    private JsonNode resolve(String reference) {
        int hash = reference.indexOf('#');
        String document = hash < 0 ? reference : reference.substring(0, hash);
        String fragment = hash < 0 ? "" : reference.substring(hash + 1);
        JsonNode base = document.isEmpty() ? original : holder(original, "$id", document);
        if (base.isMissingNode()) {
            throw new Refusal(
                    "schema refers to \"" + reference + "\". A remote $ref is never fetched; copy it into $defs.");
        }
        JsonNode target = fragment.isEmpty() || fragment.startsWith("/")
                ? base.at(decode(fragment))
                : Stream.of(holder(base, "$anchor", fragment), holder(base, "$dynamicAnchor", fragment))
                        .filter(JsonNode::isObject)
                        .findFirst()
                        .orElseGet(() -> holder(base, "$id", "#" + fragment));
        if (!target.isObject() && !target.isBoolean()) {
            throw new Refusal("schema refers to \"" + reference + "\", which it does not define.");
        }
        return target;
    }

    /** Finds the object, at any depth, in which the keyword has this value. Returns a missing node if there is none. */
    private static JsonNode holder(JsonNode tree, String keyword, String value) {
        if (value.equals(tree.path(keyword).textValue())) {
            return tree;
        }
        for (JsonNode child : tree) {
            JsonNode found = holder(child, keyword, value);
            if (!found.isMissingNode()) {
                return found;
            }
        }
        return MissingNode.getInstance();
    }

    private static String decode(String fragment) {
        try {
            return URLDecoder.decode(fragment.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            return fragment;
        }
    }
}
