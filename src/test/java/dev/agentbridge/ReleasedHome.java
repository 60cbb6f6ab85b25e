package dev.agentbridge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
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

/** Unpacks a home that an earlier release wrote, and holds what its tests share. The README beside each home explains its placeholders. */
final class ReleasedHome {
    /** Read from the source tree, because Maven's copy keeps files that have since been removed. */
    private static final Path RESOURCES = Path.of("src/test/resources");

    private final Path folder;
    private final Sandbox sandbox;
    private final Map<String, String> placeholders = new HashMap<>();

    private ReleasedHome(String name, Sandbox sandbox, Instant limitsUntil) {
        this.folder = RESOURCES.resolve(name);
        this.sandbox = sandbox;
        placeholders.put("@ROOT@", sandbox.root().toString());
        placeholders.put("@ROOT_URI@", sandbox.root().toUri().toString());
        placeholders.put("@UNTIL@", limitsUntil.toString());
        placeholders.put("@WORKSPACE_KEY@", hash(sandbox.workspace()));
    }

    /** Unpacks the home of release 0.1.0. Its two usage limits hold until {@code limitsUntil}. */
    static void unpackFirst(Sandbox sandbox, Instant limitsUntil) throws IOException {
        ReleasedHome home = new ReleasedHome("release-1", sandbox, limitsUntil);
        Path notes = sandbox.root().resolve("notes");
        home.placeholders.put("@JAVA@", Sandbox.JAVA.toString());
        home.placeholders.put("@NOTES_KEY@", hash(notes));
        home.placeholders.put(
                "@BACKUP_KEY@", hash(sandbox.home().resolve(".cursor/mcp.json")).substring(0, 8));
        home.placeholders.put(
                "@MCP_JSON_DIGEST@", hash(HexFormat.of().formatHex(home.content("files/home/dot-cursor/mcp.json"))));
        home.copyFiles();
        home.addEmptyRefs("snapshots/@WORKSPACE_KEY@", "snapshots/@NOTES_KEY@");
        Files.createFile(sandbox.state().resolve("bridge.jar"));
        Files.createFile(sandbox.state().resolve("classes.jsa"));
        sandbox.git("init", "-q");
        home.restorePermissions(sandbox.workspace(), notes);
        setModes(sandbox.state().resolve("bin"), "rwx------", "rwx------");
    }

    /** Unpacks the home of release 0.2.0. Its two usage limits hold until {@code limitsUntil}. */
    static ReleasedHome unpackSecond(Sandbox sandbox, Instant limitsUntil) throws IOException {
        ReleasedHome home = new ReleasedHome("release-2", sandbox, limitsUntil);
        home.placeholders.put("@COPY_KEY@", hash(sandbox.workspace()).substring(0, 12));
        home.placeholders.put("@PROJECT@", sandbox.workspace().toString().replaceAll("[^A-Za-z0-9]", "-"));
        home.copyFiles();
        home.addEmptyRefs("snapshots/@WORKSPACE_KEY@", "copies/@COPY_KEY@-1.books");
        home.linkObjectsIntoCopy();
        home.restorePermissions(sandbox.workspace(), home.privateCopy());
        return home;
    }

    /** The one private copy in the home of release 0.2.0. */
    Path privateCopy() {
        return sandbox.state().resolve(fill("copies/@COPY_KEY@-1/workspace"));
    }

    /** What the release itself printed about this home. */
    String shown(String name) throws IOException {
        return new String(content("shown/" + name), UTF_8);
    }

    /** Spells {@code --name=value} as {@code --name value}. */
    static String commandLine(StandIn.Call call) {
        return String.join(" ", call.arguments()).replace('=', ' ');
    }

    /** Later releases may add fields, so only those in {@code expected} are compared. */
    static void assertHolds(JsonNode actual, String expected) {
        assertHolds(actual, Jsons.parse(expected), "");
    }

    private static void assertHolds(JsonNode actual, JsonNode expected, String pointer) {
        JsonNode wanted = expected.at(pointer);
        if (wanted.isObject()) {
            wanted.properties().forEach(field -> assertHolds(actual, expected, pointer + "/" + field.getKey()));
        } else if (wanted.isArray()) {
            assertThat(actual.at(pointer)).as("%s in %s", pointer, actual).hasSameSizeAs(wanted);
            for (int i = 0; i < wanted.size(); i++) {
                assertHolds(actual, expected, pointer + "/" + i);
            }
        } else {
            assertThat(actual.at(pointer)).as("%s in %s", pointer, actual).isEqualTo(wanted);
        }
    }

    private void copyFiles() throws IOException {
        Path files = folder.resolve("files");
        for (Path stored : tree(files)) {
            if (Files.isRegularFile(stored)) {
                String name = files.relativize(stored).toString();
                Path file = sandbox.root().resolve(fill(name).replace("/dot-", "/."));
                Files.createDirectories(file.getParent());
                Files.write(file, content("files/" + name));
            }
        }
    }

    private void addEmptyRefs(String... stores) throws IOException {
        for (String store : stores) {
            Files.createDirectories(sandbox.state().resolve(fill(store + "/refs")));
        }
    }

    /** Release 0.2.0 shared these files, so a write to one in the copy would damage the user's repository. */
    private void linkObjectsIntoCopy() throws IOException {
        for (Path object : tree(sandbox.workspace().resolve(".git/objects"))) {
            if (Files.isRegularFile(object)) {
                Path link = privateCopy().resolve(sandbox.workspace().relativize(object));
                Files.delete(link);
                Files.createLink(link, object);
            }
        }
    }

    /** Snapshots hold modes, so under another umask undo would take the files for edited. */
    private void restorePermissions(Path... workTrees) throws IOException {
        setModes(sandbox.state(), "rwx------", "rw-------");
        for (Path workTree : workTrees) {
            setModes(workTree, "rwxr-xr-x", "rw-r--r--");
        }
    }

    /** Latin-1 maps each byte to one character, so binary files come through unchanged. */
    private byte[] content(String name) throws IOException {
        return fill(Files.readString(folder.resolve(name), ISO_8859_1)).getBytes(ISO_8859_1);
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
