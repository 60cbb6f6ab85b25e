package dev.agentbridge.workspace.tree;

import dev.agentbridge.disk.PrivateFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The state of a workspace, or of a part of it. The bytes of its files are in an {@link ObjectStore}. */
public record Snapshot(Map<BytePath, Entry> entries) {
    public static final Snapshot EMPTY = new Snapshot(Map.of());

    /** This format differs from the first only in marking a withheld file with a capital letter. */
    private static final String FORMAT = "agent-bridge snapshot 2";

    private static final String FIRST_FORMAT = "agent-bridge snapshot 1";

    /**
     * Reads a stored snapshot and verifies its checksum. That matters because undo would delete the files whose entries
     * were lost.
     */
    public static Snapshot read(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int length = bytes.length - Integer.BYTES;
        if (length < 0 || ByteBuffer.wrap(bytes).getInt(length) != checksum(bytes, length)) {
            throw new IOException(file + " is damaged");
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        if (!Set.of(FORMAT, FIRST_FORMAT).contains(in.readUTF())) {
            throw new IOException(file + " was written by a later release");
        }
        Map<BytePath, Entry> entries = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            BytePath name = new BytePath(in.readUTF());
            char letter = in.readChar();
            Entry.Kind kind = kind(Character.toLowerCase(letter), file);
            entries.put(name, new Entry(kind, in.readInt(), in.readUTF(), in.readLong(), letter != kind.letter));
        }
        return new Snapshot(entries);
    }

    public static Snapshot readIfPresent(Path file) throws IOException {
        return Files.exists(file) ? read(file) : EMPTY;
    }

    public void write(Path file) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(64 + entries.size() * 100);
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeUTF(FORMAT);
        out.writeInt(entries.size());
        for (Map.Entry<BytePath, Entry> named : entries.entrySet()) {
            Entry entry = named.getValue();
            out.writeUTF(named.getKey().bytes());
            out.writeChar(entry.withheld() ? Character.toUpperCase(entry.kind().letter) : entry.kind().letter);
            out.writeInt(entry.mode());
            out.writeUTF(entry.id());
            out.writeLong(entry.stamp());
        }
        int length = out.size();
        // These four bytes make room for the checksum.
        out.writeInt(0);
        byte[] content = bytes.toByteArray();
        ByteBuffer.wrap(content).putInt(length, checksum(content, length));
        PrivateFiles.replace(file, content);
    }

    public @Nullable Entry get(BytePath name) {
        return entries.get(name);
    }

    /** Returns the file or link at this path, or null if there is anything else or nothing. */
    public @Nullable Entry content(BytePath name) {
        Entry entry = entries.get(name);
        return entry != null && entry.hasContent() ? entry : null;
    }

    public boolean isDirectory(BytePath name) {
        Entry entry = entries.get(name);
        return entry != null && entry.kind() == Entry.Kind.DIRECTORY;
    }

    /** True if the snapshot can't say what is at this path, because it skipped the path or a directory above it. */
    public boolean isBlindTo(BytePath name) {
        return skips(name) || name.ancestors().stream().anyMatch(this::skips);
    }

    public boolean skips(BytePath name) {
        Entry entry = entries.get(name);
        return entry != null && entry.isSkipped();
    }

    public Snapshot only(Collection<BytePath> names) {
        Map<BytePath, Entry> kept = new HashMap<>();
        for (BytePath name : names) {
            Entry entry = entries.get(name);
            if (entry != null) {
                kept.put(name, entry);
            }
        }
        return new Snapshot(kept);
    }

    public Snapshot without(Collection<BytePath> names) {
        if (names.isEmpty()) {
            return this;
        }
        Map<BytePath, Entry> kept = new HashMap<>(entries);
        names.forEach(kept::remove);
        return new Snapshot(kept);
    }

    public SortedSet<BytePath> names(Predicate<Entry> chosen) {
        SortedSet<BytePath> names = new TreeSet<>();
        entries.forEach((name, entry) -> {
            if (chosen.test(entry)) {
                names.add(name);
            }
        });
        return names;
    }

    /** The root, and each folder that has a {@code .git}. */
    public Set<BytePath> repositoryTops() {
        Set<BytePath> tops = new HashSet<>(Set.of(BytePath.ROOT));
        names(entry -> entry.isSkipped() || entry.withheld()).stream()
                .filter(BytePath::isGit)
                .forEach(name -> tops.add(name.parent()));
        return tops;
    }

    /** Combines two snapshots. Where both have a path, this one's entry wins. */
    public Snapshot over(Snapshot other) {
        Map<BytePath, Entry> both = new HashMap<>(other.entries);
        both.putAll(entries);
        return new Snapshot(both);
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    private static Entry.Kind kind(char letter, Path file) throws IOException {
        for (Entry.Kind kind : Entry.Kind.values()) {
            if (kind.letter == letter) {
                return kind;
            }
        }
        throw new IOException(file + " is damaged");
    }
}
