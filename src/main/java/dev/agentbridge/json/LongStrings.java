package dev.agentbridge.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/** Makes a JSON text smaller by cutting the middle out of its long strings. Its structure stays as it was. */
public final class LongStrings {
    /** This much of each end of a text is kept, since a question often follows a pasted log. */
    private static final int TEXT_END_BYTES = 256 * 1024;

    /** This much of each end of encoded data is kept. It is little, because one message may hold many images. */
    private static final int DATA_END_BYTES = 4 * 1024;

    /** Encoded data may begin with a label of this length, such as {@code data:image/png;base64,}. */
    private static final int LONGEST_LABEL = 100;

    /** A cut moves on by at most this much to reach the end of a word. */
    private static final int LONGEST_WORD = 2 * 1024;

    private static final byte[] GAP = " [...] ".getBytes(US_ASCII);

    private LongStrings() {}

    /**
     * Shortens the first {@code length} bytes in place, and returns how many are left. They may stop anywhere, even
     * inside a string, so the caller can add more of the text and call this again.
     */
    public static int shorten(byte[] bytes, int length) {
        JsonScanner scanner = new JsonScanner(bytes);
        int written = 0;
        int copiedUpTo = 0;
        for (int quote = scanner.find('"', 0, length); quote < length; ) {
            int closed = scanner.skipValue(quote, length);
            int end = closed < 0 ? length : closed;
            int kept = isBase64(bytes, quote + LONGEST_LABEL, end - 1) ? DATA_END_BYTES : TEXT_END_BYTES;
            if (end - quote > 3 * kept) {
                int cutFrom = scanner.boundary(quote + 1, endOfWord(bytes, quote + kept), end);
                int cutTo = scanner.boundary(quote + 1, endOfWord(bytes, end - kept), end);
                System.arraycopy(bytes, copiedUpTo, bytes, written, cutFrom - copiedUpTo);
                written += cutFrom - copiedUpTo;
                System.arraycopy(GAP, 0, bytes, written, GAP.length);
                written += GAP.length;
                copiedUpTo = cutTo;
            }
            quote = scanner.find('"', end, length);
        }
        System.arraycopy(bytes, copiedUpTo, bytes, written, length - copiedUpTo);
        return written + length - copiedUpTo;
    }

    /** Secrets are hidden only later, and half a key would not be recognised. So a word is kept or dropped whole. */
    private static int endOfWord(byte[] bytes, int from) {
        int at = from;
        while (at < from + LONGEST_WORD && bytes[at] > ' ' && "\\,;&|".indexOf(bytes[at]) < 0) {
            at++;
        }
        return at;
    }

    /** True if these bytes are all base64, apart from the gap that an earlier cut has left. */
    private static boolean isBase64(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to) {
            if (Character.isLetterOrDigit(bytes[at]) || "+/=".indexOf(bytes[at]) >= 0) {
                at++;
            } else if (Arrays.equals(bytes, at, Math.min(to, at + GAP.length), GAP, 0, GAP.length)) {
                at += GAP.length;
            } else {
                return false;
            }
        }
        return true;
    }
}
