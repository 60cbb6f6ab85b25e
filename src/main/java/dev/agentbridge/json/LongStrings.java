package dev.agentbridge.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** Makes a JSON text smaller by cutting the middle out of its long strings. Its structure stays as it was. */
public final class LongStrings {
    /** This much of each end of a text is kept, since a question often follows a pasted log. */
    private static final int TEXT_END_BYTES = 256 * 1024;

    /** This much of each end of encoded data is kept. It is little, because one message may hold many images. */
    private static final int DATA_END_BYTES = 4 * 1024;

    private static final byte[] GAP = "[...]".getBytes(US_ASCII);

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
            int kept = isEncodedData(bytes, quote, end) ? DATA_END_BYTES : TEXT_END_BYTES;
            if (end - quote > 3 * kept) {
                int cutFrom = scanner.boundary(quote + 1, quote + kept, end);
                int cutTo = scanner.boundary(quote + 1, end - kept, end);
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

    /** True for ASCII without a space or an escape, such as an image in base64. */
    private static boolean isEncodedData(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            if (bytes[at] <= ' ' || bytes[at] == '\\') {
                return false;
            }
        }
        return true;
    }
}
