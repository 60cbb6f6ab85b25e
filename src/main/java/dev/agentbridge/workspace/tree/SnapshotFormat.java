package dev.agentbridge.workspace.tree;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;

/**
 * The bytes of a stored {@link Snapshot}. They are those that a {@code DataOutputStream} would write, but its streams
 * take a lock for every byte, which is slow for the thousands of entries that each write reads and stores.
 */
final class SnapshotFormat {
    /** This format differs from the first only in marking a withheld file with a capital letter. */
    private static final String FORMAT = "agent-bridge snapshot 2";

    private static final String FIRST_FORMAT = "agent-bridge snapshot 1";

    /** An entry has a letter, a mode, a stamp, and the lengths of its name and its id. */
    private static final int FIXED_ENTRY_BYTES = Character.BYTES + Integer.BYTES + Long.BYTES + 2 * Short.BYTES;

    private static final int LONGEST_TEXT = 0xFFFF;
    private static final Entry.Kind[] KINDS = Entry.Kind.values();

    private SnapshotFormat() {}

    /** {@code file} is where the bytes came from, and is named in errors. */
    static Snapshot decode(byte[] bytes, Path file) throws IOException {
        int length = bytes.length - Integer.BYTES;
        if (length < 0 || ByteBuffer.wrap(bytes).getInt(length) != checksum(bytes, length)) {
            throw new IOException(file + " is damaged");
        }
        ByteBuffer in = ByteBuffer.wrap(bytes, 0, length);
        try {
            if (!Set.of(FORMAT, FIRST_FORMAT).contains(readText(in))) {
                throw new IOException(file + " was written by a later release");
            }
            int count = in.getInt();
            Map<BytePath, Entry> entries = new HashMap<>(2 * count);
            for (int left = count; left > 0; left--) {
                BytePath name = new BytePath(readText(in));
                char letter = in.getChar();
                Entry.Kind kind = kind(Character.toLowerCase(letter), file);
                entries.put(name, new Entry(kind, in.getInt(), readText(in), in.getLong(), letter != kind.letter));
            }
            return new Snapshot(entries);
        } catch (BufferUnderflowException | IllegalArgumentException e) {
            throw new IOException(file + " is damaged", e);
        }
    }

    static byte[] encode(Snapshot snapshot) throws IOException {
        int most = Short.BYTES + FORMAT.length() + 2 * Integer.BYTES;
        for (Map.Entry<BytePath, Entry> named : snapshot.entries().entrySet()) {
            // A name's byte may take two, and an id is ASCII.
            most += FIXED_ENTRY_BYTES
                    + 2 * named.getKey().bytes().length()
                    + named.getValue().id().length();
        }
        ByteBuffer out = ByteBuffer.allocate(most);
        writeText(out, FORMAT);
        out.putInt(snapshot.entries().size());
        for (Map.Entry<BytePath, Entry> named : snapshot.entries().entrySet()) {
            Entry entry = named.getValue();
            writeText(out, named.getKey().bytes());
            out.putChar(entry.withheld() ? Character.toUpperCase(entry.kind().letter) : entry.kind().letter);
            out.putInt(entry.mode());
            writeText(out, entry.id());
            out.putLong(entry.stamp());
        }
        out.putInt(checksum(out.array(), out.position()));
        return Arrays.copyOf(out.array(), out.position());
    }

    @SuppressWarnings("ByteBufferBackingArray")
    private static String readText(ByteBuffer in) throws IOException {
        int length = in.getChar();
        int start = in.position();
        in.position(start + length);
        byte[] bytes = in.array();
        for (int i = start; i < start + length; i++) {
            if (bytes[i] < 0) {
                return new DataInputStream(new ByteArrayInputStream(bytes, start - Short.BYTES, length + Short.BYTES))
                        .readUTF();
            }
        }
        return new String(bytes, start, length, ISO_8859_1);
    }

    /** Writes text whose chars each hold one byte, in Java's modified UTF-8. */
    @SuppressWarnings("ByteBufferBackingArray")
    private static void writeText(ByteBuffer out, String text) throws IOException {
        byte[] bytes = out.array();
        int start = out.position() + Short.BYTES;
        int end = start;
        for (byte next : text.getBytes(ISO_8859_1)) {
            if (next > 0) {
                bytes[end++] = next;
            } else {
                bytes[end++] = (byte) (0xC0 | ((next & 0xFF) >> 6));
                bytes[end++] = (byte) (0x80 | (next & 0x3F));
            }
        }
        if (end - start > LONGEST_TEXT) {
            throw new IOException("a path is too long to store");
        }
        out.putChar((char) (end - start)).position(end);
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    private static Entry.Kind kind(char letter, Path file) throws IOException {
        for (Entry.Kind kind : KINDS) {
            if (kind.letter == letter) {
                return kind;
            }
        }
        throw new IOException(file + " is damaged");
    }
}
