package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The settings files that Codex reads when the user starts it by hand in a directory.
 *
 * @param root the top folder of the project, or the directory itself if it is in no project
 * @param layers the files, lowest priority first: the machine's, the user's, and then a trusted project's from its top
 *     folder downwards
 */
record CodexSettings(Environment environment, Path directory, Path root, List<Layer> layers) {
    static final String PROJECT_FOLDER = ".codex";
    static final String FILE = "config.toml";
    private static final String MANAGED = "managed_config.toml";
    private static final String REQUIREMENTS = "requirements.toml";

    enum Owner {
        MACHINE,
        USER,
        PROJECT
    }

    /**
     * One settings file. If the file doesn't exist, its table is empty, but its folder may still hold {@code .rules}
     * files and hooks.
     */
    record Layer(Owner owner, Path file, JsonNode table) {}

    /** Reads the settings for a directory. Throws a {@link Refusal} if a file can't be read. */
    static CodexSettings of(Environment environment, Path given) {
        Path directory = Folders.real(given);
        List<Layer> layers = new ArrayList<>(List.of(
                read(Owner.MACHINE, machineFolder(environment).resolve(FILE)),
                read(Owner.USER, Codex.configFile(environment))));
        CodexSettings own = new CodexSettings(environment, directory, directory, List.copyOf(layers));
        Path root = own.projectRoot();
        int top = layers.size();
        Folders.upFrom(directory)
                .takeWhile(folder -> folder.startsWith(root))
                .filter(folder -> Files.isDirectory(folder.resolve(PROJECT_FOLDER)))
                .filter(folder -> !Folders.isSame(folder.resolve(PROJECT_FOLDER), Codex.directory(environment)))
                .filter(folder -> own.trustLevel(folder, root).equals("trusted"))
                .forEach(folder -> layers.add(
                        top, read(Owner.PROJECT, folder.resolve(PROJECT_FOLDER).resolve(FILE))));
        return new CodexSettings(environment, directory, root, layers);
    }

    /** Returns what an administrator requires of every run on this machine. Codex obeys it whatever our flags say. */
    Layer requirements() {
        return read(Owner.MACHINE, machineFolder(environment).resolve(REQUIREMENTS));
    }

    /** Returns the older file of an administrator's settings, which outranks even Codex's arguments. */
    Layer managed() {
        return read(Owner.MACHINE, machineFolder(environment).resolve(MANAGED));
    }

    /** Returns the user's and the administrator's settings as Codex merges them outside any project. */
    static JsonNode outsideProjects(Environment environment) throws IOException {
        ObjectNode merged = Json.object();
        Toml.merge(merged, Toml.read(machineFolder(environment).resolve(FILE)));
        Toml.merge(merged, Toml.read(Codex.configFile(environment)));
        Toml.merge(merged, Toml.read(machineFolder(environment).resolve(MANAGED)));
        if (Toml.read(machineFolder(environment).resolve(REQUIREMENTS)) instanceof ObjectNode required) {
            Toml.merge(merged, required.retain("model_provider", "model_providers"));
        }
        return merged;
    }

    /**
     * Returns these settings without the project's files. Use it to read any setting that grants access, since a
     * repository must not widen what a delegated run may do.
     */
    CodexSettings withoutProject() {
        return new CodexSettings(
                environment,
                directory,
                root,
                layers.stream().filter(layer -> layer.owner() != Owner.PROJECT).toList());
    }

    Stream<Layer> layersOf(Owner owner) {
        return layers.stream().filter(layer -> layer.owner() == owner);
    }

    /** Returns the layer of highest priority that has a value at this JSON pointer. */
    Optional<Layer> setting(String pointer) {
        return layers.stream()
                .filter(layer -> !layer.table().at(pointer).isMissingNode())
                .reduce((weaker, stronger) -> stronger);
    }

    JsonNode value(String pointer) {
        return setting(pointer).map(layer -> layer.table().at(pointer)).orElse(MissingNode.getInstance());
    }

    boolean isOff(String pointer) {
        return !value(pointer).asBoolean(true);
    }

    /**
     * True only if the user has marked the project as untrusted. A project that Codex has never asked about is neither
     * trusted nor distrusted.
     */
    boolean isDistrusted() {
        return trustLevel(directory, root).equals("untrusted");
    }

    static Refusal unreadable(String cause) {
        return new Refusal("Can't tell what your settings deny to Codex: " + cause + ". Fix that file.");
    }

    /**
     * Looks up the trust level as Codex does: first the folder's own entry, then the project's, and then that of a
     * worktree's main checkout.
     */
    private String trustLevel(Path folder, Path top) {
        Path checkout = Repositories.top(folder).map(Repositories::mainWorkTree).orElse(top);
        return Stream.of(folder, top, checkout)
                .flatMap(place -> withoutProject().layers().stream()
                        .flatMap(layer -> layer.table().path("projects").propertyStream())
                        .filter(entry -> names(entry.getKey(), place))
                        .map(entry -> entry.getValue().path("trust_level").asText())
                        .filter(level -> !level.isEmpty())
                        .reduce((weaker, stronger) -> stronger)
                        .stream())
                .findFirst()
                .orElse("");
    }

    /**
     * True if the text names this place. It uses {@link File}, which unlike {@link Path} accepts any text, because an
     * invalid entry for another project must not fail the call.
     */
    private static boolean names(String written, Path place) {
        File file = new File(written);
        return file.isAbsolute() && file.exists() && Folders.isSame(file.toPath(), place);
    }

    private Path projectRoot() {
        JsonNode markers = value("/project_root_markers");
        if (!markers.isArray()) {
            return Repositories.top(directory).orElse(directory);
        }
        return Folders.upFrom(directory)
                .filter(folder ->
                        markers.valueStream().anyMatch(name -> new File(folder.toFile(), name.asText()).exists()))
                .findFirst()
                .orElse(directory);
    }

    private static Path machineFolder(Environment environment) {
        return OperatingSystem.WINDOWS
                ? environment
                        .path("ProgramData")
                        .orElse(Path.of("C:/ProgramData"))
                        .resolve("OpenAI/Codex")
                : Path.of("/etc/codex");
    }

    private static Layer read(Owner owner, Path file) {
        try {
            return new Layer(owner, file, Toml.read(file));
        } catch (IOException e) {
            throw unreadable(IoErrors.describe(e));
        }
    }
}
