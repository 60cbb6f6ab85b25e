package dev.agentbridge.core.run;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Executables;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the Python environments outside a workspace that import from it, as they do after {@code pip install -e}. */
record EditableInstalls(Path workspace, Environment environment) {
    private static final List<String> ACTIVE = List.of("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT");

    /** The folders below the home in which pip, pyenv, Poetry, Pipenv, Hatch and their like keep environments. */
    private static final List<String> MANAGED = List.of(
            ".local",
            "Library/Python/*",
            ".venv",
            ".venvs/*",
            ".virtualenvs/*",
            ".pyenv/versions/*",
            ".local/share/virtualenvs/*",
            ".cache/pypoetry/virtualenvs/*",
            "Library/Caches/pypoetry/virtualenvs/*",
            "AppData/Local/pypoetry/Cache/virtualenvs/*",
            ".local/share/hatch/env/virtual/*/*/*",
            "Library/Application Support/hatch/env/virtual/*/*/*",
            ".local/share/pdm/venvs/*");

    private static final List<String> PACKAGES =
            List.of("lib/python*/site-packages", "local/lib/python*/dist-packages", "Lib/site-packages");

    private static final Pattern PATH_FILE =
            Pattern.compile(".*\\.(pth|egg-link)|__editable__.*\\.py|_.*_editable.*\\.py");

    /** A path is a whole line of a path file, or a string in an import hook. */
    private static final Pattern PATH = Pattern.compile("(?m)(?<=^|['\"])(?:/|[A-Za-z]:)[^'\"\\r\\n]+|^/.+");

    /** Returns the file that makes such an environment import the workspace, for a command that names these paths. */
    Optional<Path> find(List<Path> named) {
        return findAround(named).or(() -> usesOwn(named) ? Optional.empty() : findIn(usual()));
    }

    /** Like {@link #find}, but looks only in the environments that these paths lead to. */
    Optional<Path> findAround(List<Path> named) {
        return findIn(named.stream().flatMap(EditableInstalls::around));
    }

    private Optional<Path> findIn(Stream<Path> environments) {
        return environments
                .distinct()
                .filter(prefix -> !isInside(prefix))
                .flatMap(prefix -> PACKAGES.stream().flatMap(pattern -> matches(prefix, pattern)))
                .flatMap(packages -> matches(packages, "*"))
                .filter(file -> PATH_FILE.matcher(file.getFileName().toString()).matches())
                .filter(this::leadsToWorkspace)
                .findFirst();
    }

    /** True if the environment that is active, or one that the command names, is inside the workspace. */
    boolean usesOwn(List<Path> named) {
        return Stream.concat(active(), named.stream().flatMap(EditableInstalls::around))
                .anyMatch(prefix -> Files.exists(prefix.resolve("pyvenv.cfg")) && isInside(prefix));
    }

    private Stream<Path> usual() {
        Path home = environment.userHome();
        return Stream.of(
                        active(),
                        Executables.searchPath(environment).stream().flatMap(EditableInstalls::around),
                        environment.path("WORKON_HOME").stream().flatMap(folder -> matches(folder, "*")),
                        MANAGED.stream().flatMap(pattern -> matches(home, pattern)),
                        NamedFiles.read(home.resolve(".conda/environments.txt"))
                                .lines()
                                .flatMap(this::asPath))
                .flatMap(prefixes -> prefixes);
    }

    private Stream<Path> active() {
        return ACTIVE.stream().flatMap(name -> environment.path(name).stream());
    }

    /** The environment may be the path itself, or lie above its {@code bin} folder or a program there. */
    private static Stream<Path> around(Path path) {
        return Folders.upFrom(path).limit(3);
    }

    private boolean leadsToWorkspace(Path file) {
        return PATH.matcher(NamedFiles.read(file))
                .results()
                .flatMap(found -> asPath(found.group().strip()))
                .anyMatch(this::isInside);
    }

    private boolean isInside(Path path) {
        return Folders.real(path).startsWith(workspace);
    }

    private Stream<Path> asPath(String text) {
        try {
            return Stream.of(environment.resolve(text, Path.of(""))).filter(Path::isAbsolute);
        } catch (Refusal | InvalidPathException noPath) {
            return Stream.empty();
        }
    }

    /** Expands a pattern in which a name may end in a star. */
    private static Stream<Path> matches(Path folder, String pattern) {
        Stream<Path> found = Stream.of(folder);
        for (String name : pattern.split("/", -1)) {
            String prefix = name.substring(0, name.length() - 1);
            found = name.endsWith("*")
                    ? found.flatMap(parent -> Stream.of(
                                    Objects.requireNonNullElse(parent.toFile().listFiles(), new File[0])))
                            .filter(file -> file.getName().startsWith(prefix))
                            .map(File::toPath)
                    : found.map(parent -> parent.resolve(name));
        }
        return found;
    }
}
