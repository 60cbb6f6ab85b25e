package dev.agentbridge.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;

/**
 * Reads and writes trees without an {@code ObjectMapper}, because loading one would take a fifth of a command's time.
 */
public final class JsonTrees {
    private static final JsonFactory FACTORY = new JsonFactory();
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final JsonWalker<JsonNode> WALKER = new Nodes();

    private JsonTrees() {}

    /** Reads the first value, or returns a missing node if there is none. */
    public static JsonNode read(InputStream in) throws IOException {
        try (JsonParser json = FACTORY.createParser(in)) {
            return json.nextToken() == null ? NODES.missingNode() : read(json);
        }
    }

    /** Reads the value that starts at the parser's current token. */
    public static JsonNode read(JsonParser json) throws IOException {
        return WALKER.read(json);
    }

    public static byte[] bytes(JsonNode tree) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
            write(tree, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /**
     * Returns the same text as the tree's {@code toString}, but without loading the mapper that {@code toString} uses.
     */
    public static String text(JsonNode tree) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = generator(text)) {
            write(tree, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    public static JsonGenerator generator(Writer out) throws IOException {
        return FACTORY.createGenerator(out);
    }

    public static void write(JsonNode tree, JsonGenerator json) throws IOException {
        try (JsonParser tokens = tree.traverse()) {
            tokens.nextToken();
            json.copyCurrentStructure(tokens);
        }
    }

    private static final class Nodes implements JsonWalker<JsonNode> {
        @Override
        public JsonNode object(Map<String, JsonNode> fields) {
            return new ObjectNode(NODES, fields);
        }

        @Override
        public JsonNode array(List<JsonNode> items) {
            return new ArrayNode(NODES, items);
        }

        @Override
        public JsonNode scalar(JsonParser json) throws IOException {
            return switch (json.currentToken()) {
                case VALUE_STRING -> NODES.textNode(json.getText());
                case VALUE_NUMBER_INT ->
                    switch (json.getNumberType()) {
                        case INT -> NODES.numberNode(json.getIntValue());
                        case LONG -> NODES.numberNode(json.getLongValue());
                        default -> NODES.numberNode(json.getBigIntegerValue());
                    };
                case VALUE_NUMBER_FLOAT -> NODES.numberNode(json.getDoubleValue());
                case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(json.getBooleanValue());
                default -> NODES.nullNode();
            };
        }
    }
}
