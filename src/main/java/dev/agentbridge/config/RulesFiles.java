package dev.agentbridge.config;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds and reads the rules files. They are read again for each call, so an edit needs no restart.
 */
public final class RulesFiles {
    private static final String REPOSITORY_FILE = ".agent-bridge.json";
    private static final int MAX_BYTES = 1 << 20;

    private final Environment environment;
    private final AgentNames names;

    /** One call asks for the user's rules a dozen times, so they are parsed again only if the file's content has changed. */
    private volatile @Nullable Parsed lastOfUser;

    private record Parsed(ByteBuffer content, Rules rules) {}

    /** Reads nothing until rules are asked for. */
    public RulesFiles(Environment environment, AgentNames names) {
        this.environment = environment;
        this.names = names;
    }

    public Rules user() {
        Path file = environment.stateDirectory().resolve("config.json");
        return exists(file) ? read(file, true) : Rules.none(file);
    }

    /**
     * Reads the file of this directory and of each directory above it, so that an inner file can't hide an outer one.
     */
    public List<Rules> above(Path directory) {
        return Folders.upFrom(directory).flatMap(folder -> in(folder).stream()).toList();
    }

    /** Reads the file of this one folder. */
    public Optional<Rules> in(Path folder) {
        return fileOf(folder).map(file -> read(file, false));
    }

    /**
     * Reads the files of the repositories and folders inside this directory, because an agent that starts there could
     * read those folders.
     */
    public List<Rules> below(Path directory) {
        return filesBelow(directory).stream().map(file -> read(file, false)).toList();
    }

    /** Like {@link #in}, but returns the file's path without reading it. */
    public Optional<Path> fileOf(Path folder) {
        return RulesSearch.fileOf(folder, REPOSITORY_FILE);
    }

    /** Like {@link #below}, but returns the files' paths without reading them. */
    public List<Path> filesBelow(Path directory) {
        return new RulesSearch(REPOSITORY_FILE, Folders.real(environment.userHome())).below(directory);
    }

    /** A broken link counts as a file, because ignoring it would drop its rules silently. */
    private static boolean exists(Path file) {
        return Files.exists(file, LinkOption.NOFOLLOW_LINKS);
    }

    private Rules read(Path file, boolean usersOwn) {
        try {
            if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
                throw new Refusal(file + " is not a regular file of at most 1 MB. Fix or remove it.");
            }
            byte[] content = Files.readAllBytes(file);
            Parsed last = lastOfUser;
            if (usersOwn && last != null && last.content().equals(ByteBuffer.wrap(content))) {
                return last.rules();
            }
            Rules rules = new RulesParser(file, usersOwn, names, environment).parse(content);
            if (usersOwn) {
                lastOfUser = new Parsed(ByteBuffer.wrap(content), rules);
            }
            return rules;
        } catch (IOException e) {
            throw new Refusal("Can't read " + file + " (" + e + "). Calls are refused until you fix or remove it.");
        }
    }
}
