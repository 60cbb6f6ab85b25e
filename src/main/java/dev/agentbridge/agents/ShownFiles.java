package dev.agentbridge.agents;

import dev.agentbridge.json.JsonView;
import dev.agentbridge.secret.SecretFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Records what files held at the time when a conversation saw them. The files on disk are not enough, because the
 * conversation may quote a password that has been changed since.
 */
public final class ShownFiles {
    private static final int MOST_BYTES = 32 * 1024;
    private static final int MOST_FILES = 500;

    /** Commands that load a secret store, such as {@code .env}, without printing it. */
    private static final Pattern LOADED_FILE =
            Pattern.compile("(?:\\bsource +|(?:^|[;&\n]) *\\. +|--env-file[ =])[^\\s;&|]++");

    private static final Pattern SEARCH = Pattern.compile("grep\\b|\\b(?:ack|ag|rg)\\b");

    /** A search of several files puts the file's path before each line. */
    private static final Pattern FOUND_LINE = Pattern.compile("([^\\s:]{1,300}+):(.*)");

    /** What a file held, or may have held. */
    public record Shown(Path file, String text) {}

    private final Set<Shown> shown = new LinkedHashSet<>();
    private final Function<String, Optional<Path>> resolve;

    ShownFiles(Function<String, Optional<Path>> resolve) {
        this.resolve = resolve;
    }

    Set<Shown> all() {
        return shown;
    }

    /**
     * Records a file that was read. Source code is left out, since there is much of it and it seldom holds a password.
     */
    void read(String name, JsonView content) {
        resolve.apply(name).filter(file -> !SecretFiles.isCode(file)).ifPresent(file -> add(file, content));
    }

    void written(String name, JsonView content) {
        store(name).ifPresent(file -> add(file, content));
    }

    /**
     * Records a command's output. It may hold any secret store that the command names, or that a search came across.
     */
    void printed(String command, JsonView output) {
        List<Path> named = ShellPaths.anyPathsIn(LOADED_FILE.matcher(command).replaceAll(" "))
                .flatMap(word -> store(word).stream())
                .toList();
        if (!named.isEmpty() || SEARCH.matcher(command).find()) {
            TouchedPlaces.texts(output, MOST_BYTES).forEach(text -> printed(named, text));
        }
    }

    /**
     * Records output as the content of the named stores, except for lines that a search found in code or in a sample.
     */
    private void printed(List<Path> named, String output) {
        StringBuilder fromNamed = new StringBuilder();
        output.lines().forEach(line -> {
            Matcher found = FOUND_LINE.matcher(line);
            Optional<Path> file = found.matches() ? resolve.apply(found.group(1)) : Optional.empty();
            if (file.filter(path -> SecretFiles.isCode(path) || SecretFiles.isSample(path))
                    .isEmpty()) {
                fromNamed.append(line).append('\n');
                file.filter(ShownFiles::isStore).ifPresent(store -> add(store, found.group(2)));
            }
        });
        named.forEach(store -> add(store, fromNamed.toString()));
    }

    private Optional<Path> store(String name) {
        return resolve.apply(name).filter(ShownFiles::isStore);
    }

    /**
     * True if the file is a secret store. It must exist, because a word such as {@code process.env} only looks like
     * one. A name that starts with a dot counts anyway, since the file may have been deleted.
     */
    private static boolean isStore(Path file) {
        Path name = file.getFileName();
        return name != null
                && SecretFiles.looksLikeStore(name)
                && (name.toString().startsWith(".") || Files.exists(file));
    }

    private void add(Path file, JsonView content) {
        TouchedPlaces.texts(content, MOST_BYTES).forEach(text -> add(file, text));
    }

    private void add(Path file, String text) {
        if (shown.size() < MOST_FILES) {
            shown.add(new Shown(file, text));
        }
    }
}
