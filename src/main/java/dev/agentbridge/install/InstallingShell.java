package dev.agentbridge.install;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.process.Executables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is worth keeping of the shell that runs the installer, for editors that start without its profile. */
record InstallingShell(Environment environment) {
    /** Where version managers' shims look for the real programs. */
    static final List<String> SHIM_VARIABLES = List.of(
            "ASDF_DATA_DIR",
            "ASDF_DIR",
            "MISE_DATA_DIR",
            "NODENV_ROOT",
            "PNPM_HOME",
            "PYENV_ROOT",
            "RBENV_ROOT",
            "RUSTUP_HOME",
            "VOLTA_HOME");

    /** Its PATH. If nobody chose that, what an {@code earlier} install had comes first, as in the launcher. */
    String path(String earlier) {
        List<Path> now = lastingDirectories(environment);
        List<Path> known = now.stream().allMatch(this::isStock)
                ? lastingDirectories(environment.with("PATH", earlier))
                : List.of();
        return Stream.concat(known.stream(), now.stream())
                .distinct()
                .map(Path::toString)
                .collect(Collectors.joining(":"));
    }

    /** The same program, by a path that outlives this shell. */
    Path lasting(Path program) {
        return lastingDirectory(Objects.requireNonNull(program.getParent()))
                .map(directory -> directory.resolve(program.getFileName()))
                .orElse(program);
    }

    private boolean isStock(Path directory) {
        return directory.toString().matches("(/usr)?((/local)?/(s?bin|games)|/snap/bin)")
                || directory.equals(environment.userHome().resolve(".local/bin"));
    }

    /** One project's programs must not serve every other. */
    private List<Path> lastingDirectories(Environment shell) {
        Optional<Path> python = environment.path("VIRTUAL_ENV");
        return Executables.searchPath(shell).stream()
                .filter(directory -> !directory.endsWith("node_modules/.bin")
                        && python.filter(directory::startsWith).isEmpty())
                .flatMap(directory -> lastingDirectory(directory).stream())
                .filter(Files::isDirectory)
                .toList();
    }

    /** Other links stay as they are, since upgrades move them. */
    private Optional<Path> lastingDirectory(Path directory) {
        return Stream.of(directory, Folders.real(directory))
                .filter(path -> !isFleeting(path))
                .findFirst();
    }

    /** fnm makes a link for each shell. A temporary directory goes too, and anybody could then make it anew. */
    private boolean isFleeting(Path directory) {
        Path runtime = environment.path("XDG_RUNTIME_DIR").orElse(Path.of("/run/user"));
        return Folders.upFrom(directory).anyMatch(at -> at.endsWith("fnm_multishells"))
                || Stream.of(Path.of("/tmp"), environment.tempDirectory(), runtime)
                        .filter(temp -> !environment.userHome().startsWith(temp))
                        .anyMatch(directory::startsWith);
    }
}
