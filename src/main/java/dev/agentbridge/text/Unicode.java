package dev.agentbridge.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** Reads text as UTF-8, or as its byte order mark says. No encoding is ever guessed. */
public final class Unicode {
    private Unicode() {}

    /** A text's charset, and the number of bytes that its byte order mark takes. */
    public record Encoding(Charset charset, int markBytes) {}

    public static Encoding encodingOf(byte[] bytes) {
        try {
            return encodingOf(marked(new ByteArrayInputStream(bytes)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Returns empty if the bytes are not valid in their encoding, or if they hold a NUL character, which text never
     * does.
     */
    public static Optional<String> decode(byte[] bytes) {
        Encoding encoding = encodingOf(bytes);
        try {
            ByteBuffer text = ByteBuffer.wrap(bytes).position(encoding.markBytes());
            return Optional.of(encoding.charset().newDecoder().decode(text).toString())
                    .filter(all -> all.indexOf('\0') < 0);
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    /** Damaged bytes become U+FFFD, so that the rest of the text can still be read. */
    public static String decodeLeniently(byte[] bytes) {
        Encoding encoding = encodingOf(bytes);
        return new String(bytes, encoding.markBytes(), bytes.length - encoding.markBytes(), encoding.charset());
    }

    /** Converts a stream to UTF-8. Damaged bytes become U+FFFD, so that the rest of the file can still be read. */
    public static InputStream asUtf8(InputStream in) throws IOException {
        BOMInputStream text = marked(in);
        return ReaderInputStream.builder()
                .setReader(new InputStreamReader(text, encodingOf(text).charset()))
                .setCharset(UTF_8)
                .get();
    }

    private static Encoding encodingOf(BOMInputStream text) throws IOException {
        ByteOrderMark mark = text.getBOM();
        return mark == null
                ? new Encoding(UTF_8, 0)
                : new Encoding(Charset.forName(mark.getCharsetName()), mark.length());
    }

    private static BOMInputStream marked(InputStream in) throws IOException {
        return BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get();
    }
}
