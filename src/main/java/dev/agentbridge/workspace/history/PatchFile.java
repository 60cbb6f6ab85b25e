package dev.agentbridge.workspace.history;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.model.DiffPage;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.secret.Redaction;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** Reads a stored patch a page at a time, since it may be larger than the heap. Offsets count bytes. */
public final class PatchFile {
    private static final int MAX_CHARACTER_BYTES = 4;
    private static final String HEADER = "\ndiff --git ";

    /** Longer than any header line, which holds two paths. */
    private static final int BLOCK_BYTES = 64 * 1024;

    private PatchFile() {}

    /**
     * Reads one page. It ends with a whole line where it can, and never splits a UTF-8 character. An offset past the
     * end gives an empty last page.
     */
    public static DiffPage page(Path file, Path root, long offset, int maxBytes, Redaction redaction)
            throws IOException {
        try (RandomAccessFile patch = new RandomAccessFile(file.toFile(), "r")) {
            long total = patch.length();
            long start = boundary(patch, Math.max(0, Math.min(offset, total)));
            long end = boundary(patch, Math.min(start + Math.max(maxBytes, MAX_CHARACTER_BYTES), total));
            byte[] bytes = read(patch, start, end);
            int length = end < total ? wholeLines(bytes) : bytes.length;
            long next = start + length;
            String text = redaction.hide(
                    new String(read(patch, Math.max(0, start - Redaction.LONGEST_KEY), start), UTF_8),
                    new String(bytes, 0, length, UTF_8),
                    new String(read(patch, next, Math.min(total, next + Redaction.LONGEST_KEY)), UTF_8));
            return new DiffPage(
                    new Gathered.Diff(root, text, openHeader(patch, start)),
                    start,
                    next < total ? Long.valueOf(next) : null,
                    total);
        }
    }

    /**
     * Returns the {@code diff --git} line of the file whose section contains this position, or an empty string if a
     * section starts exactly there.
     */
    private static String openHeader(RandomAccessFile patch, long position) throws IOException {
        long header = 0;
        for (long end = position; end > 0 && header == 0; end -= BLOCK_BYTES) {
            long from = Math.max(0, end - BLOCK_BYTES);
            String block = new String(read(patch, from, Math.min(patch.length(), end + HEADER.length())), ISO_8859_1);
            int lineEnd = block.lastIndexOf(HEADER, (int) (end - from) - 1);
            header = lineEnd < 0 ? 0 : from + lineEnd + 1;
        }
        String rest = new String(read(patch, header, Math.min(patch.length(), header + BLOCK_BYTES)), UTF_8);
        return header == position ? "" : rest.split("\n", 2)[0];
    }

    private static byte[] read(RandomAccessFile patch, long from, long to) throws IOException {
        byte[] bytes = new byte[(int) (to - from)];
        patch.seek(from);
        patch.readFully(bytes);
        return bytes;
    }

    /** Returns the length up to the end of the last whole line, or the full length if there is no line break. */
    private static int wholeLines(byte[] bytes) {
        int length = bytes.length;
        while (length > 0 && bytes[length - 1] != '\n') {
            length--;
        }
        return length == 0 ? bytes.length : length;
    }

    /** Returns the start of the character at this position, or the position itself if the text there isn't UTF-8. */
    private static long boundary(RandomAccessFile patch, long position) throws IOException {
        for (long at = position; at >= 0 && position - at < MAX_CHARACTER_BYTES; at--) {
            patch.seek(at);
            int found = patch.read();
            if ((found & 0xC0) != 0x80) {
                int length = Integer.numberOfLeadingZeros(~found << 24);
                return position - at < length ? at : position;
            }
        }
        return position;
    }
}
