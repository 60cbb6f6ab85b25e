package dev.agentbridge.store;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The format of {@code installed.json}: what was installed, so that an upgrade or an uninstall touches nothing else. It
 * is a JSON object of sections, each mapping a path to a text. Sections that this release doesn't know are kept.
 */
public final class InstallRecord {
    private final Path file;
    private final ObjectNode sections;

    /** One section of the record. The code for a host may define more sections. */
    public record Section(String key) {
        /** Directories that we created. */
        public static final Section DIRECTORIES = new Section("directories");
        /** Routing texts, with a digest of what we wrote. */
        public static final Section TEXTS = new Section("texts");
        /** Places where a CLI has been found, with its name. */
        public static final Section CLIS = new Section("clis");
        /** Repositories that {@code init} set up. */
        public static final Section REPOSITORIES = new Section("repositories");
        /** The launcher, with the PATH that it was given. */
        public static final Section PATHS = new Section("paths");
        /** The JVM's class archive, with a digest of what it was built from. */
        public static final Section ARCHIVES = new Section("archives");
    }

    /** Reads the record. A damaged one counts as empty, which errs towards leaving the user's files alone. */
    public InstallRecord(Path file) throws IOException {
        if (Files.exists(file) && !(Files.isRegularFile(file) && Files.isReadable(file))) {
            throw new IOException(file + " is not a readable file");
        }
        this.file = file;
        this.sections = RecordFiles.readOrSkip(file, ObjectNode.class).orElseGet(Json::object);
    }

    public static String digest(byte[] content) {
        return SafeNames.of(HexFormat.of().formatHex(content));
    }

    public Optional<String> get(Section section, Path path) {
        return Optional.ofNullable(Json.text(sections.path(section.key()), path.toString()));
    }

    public boolean matches(Section section, Path path, byte[] content) {
        return get(section, path).equals(Optional.of(digest(content)));
    }

    public List<Path> paths(Section section) {
        return sections.path(section.key())
                .propertyStream()
                .map(entry -> Path.of(entry.getKey()))
                .toList();
    }

    /** Adds an entry and saves at once, so that an install that is killed half way can still be uninstalled. */
    public void put(Section section, Path path, String value) throws IOException {
        if (!get(section, path).equals(Optional.of(value))) {
            ObjectNode entries = sections.get(section.key()) instanceof ObjectNode present
                    ? present
                    : sections.putObject(section.key());
            entries.put(path.toString(), value);
            RecordFiles.write(file, sections);
        }
    }

    public void remove(Section section, Path path) throws IOException {
        if (sections.get(section.key()) instanceof ObjectNode entries && entries.remove(path.toString()) != null) {
            RecordFiles.write(file, sections);
        }
    }

    /** Reads an entry that lists words, such as rules. The caller may change the set, and {@link #putWords} saves it. */
    public Set<String> words(Section section, Path path) {
        Set<String> words = new TreeSet<>(List.of(get(section, path).orElse("").split(" ", -1)));
        words.remove("");
        return words;
    }

    public void putWords(Section section, Path path, Set<String> words) throws IOException {
        if (!words(section, path).equals(words)) {
            put(section, path, String.join(" ", words));
        }
    }

    /** Creates the directories above a file, and notes those that were missing. */
    public void createParents(Path path) throws IOException {
        Path parent = path.getParent();
        if (parent != null && !Files.isDirectory(parent)) {
            createParents(parent);
            Files.createDirectory(parent);
            put(Section.DIRECTORIES, parent, "");
        }
    }
}
