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

/**
 * Picks the settings to keep from the shell that runs the installer, for editors that start without that shell's
 * profile.
 */
final class InstallingShell {
    /** These variables tell version managers' shims where to find the real programs. */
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

    private final Environment environment;

    InstallingShell(Environment environment) {
        this.environment = environment;
    }

    /**
     * Returns the PATH to keep. If this shell's PATH has only the system's default directories, the PATH that an
     * {@code earlier} install kept goes first. The launcher orders them in the same way.
     */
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

    /** Returns a path to the same program that will still work after this shell has exited, if there is one. */
    Path lasting(Path program) {
        return lastingDirectory(Objects.requireNonNull(program.getParent()))
                .map(directory -> directory.resolve(program.getFileName()))
                .orElse(program);
    }

    private boolean isStock(Path directory) {
        return directory.toString().matches("(/usr)?((/local)?/(s?bin|games)|/snap/bin)")
                || directory.equals(environment.userHome().resolve(".local/bin"));
    }

    /**
     * Leaves out {@code node_modules/.bin} and Python's virtual environment, because one project's programs must not be
     * used for every other project.
     */
    private List<Path> lastingDirectories(Environment shell) {
        Optional<Path> python = environment.path("VIRTUAL_ENV");
        return Executables.searchPath(shell).stream()
                .filter(directory -> !directory.endsWith("node_modules/.bin")
                        && python.filter(directory::startsWith).isEmpty())
                .flatMap(directory -> lastingDirectory(directory).stream())
                .filter(Files::isDirectory)
                .toList();
    }

    /**
     * Resolves links only if the path is temporary. Any other link is kept, because an upgrade of the program may point
     * it somewhere new.
     */
    private Optional<Path> lastingDirectory(Path directory) {
        return Stream.of(directory, Folders.real(directory))
                .filter(path -> !isTemporary(path))
                .findFirst();
    }

    /**
     * True for a directory that will disappear. fnm makes a link for each shell. A temporary directory is deleted too,
     * and any user could then recreate it.
     */
    private boolean isTemporary(Path directory) {
        Path runtime = environment.path("XDG_RUNTIME_DIR").orElse(Path.of("/run/user"));
        return Folders.upFrom(directory).anyMatch(at -> at.endsWith("fnm_multishells"))
                || Stream.of(Path.of("/tmp"), environment.tempDirectory(), runtime)
                        .filter(temp -> !environment.userHome().startsWith(temp))
                        .anyMatch(directory::startsWith);
    }
}
