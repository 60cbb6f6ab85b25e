package dev.agentbridge.workspace.tree;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.process.Captured;
import dev.agentbridge.text.Excerpts;
import java.io.File;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A path below a workspace's root, held as the bytes that the file system and git use, one byte in each char. Java's
 * own strings lose names that the locale can't decode. File URIs keep them, so such a name is converted to and from a
 * {@link Path} through a URI.
 */
public record BytePath(String bytes) implements Comparable<BytePath> {
    public static final BytePath ROOT = new BytePath("");
    public static final BytePath GIT = new BytePath(".git");

    private static final int MAX_LISTED = 5;

    /** Splits the output of a git command that was given {@code -z}. */
    public static List<String> fields(byte[] output) {
        return output.length == 0 ? List.of() : List.of(new String(output, ISO_8859_1).split("\0", 0));
    }

    /** The opposite of {@link #fields}, for a git command that reads its input with {@code -z}. */
    public static byte[] joinFields(Stream<String> fields) {
        return fields.map(field -> field + "\0").collect(Collectors.joining()).getBytes(ISO_8859_1);
    }

    /** The bytes of a path exactly as it is spelt, be it relative or absolute. */
    public static BytePath of(Path path) {
        String text = path.toString();
        if (OperatingSystem.WINDOWS) {
            return new BytePath(new String(text.replace(File.separatorChar, '/').getBytes(UTF_8), ISO_8859_1));
        }
        if (isAscii(text)) {
            return new BytePath(text);
        }
        String escaped = Path.of("/").resolve(path).toUri().getRawPath();
        boolean slashAdded = escaped.endsWith("/") && !text.endsWith("/");
        String spelt = escaped.substring(path.isAbsolute() ? 0 : 1, escaped.length() - (slashAdded ? 1 : 0));
        return new BytePath(URLDecoder.decode(spelt.replace("+", "%2B"), ISO_8859_1));
    }

    /** Returns the path relative to the root, or empty if it is outside the root. */
    public static Optional<BytePath> under(Path root, Path path) {
        return path.startsWith(root) ? Optional.of(of(root.relativize(path))) : Optional.empty();
    }

    /** The paths that a git command printed under {@code -z}. */
    public static List<BytePath> listedIn(Captured listing) {
        return fields(listing.stdout()).stream().map(BytePath::new).toList();
    }

    public Path in(Path root) {
        if (isAscii(bytes)) {
            return root.resolve(bytes);
        }
        String base = root.toUri().toString();
        StringBuilder uri = new StringBuilder(base.endsWith("/") ? base : base + "/");
        for (byte b : toBytes()) {
            uri.append(b == '/' ? "/" : "%" + HexFormat.of().toHexDigits(b));
        }
        return Path.of(URI.create(uri.toString()));
    }

    public BytePath child(BytePath relative) {
        return bytes.isEmpty() ? relative : new BytePath(bytes + "/" + relative.bytes);
    }

    public BytePath parent() {
        return new BytePath(bytes.substring(0, Math.max(0, bytes.lastIndexOf('/'))));
    }

    public BytePath last() {
        return new BytePath(bytes.substring(bytes.lastIndexOf('/') + 1));
    }

    public boolean isGit() {
        return bytes.endsWith(GIT.bytes) && last().equals(GIT);
    }

    /** True if this is the other path, or lies below it. */
    public boolean isWithin(BytePath other) {
        return other.bytes.isEmpty() || equals(other) || bytes.startsWith(other.bytes + "/");
    }

    /** True if this is one of the paths, or lies below one of them. */
    public boolean isWithin(Set<BytePath> others) {
        return others.contains(this) || ancestors().stream().anyMatch(others::contains);
    }

    /** The directories above, nearest first and the root last. */
    public List<BytePath> ancestors() {
        List<BytePath> ancestors = new ArrayList<>();
        for (BytePath name = this; !name.equals(ROOT); name = name.parent()) {
            ancestors.add(name.parent());
        }
        return ancestors;
    }

    byte[] toBytes() {
        return bytes.getBytes(ISO_8859_1);
    }

    /** Returns the path for people to read. Bytes that aren't UTF-8 are lost, so don't use it to open the file. */
    public String text() {
        return bytes.isEmpty() ? "." : new String(toBytes(), UTF_8);
    }

    /** Joins the first few paths for use in a sentence, and says how many more there are. */
    public static String list(Collection<BytePath> names) {
        String first = names.stream()
                .limit(MAX_LISTED)
                .map(name -> Excerpts.oneLine(name.text(), 100))
                .collect(Collectors.joining(", "));
        return names.size() > MAX_LISTED ? first + " and " + (names.size() - MAX_LISTED) + " more" : first;
    }

    // equals and hashCode are written out, because a record's generated ones are slow without the optimising compiler,
    // which the launcher turns off.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BytePath name && bytes.equals(name.bytes);
    }

    @Override
    public int hashCode() {
        return bytes.hashCode();
    }

    @Override
    public int compareTo(BytePath other) {
        return bytes.compareTo(other.bytes);
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 127) {
                return false;
            }
        }
        return true;
    }
}
