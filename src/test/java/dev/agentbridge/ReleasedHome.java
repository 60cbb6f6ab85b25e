package dev.agentbridge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Unpacks the home that release 0.1.0 wrote. The README beside it explains the placeholders. */
final class ReleasedHome {
    /** Read from the source tree, because Maven's copy keeps files that have since been removed. */
    private static final Path FILES = Path.of("src/test/resources/release-1/files");

    private final Sandbox sandbox;
    private final Map<String, String> placeholders = new HashMap<>();

    private ReleasedHome(Sandbox sandbox, Instant limitsUntil) throws IOException {
        this.sandbox = sandbox;
        placeholders.put("@ROOT@", sandbox.root().toString());
        placeholders.put("@ROOT_URI@", sandbox.root().toUri().toString());
        placeholders.put("@JAVA@", Sandbox.JAVA.toString());
        placeholders.put("@UNTIL@", limitsUntil.toString());
        placeholders.put("@WORKSPACE_KEY@", hash(sandbox.workspace()));
        placeholders.put("@NOTES_KEY@", hash(sandbox.root().resolve("notes")));
        placeholders.put(
                "@BACKUP_KEY@", hash(sandbox.home().resolve(".cursor/mcp.json")).substring(0, 8));
        placeholders.put("@MCP_JSON_DIGEST@", hash(HexFormat.of().formatHex(content("home/dot-cursor/mcp.json"))));
    }

    /** The two stored usage limits hold until {@code limitsUntil}. */
    static void unpack(Sandbox sandbox, Instant limitsUntil) throws IOException {
        ReleasedHome home = new ReleasedHome(sandbox, limitsUntil);
        home.copyFiles();
        home.addWhatWasLeftOut();
        home.restorePermissions();
    }

    private void copyFiles() throws IOException {
        for (Path stored : tree(FILES)) {
            if (Files.isRegularFile(stored)) {
                String name = FILES.relativize(stored).toString();
                Path file = sandbox.root().resolve(fill(name).replace("/dot-", "/."));
                Files.createDirectories(file.getParent());
                Files.write(file, content(name));
            }
        }
    }

    private void addWhatWasLeftOut() throws IOException {
        for (String store : List.of("@WORKSPACE_KEY@", "@NOTES_KEY@")) {
            Files.createDirectories(sandbox.state().resolve(fill("snapshots/" + store + "/refs")));
        }
        Files.createFile(sandbox.state().resolve("bridge.jar"));
        Files.createFile(sandbox.state().resolve("classes.jsa"));
        sandbox.git("init", "-q");
    }

    /** Snapshots hold modes, so under another umask undo would take the files for edited. */
    private void restorePermissions() throws IOException {
        setModes(sandbox.workspace(), "rwxr-xr-x", "rw-r--r--");
        setModes(sandbox.root().resolve("notes"), "rwxr-xr-x", "rw-r--r--");
        setModes(sandbox.state(), "rwx------", "rw-------");
        setModes(sandbox.state().resolve("bin"), "rwx------", "rwx------");
    }

    /** Latin-1 maps each byte to one character, so binary files come through unchanged. */
    private byte[] content(String name) throws IOException {
        return fill(Files.readString(FILES.resolve(name), ISO_8859_1)).getBytes(ISO_8859_1);
    }

    private String fill(String stored) {
        String filled = stored;
        for (Map.Entry<String, String> placeholder : placeholders.entrySet()) {
            filled = filled.replace(placeholder.getKey(), bytesOf(placeholder.getValue()));
        }
        return filled;
    }

    private static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    private static void setModes(Path top, String ofDirectories, String ofFiles) throws IOException {
        for (Path path : tree(top)) {
            Files.setPosixFilePermissions(
                    path, PosixFilePermissions.fromString(Files.isDirectory(path) ? ofDirectories : ofFiles));
        }
    }

    private static List<Path> tree(Path top) throws IOException {
        try (Stream<Path> paths = Files.walk(top)) {
            return paths.toList();
        }
    }

    /** The release's hash. It is part of the stored format, so it must not follow the present code. */
    private static String hash(Object text) {
        try {
            byte[] digest =
                    MessageDigest.getInstance("SHA-256").digest(text.toString().getBytes(UTF_8));
            return HexFormat.of().formatHex(digest, 0, 16);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
