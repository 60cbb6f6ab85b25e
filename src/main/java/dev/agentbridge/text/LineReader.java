package dev.agentbridge.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Splits a stream into lines of bounded size, and carries on after one that is too long. */
public final class LineReader {
    private static final int CHUNK = 16 * 1024;

    private final InputStream in;
    private final int maxBytes;
    private byte[] line = new byte[CHUNK];
    private int length;
    private boolean tooLong;

    /** Receives lines in order, on the reading thread. */
    public interface Handler {
        /**
         * Receives one line, without its line ending or a leading byte order mark. The array is reused afterwards.
         * Blank lines are skipped.
         */
        void line(byte[] bytes, int offset, int length) throws IOException;

        /**
         * Is called instead of {@link #line} for a line that is over the size limit. {@code head} is its first
         * kilobyte.
         */
        void tooLong(String head) throws IOException;

        /**
         * Is given the start of a line that is about to pass the size limit, and may make room for the rest by dropping
         * parts of it, in place. It may be called several times for one line.
         *
         * @return the number of bytes that are left
         */
        default int shorten(byte[] bytes, int length) {
            return length;
        }

        /** True once the handler needs no more lines. It may still get those that have been read already. */
        default boolean isDone() {
            return false;
        }
    }

    private LineReader(InputStream in, int maxBytes) {
        this.in = in;
        this.maxBytes = maxBytes;
    }

    /** Reads to the end of the stream, or until the handler is done. A last line needs no newline. */
    public static void read(InputStream in, int maxBytes, Handler handler) throws IOException {
        new LineReader(in, maxBytes).readAll(handler);
    }

    private void readAll(Handler handler) throws IOException {
        byte[] chunk = new byte[CHUNK];
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
            int start = 0;
            for (int i = 0; i < count; i++) {
                if (chunk[i] == '\n') {
                    append(chunk, start, i - start, handler);
                    deliver(handler);
                    start = i + 1;
                }
            }
            if (handler.isDone()) {
                return;
            }
            append(chunk, start, count - start, handler);
        }
        deliver(handler);
    }

    private void append(byte[] chunk, int start, int count, Handler handler) {
        if (!tooLong && count > maxBytes - length) {
            length = handler.shorten(line, length);
            // If only a little room were enough, a huge line would be shortened again for every few bytes.
            tooLong = length > maxBytes / 4 * 3;
        }
        int fitting = Math.min(count, maxBytes - length);
        tooLong |= fitting < count;
        if (length + fitting > line.length) {
            line = Arrays.copyOf(line, (int) Math.min(maxBytes, line.length * 2L));
        }
        System.arraycopy(chunk, start, line, length, fitting);
        length += fitting;
    }

    private void deliver(Handler handler) throws IOException {
        int start = length >= 3 && line[0] == (byte) 0xEF && line[1] == (byte) 0xBB && line[2] == (byte) 0xBF ? 3 : 0;
        int end = length > start && line[length - 1] == '\r' ? length - 1 : length;
        if (tooLong) {
            handler.tooLong(new String(line, start, Math.min(end - start, 1024), UTF_8));
        } else if (!isBlank(start, end)) {
            handler.line(line, start, end - start);
        }
        // A large buffer is kept while large lines follow each other, and is released at the first small one.
        if (length <= CHUNK && line.length > CHUNK * 64) {
            line = new byte[CHUNK];
        }
        length = 0;
        tooLong = false;
    }

    private boolean isBlank(int start, int end) {
        for (int i = start; i < end; i++) {
            if (line[i] != ' ' && line[i] != '\t' && line[i] != '\r') {
                return false;
            }
        }
        return true;
    }
}
