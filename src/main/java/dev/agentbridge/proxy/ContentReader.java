package dev.agentbridge.proxy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.ImageType;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Converts content blocks to text, and collects their images. The {@code where} parameters give a block's position in
 * the request, for error messages.
 */
final class ContentReader {
    private static final int MAX_IMAGES = 100;

    /**
     * The start of a note that Claude Code adds for Anthropic's billing. We drop the note because it can differ between
     * a request and its retry.
     */
    private static final String ATTRIBUTION = "x-anthropic-billing-header:";

    private final List<Attachment> images = new ArrayList<>();
    private int earlierImages;
    private boolean strict;

    static String element(String name, String attributes, String content) {
        return "<" + name + attributes + ">\n" + content + "\n</" + name + ">";
    }

    /** Returns the images. If a long conversation has too many, only the newest are returned. */
    List<Attachment> images() {
        return List.copyOf(images.subList(Math.max(0, images.size() - MAX_IMAGES), images.size()));
    }

    /** From here on, an image or document that the agent can't take is an error. */
    void beStrict() {
        strict = true;
        earlierImages = images.size();
    }

    String read(JsonNode content, String where) {
        if (content.isTextual()) {
            return content.asText();
        }
        if (!content.isArray()) {
            throw ApiError.invalid(where + ": a string or a list of content blocks is required.");
        }
        List<String> parts = new ArrayList<>();
        for (int i = 0; i < content.size(); i++) {
            parts.add(block(content.get(i), where + "." + i));
        }
        parts.removeIf(part -> part.isEmpty() || (where.equals("system") && part.startsWith(ATTRIBUTION)));
        return String.join("\n\n", parts);
    }

    private String block(JsonNode block, String where) {
        String type = string(block, "type", where);
        return switch (type) {
            case "text" -> string(block, "text", where);
            case "image" -> orLeftOut(type, () -> image(block.path("source"), where + ".source"));
            case "document" ->
                element(
                        "document",
                        attributes(block, "title"),
                        orLeftOut(type, () -> document(block.path("source"), where + ".source")));
            case "search_result" -> element(type, attributes(block, "source", "title"), nested(block, where));
            case "tool_use", "server_tool_use", "mcp_tool_use" ->
                element(
                        "tool_use",
                        attributes(block, "id", "name"),
                        block.path("input").toString());
            case "tool_result", "mcp_tool_result" ->
                element("tool_result", attributes(block, "tool_use_id", "is_error"), nested(block, where));
            case "thinking", "redacted_thinking" -> "";
            // Newer types, such as tool_reference, are meant for Anthropic's servers. Any plain text in them is kept.
            default -> Objects.requireNonNullElse(Json.text(block, "content"), "");
        };
    }

    /**
     * Returns the content or, unless we are strict, a note that unusable content was left out. Clients send the history
     * again with each turn, so an error about an earlier message would never go away.
     */
    private String orLeftOut(String type, Supplier<String> content) {
        try {
            return content.get();
        } catch (ApiError unfit) {
            if (strict) {
                throw unfit;
            }
            return "[" + type + " left out; say so if it matters. " + unfit.reason() + "]";
        }
    }

    private String nested(JsonNode block, String where) {
        return block.hasNonNull("content") ? read(block.path("content"), where + ".content") : "";
    }

    private String document(JsonNode source, String where) {
        return switch (source.path("type").asText()) {
            case "text" -> string(source, "data", where);
            case "content" -> nested(source, where);
            default ->
                throw ApiError.invalid(where + ": the proxy takes only text documents. Put the file in the"
                        + " workspace and name it in the prompt.");
        };
    }

    private String image(JsonNode source, String where) {
        if (!source.path("type").asText().equals("base64")) {
            throw ApiError.invalid(where + ": the proxy does not download images. Send the image as base64.");
        }
        String mediaType = string(source, "media_type", where);
        String extension = ImageType.ofMediaType(mediaType)
                .filter(ImageType::isTakenByApis)
                .orElseThrow(() -> ApiError.invalid(
                        where + ".media_type: must be image/jpeg, image/png, image/gif or image/webp."))
                .extension();
        String data = string(source, "data", where);
        int bytes = decodedSize(data);
        if (bytes == 0 || bytes > ImageType.MAX_BYTES) {
            throw ApiError.invalid(where + ".data: must be an image of at most 5 MB, in base64 with no line breaks.");
        }
        if (strict && images.size() - earlierImages == MAX_IMAGES) {
            throw ApiError.invalid(where + ": a message can hold at most " + MAX_IMAGES + " images.");
        }
        String name = "image-" + (images.size() + 1) + "." + extension;
        images.add(new Attachment.Image(name, mediaType, data));
        return "[" + name + "]";
    }

    private static int decodedSize(String base64) {
        try {
            return Base64.getDecoder().decode(base64).length;
        } catch (IllegalArgumentException e) {
            return 0;
        }
    }

    private static String attributes(JsonNode block, String... names) {
        return Stream.of(names)
                .filter(block::hasNonNull)
                .map(name -> " " + name + "=" + block.path(name))
                .collect(Collectors.joining());
    }

    private static String string(JsonNode parent, String field, String where) {
        String value = Json.text(parent, field);
        if (value == null) {
            throw ApiError.invalid(where + "." + field + ": a string is required.");
        }
        return value;
    }
}
