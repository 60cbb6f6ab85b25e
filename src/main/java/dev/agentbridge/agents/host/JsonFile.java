package dev.agentbridge.agents.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.JsonText;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.io.function.IOFunction;

/** Another program's JSON file. An edit replaces only the bytes that change, so text in any encoding stays as it is. */
public final class JsonFile {
    private final Path path;
    private final byte[] bytes;
    private final int markBytes;

    /**
     * The charset in which we read the bytes. It is Latin-1, which has one char for each byte, unless a byte order mark
     * says that the characters are wider.
     */
    private final Charset view;

    private JsonFile(Path path, byte[] bytes) {
        Unicode.Encoding encoding = Unicode.encodingOf(bytes);
        this.path = path;
        this.bytes = bytes;
        this.markBytes = encoding.markBytes();
        this.view = encoding.charset().equals(UTF_8) ? ISO_8859_1 : encoding.charset();
    }

    /** A missing file reads as an empty one. */
    public static JsonFile read(Path path) throws IOException {
        return new JsonFile(path, UserFiles.read(path).orElseGet(() -> new byte[0]));
    }

    public byte[] bytes() {
        return bytes;
    }

    /** True if the text contains the word. This works even if the file can't be parsed. */
    boolean mentions(String word) {
        return text().contains(word);
    }

    public JsonNode get(String... names) throws IOException {
        return use(text -> text.get(names));
    }

    public JsonFile edit(IOFunction<JsonText, JsonText> change) throws IOException {
        if (!Arrays.equals(encode(text()), bytes)) {
            throw new Refusal(path + " is not the " + view + " that its byte order mark names. Save it as UTF-8.");
        }
        return new JsonFile(path, encode(use(change).text()));
    }

    private <T> T use(IOFunction<JsonText, T> action) throws IOException {
        try {
            return action.apply(JsonText.parse(text(), view.equals(ISO_8859_1)));
        } catch (Refusal e) {
            throw new Refusal(path + ", " + e.getMessage());
        }
    }

    private String text() {
        return new String(bytes, markBytes, bytes.length - markBytes, view);
    }

    private byte[] encode(String text) {
        byte[] body = text.getBytes(view);
        return ByteBuffer.allocate(markBytes + body.length)
                .put(bytes, 0, markBytes)
                .put(body)
                .array();
    }
}
