package dev.agentbridge.acp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Unicode;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A user's message, converted to the form that the core takes: one text and its attachments. */
final class Prompt {
    private static final int MAX_IMAGES = 20;

    private final Images images;
    private final StringBuilder text = new StringBuilder();
    private final Set<Attachment> attachments = new LinkedHashSet<>();

    /**
     * Reads the blocks, and throws a {@link Refusal} for one that cannot be passed to the agent. Relative image paths
     * are resolved against {@code directory}.
     */
    Prompt(List<JsonNode> blocks, Path directory) {
        images = new Images(directory);
        blocks.forEach(this::add);
        if (attachments.stream().filter(Attachment.Image.class::isInstance).count() > MAX_IMAGES) {
            throw new Refusal("The prompt has more than " + MAX_IMAGES + " images. Send fewer.");
        }
        if (text.toString().isBlank() && attachments.isEmpty()) {
            throw new Refusal("The prompt is empty.");
        }
    }

    String text() {
        String words = text.toString();
        return words.isBlank() ? "See the attached image." : words;
    }

    List<Attachment> attachments() {
        return List.copyOf(attachments);
    }

    private void add(JsonNode block) {
        String type = Params.text(block, "type");
        switch (type) {
            case "text" -> append(images.scan(Params.text(block, "text"), attachments::add));
            case "image" -> image(block);
            case "resource_link" -> link(Params.text(block, "uri"));
            case "resource" -> embedded(block.path("resource"));
            default ->
                throw new Refusal("A prompt can't hold a block of type \"" + Excerpts.oneLine(type, 40)
                        + "\". Send text, images or resources.");
        }
    }

    private void image(JsonNode block) {
        String data = Params.optionalText(block, "data").orElse("");
        String uri = Params.optionalText(block, "uri").orElse("");
        attachments.add(
                data.isEmpty()
                        ? images.linked(uri)
                                .orElseThrow(
                                        () -> new Refusal("An image has no data, and its uri names no local image."))
                        : Images.inline("image", Params.text(block, "mimeType"), data)
                                .from(
                                        uri.isEmpty()
                                                ? null
                                                : images.localPath(uri).orElse(null)));
    }

    /** Attaches a linked image. For any other file the path is enough, because the agent can read it with its tools. */
    private void link(String uri) {
        images.linked(uri).ifPresent(attachments::add);
        append(nameOf(uri));
    }

    private void embedded(JsonNode resource) {
        String uri = Params.text(resource, "uri");
        String name = nameOf(uri);
        Path file = images.localPath(uri).orElse(null);
        append(name);
        if (resource.hasNonNull("text")) {
            attachments.add(new Attachment.Text(name, Params.text(resource, "text"), file));
            return;
        }
        byte[] bytes = Images.decode(name, Params.text(resource, "blob"));
        attachments.add(Images.of(name, Json.text(resource, "mimeType"), bytes)
                .<Attachment>map(image -> image.from(file))
                .orElseGet(() -> asText(name, bytes, file)));
    }

    /**
     * Attaches a resource as text. Text that is not UTF-8 is still sent, as far as it can be decoded, because the
     * resource may have no path from which the agent could read it.
     */
    private static Attachment asText(String name, byte[] bytes, @Nullable Path file) {
        String readable = new String(bytes, UTF_8);
        String instead = readable.contains("\0")
                ? "(" + bytes.length + " bytes of binary data, left out)"
                : "(This text is not UTF-8, so some of its letters are lost.)\n" + readable;
        return new Attachment.Text(name, Unicode.decode(bytes).orElse(instead), file);
    }

    /** Returns a {@code file:} URI as a local path, and keeps the fragment in which editors give the selected lines. */
    private String nameOf(String uri) {
        if (!uri.startsWith("file:")) {
            return uri;
        }
        String fragment = uri.contains("#") ? uri.substring(uri.indexOf('#')) : "";
        return images.localPath(uri).map(path -> path + fragment).orElse(uri);
    }

    /**
     * Appends a block's text, on a new line unless there is white space at the join already. Editors split a sentence
     * into blocks around each mention of a file, and the sentence should stay on one line.
     */
    private void append(String words) {
        if (!text.isEmpty()
                && !words.isEmpty()
                && !Character.isWhitespace(text.charAt(text.length() - 1))
                && !Character.isWhitespace(words.charAt(0))) {
            text.append('\n');
        }
        text.append(words);
    }
}
