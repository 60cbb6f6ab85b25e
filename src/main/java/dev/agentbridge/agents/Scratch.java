package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.process.Confinement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A temporary folder that one confined program has to itself. It stands in for a shared temporary folder that has to
 * stay closed, as {@code /tmp} does when the workspace is inside it.
 */
public final class Scratch implements AutoCloseable {

    /** Java ignores {@code TMPDIR}, but every JVM takes options from this variable. */
    private static final String JAVA_OPTIONS = "JAVA_TOOL_OPTIONS";

    private final Environment environment;
    private final TempFiles files;

    /** Nothing is created until it is needed. */
    public Scratch(Environment environment) {
        this.environment = environment;
        this.files = new TempFiles(environment);
    }

    static List<Path> sharedFolders(Environment environment) {
        return Stream.concat(
                        Stream.of(environment.tempDirectory()),
                        OperatingSystem.WINDOWS ? Stream.empty() : Stream.of(Path.of("/tmp")))
                .map(Folders::real)
                .distinct()
                .toList();
    }

    /**
     * Returns the folder if a program with this access needs it, and then points Java to it in {@code variables}. The
     * caller must make the folder writable, and point other programs to it.
     */
    public Optional<Path> standIn(Predicate<Path> isWritable, Map<String, String> variables) throws IOException {
        if (sharedFolders(environment).stream().allMatch(isWritable)) {
            return Optional.empty();
        }
        Path folder = Folders.real(Files.createDirectories(files.resolve("tmp")));
        variables.merge(JAVA_OPTIONS, "\"-Djava.io.tmpdir=" + folder + "\"", (own, ours) -> own + " " + ours);
        return Optional.of(folder);
    }

    /** Returns the variables that make this the temporary folder of any program but Java. */
    public static Map<String, String> variablesFor(Path folder) {
        String path = folder.toString();
        return OperatingSystem.WINDOWS ? Map.of("TEMP", path, "TMP", path) : Map.of("TMPDIR", path);
    }

    /** Returns the confinement with the folder opened if it is needed, and then points {@code variables} to it. */
    public Confinement addedTo(Confinement confinement, Map<String, String> variables) throws IOException {
        Optional<Path> folder = standIn(shared -> confinement.levelOf(shared) == Confinement.Level.WRITE, variables);
        folder.ifPresent(own -> variables.putAll(variablesFor(own)));
        return folder.map(own -> confinement.with(own, Confinement.Level.WRITE)).orElse(confinement);
    }

    @Override
    public void close() {
        files.close();
    }
}
