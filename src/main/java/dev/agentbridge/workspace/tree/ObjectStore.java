package dev.agentbridge.workspace.tree;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.PrivateFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.DigestInputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Stores content as git's loose objects, so that git can diff it. We write the objects ourselves, because git gives up
 * on a whole tree at the first file that vanishes or can't be read. Get one from a {@code LockedStore}.
 */
public final class ObjectStore {
    public static final String EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

    private final Path directory;

    public ObjectStore(Path directory) {
        this.directory = directory;
    }

    public String addBlob(byte[] content) throws IOException {
        return add("blob", content);
    }

    /** Stores the next {@code size} bytes, or throws {@link EOFException} if there are fewer. */
    public String addBlob(InputStream content, long size) throws IOException {
        return write("blob", content, size);
    }

    /** Stores the snapshot's files and links as a tree. */
    public String addTree(Snapshot snapshot) throws IOException {
        Deque<Map.Entry<BytePath, Entry>> files = snapshot.entries().entrySet().stream()
                .filter(named -> named.getValue().hasContent())
                .sorted(Map.Entry.comparingByKey())
                .collect(Collectors.toCollection(ArrayDeque::new));
        return addTree("", files);
    }

    /** Writes out a blob's bytes, and throws if they are not the ones that were stored. */
    public void copy(String id, OutputStream out) throws IOException {
        MessageDigest digest = sha1();
        try (InputStream stored = Files.newInputStream(file(id));
                InputStream in = new DigestInputStream(new InflaterInputStream(stored), digest)) {
            int header;
            do {
                header = in.read();
            } while (header > 0);
            in.transferTo(out);
        }
        if (!HexFormat.of().formatHex(digest.digest()).equals(id)) {
            throw new IOException(file(id) + " is damaged");
        }
    }

    /** Copies the snapshot's objects from another store, unless this store has them. */
    public void addAll(Snapshot snapshot, ObjectStore source) throws IOException {
        for (Entry entry : snapshot.entries().values()) {
            if (entry.hasContent() && file(entry.id()).toFile().length() == 0) {
                publish(
                        Files.copy(
                                source.file(entry.id()),
                                directory.resolve("draft"),
                                StandardCopyOption.REPLACE_EXISTING),
                        entry.id());
            }
        }
    }

    /** False for an empty object too, which is what a power cut can leave behind. */
    public boolean has(String id) {
        return id.length() > 2 && new File(directory + "/" + id.substring(0, 2), id.substring(2)).length() > 0;
    }

    public void retainOnly(Set<String> ids) throws IOException {
        for (Path bucket : PrivateFiles.list(directory)) {
            for (Path object : Files.isDirectory(bucket) ? PrivateFiles.list(bucket) : List.of(bucket)) {
                if (!ids.contains("" + bucket.getFileName() + object.getFileName())) {
                    Files.delete(object);
                }
            }
        }
    }

    /**
     * Takes the files below one directory off the queue, and stores them as a tree. The queue is sorted by the bytes of
     * the whole paths, which is also the order that git needs within a tree.
     */
    private String addTree(String prefix, Deque<Map.Entry<BytePath, Entry>> files) throws IOException {
        ByteArrayOutputStream tree = new ByteArrayOutputStream();
        while (!files.isEmpty() && files.getFirst().getKey().bytes().startsWith(prefix)) {
            String rest = files.getFirst().getKey().bytes().substring(prefix.length());
            int slash = rest.indexOf('/');
            if (slash < 0) {
                Entry file = files.removeFirst().getValue();
                appendRow(tree, gitMode(file), rest, file.id());
            } else {
                String child = rest.substring(0, slash);
                appendRow(tree, "40000", child, addTree(prefix + child + "/", files));
            }
        }
        return add("tree", tree.toByteArray());
    }

    private static void appendRow(ByteArrayOutputStream tree, String mode, String name, String id) {
        tree.writeBytes((mode + " " + name + "\0").getBytes(ISO_8859_1));
        tree.writeBytes(HexFormat.of().parseHex(id));
    }

    private static String gitMode(Entry file) {
        if (file.kind() == Entry.Kind.LINK) {
            return "120000";
        }
        return (file.mode() & 0100) == 0 ? "100644" : "100755";
    }

    private String add(String type, byte[] content) throws IOException {
        MessageDigest digest = sha1();
        digest.update(header(type, content.length));
        String id = HexFormat.of().formatHex(digest.digest(content));
        // A power cut can leave an object's file empty, so an empty one is written again.
        return has(id) ? id : write(type, new ByteArrayInputStream(content), content.length);
    }

    private String write(String type, InputStream content, long size) throws IOException {
        Path draft = directory.resolve("draft");
        MessageDigest digest = sha1();
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try (FileChannel file =
                        PrivateFiles.open(draft, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING);
                OutputStream out = new DigestOutputStream(
                        new DeflaterOutputStream(Channels.newOutputStream(file), deflater, 8192), digest)) {
            out.write(header(type, size));
            byte[] buffer = new byte[(int) Math.min(size, 1 << 16)];
            for (long left = size; left > 0; ) {
                int count = content.read(buffer, 0, (int) Math.min(left, buffer.length));
                if (count < 0) {
                    throw new EOFException("a file shrank while it was read");
                }
                out.write(buffer, 0, count);
                left -= count;
            }
        } finally {
            deflater.end();
        }
        return publish(draft, HexFormat.of().formatHex(digest.digest()));
    }

    private String publish(Path draft, String id) throws IOException {
        PrivateFiles.createDirectories(directory.resolve(id.substring(0, 2)));
        BusyFiles.rename(draft, file(id));
        return id;
    }

    private Path file(String id) throws IOException {
        if (id.length() != 40 || !id.chars().allMatch(HexFormat::isHexDigit)) {
            throw new IOException("a snapshot beside " + directory + " is damaged");
        }
        return directory.resolve(id.substring(0, 2)).resolve(id.substring(2));
    }

    private static byte[] header(String type, long size) {
        return (type + " " + size + "\0").getBytes(ISO_8859_1);
    }

    private static MessageDigest sha1() {
        try {
            return MessageDigest.getInstance("SHA-1");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-1", e);
        }
    }
}
