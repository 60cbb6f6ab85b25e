package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.DeniedPaths;
import dev.agentbridge.agents.SettingsFile;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PathPatterns;
import dev.agentbridge.disk.Repositories;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The files that Cursor's settings keep it from reading. Agent Local has the same settings. */
final class CursorDenials {
    static final String PROJECT_FILE = ".cursor/cli.json";
    private static final String USERS_FILE = "cli-config.json";

    private final Environment environment;

    CursorDenials(Environment environment) {
        this.environment = environment;
    }

    List<Denial> outsideProject(Path directory) {
        Path project =
                Repositories.projectRoot(directory, environment.userHome()).orElse(directory);
        return usersFiles().stream()
                .flatMap(file -> read(file, project).stream())
                .toList();
    }

    List<Denial> in(Path folder) {
        List<Denial> denials = new ArrayList<>(read(SettingsFile.read(folder.resolve(PROJECT_FILE)), folder));
        Path ignoreFile = folder.resolve(".cursorignore");
        List<String> ignored = SettingsFile.lines(ignoreFile);
        if (!ignored.isEmpty()) {
            denials.add(new Denial(ignoreFile, PathPatterns.of(folder, ignored)::matches));
        }
        return denials;
    }

    /** Returns the user's settings file that the CLI reads when we start it. */
    SettingsFile fileInUse() {
        return SettingsFile.read(namedFolders()
                .findFirst()
                .orElse(environment.userHome().resolve(".cursor"))
                .resolve(USERS_FILE));
    }

    /**
     * Reads the user's settings file from every place where the CLI may keep it. Variables choose among those places,
     * but a host may start us without those variables, so we can't always tell which file the user's own runs
     * read.
     */
    private List<SettingsFile> usersFiles() {
        Path home = environment.userHome();
        return Stream.concat(namedFolders(), Stream.of(home.resolve(".config/cursor"), home.resolve(".cursor")))
                .distinct()
                .map(folder -> SettingsFile.read(folder.resolve(USERS_FILE)))
                .toList();
    }

    private Stream<Path> namedFolders() {
        return Stream.concat(
                environment.path("CURSOR_CONFIG_DIR").stream(),
                environment.path("XDG_CONFIG_HOME").map(folder -> folder.resolve("cursor")).stream());
    }

    private List<Denial> read(SettingsFile file, Path project) {
        DeniedPaths paths = new DeniedPaths(project, environment.userHome());
        for (String written : file.rules("deny")) {
            CursorRule rule = CursorRule.parse(written);
            if (!rule.tool().equalsIgnoreCase("Read")) {
                continue;
            }
            if (rule.path().isEmpty()) {
                paths.addEverything();
            } else {
                // Cursor's rules can't be negated, so "./" is added to keep a leading "!" part of the name.
                rule.place(environment.userHome())
                        .ifPresentOrElse(paths::add, () -> paths.addRelative("./" + rule.path()));
            }
        }
        return paths.deniedBy(file.path());
    }
}
