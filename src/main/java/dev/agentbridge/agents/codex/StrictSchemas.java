package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;

/**
 * Tells which schemas Codex can enforce. It sends a schema in the API's strict mode, which rejects most schemas as
 * people write them.
 */
final class StrictSchemas {
    private static final Set<String> KEYWORDS =
            Set.of("type", "enum", "title", "description", "items", "properties", "required", "additionalProperties");

    private StrictSchemas() {}

    /**
     * True only if strict mode is sure to accept the schema. Every object must forbid additional properties, and
     * require all of its own.
     */
    static boolean accept(JsonNode schema) {
        JsonNode properties = schema.path("properties");
        boolean known = schema.propertyStream().allMatch(entry -> KEYWORDS.contains(entry.getKey()));
        return known
                && switch (schema.path("type").asText()) {
                    case "string", "number", "integer", "boolean" -> true;
                    case "array" -> accept(schema.path("items"));
                    case "object" ->
                        !schema.path("additionalProperties").asBoolean(true)
                                && !properties.isEmpty()
                                && schema.path("required").size() == properties.size()
                                && properties.valueStream().allMatch(StrictSchemas::accept);
                    default -> false;
                };
    }
}
