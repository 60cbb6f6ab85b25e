package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Confinement.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Linux's {@code bwrap}, which gives a command a view of the disk of its own. The command stays in our process group and
 * keeps our marks, so its processes are found and ended like any others.
 */
public record Bubblewrap(Path program) implements Confiner {
    /** How bubblewrap's own error messages begin. */
    public static final String COMPLAINT = "bwrap: ";

    private static final Path ROOT = Path.of("/");

    private record Mount(Path source, Level level) {}

    /** A program inside the project is passed over, since the agent could have put it there. */
    public static Optional<Bubblewrap> find(Environment environment, Path project) {
        return OperatingSystem.WINDOWS || OperatingSystem.MAC
                ? Optional.empty()
                : Executables.find("bwrap", environment)
                        .filter(program -> isOutside(program, project))
                        .or(() ->
                                Executables.system("bwrap", environment).filter(program -> isOutside(program, project)))
                        .map(Bubblewrap::new);
    }

    @Override
    public String name() {
        return "bubblewrap";
    }

    @Override
    public boolean redirects() {
        return true;
    }

    @Override
    public Confined confine(Command command, Confinement confinement, @Nullable Relocation copy) {
        // Root would otherwise keep the right to undo the mounts.
        List<String> options = new ArrayList<>(List.of("--unshare-user-try", "--cap-drop", "ALL", "--unshare-pid"));
        if (!confinement.network()) {
            options.add("--unshare-net");
        }
        Level ofRoot = confinement.levelOf(ROOT);
        if (ofRoot != Level.HIDDEN) {
            options.addAll(List.of(ofRoot == Level.WRITE ? "--bind" : "--ro-bind", "/", "/"));
        } else {
            options.addAll(linksAtTheTop());
        }
        options.addAll(List.of("--dev", "/dev", "--proc", "/proc"));
        // An empty folder that hides another is made read-only last, since places may be opened again inside it.
        List<String> last = new ArrayList<>();
        mounts(confinement, copy).forEach((target, mount) -> {
            String source = mount.source().toString();
            if (mount.level() != Level.HIDDEN) {
                options.addAll(
                        List.of(mount.level() == Level.WRITE ? "--bind" : "--ro-bind", source, target.toString()));
            } else if (Files.isDirectory(mount.source())) {
                options.addAll(List.of("--tmpfs", target.toString()));
                last.addAll(List.of("--remount-ro", target.toString()));
            } else {
                options.addAll(List.of("--ro-bind", "/dev/null", target.toString()));
            }
        });
        options.addAll(last);
        return new Confined(around(command, options), () -> {});
    }

    /** Returns the command with the copy at the workspace's path, and with the rest of the disk as it is. */
    public Command redirect(Command command, Relocation copy) {
        return around(
                command,
                List.of(
                        "--dev-bind",
                        "/",
                        "/",
                        "--bind",
                        copy.copy().toString(),
                        copy.original().toString()));
    }

    private static boolean isOutside(Path program, Path project) {
        return !Folders.realParents(program).startsWith(project)
                && !Folders.real(program).startsWith(project);
    }

    /** Returns what to mount at each path, a folder before the places inside it. A copy is mounted twice: at its own path, and over its workspace. */
    private static Map<Path, Mount> mounts(Confinement confinement, @Nullable Relocation copy) {
        Map<Path, Mount> mounts = new TreeMap<>();
        confinement.places().forEach((place, level) -> {
            Path parent = place.getParent();
            boolean isUnderTheCopy = copy != null && place.startsWith(copy.original());
            if (parent == null || isUnderTheCopy || !Confinement.isInPlace(place)) {
                return;
            }
            if (level != Level.HIDDEN || confinement.levelOf(parent) != Level.HIDDEN) {
                mounts.put(place, new Mount(place, level));
            }
            if (copy != null
                    && place.startsWith(copy.copy())
                    && (mounts.containsKey(place) || place.equals(copy.copy()))) {
                mounts.put(copy.original().resolve(copy.copy().relativize(place)), new Mount(place, level));
            }
        });
        return mounts;
    }

    /** Most systems reach their programs through links such as {@code /bin}, which an empty root would lack. */
    private static List<String> linksAtTheTop() {
        List<String> options = new ArrayList<>();
        for (String name : List.of("/bin", "/sbin", "/lib", "/lib64")) {
            if (Files.isSymbolicLink(Path.of(name))) {
                options.addAll(List.of("--symlink", Folders.real(Path.of(name)).toString(), name));
            }
        }
        return options;
    }

    private Command around(Command command, List<String> options) {
        List<String> arguments = new ArrayList<>(List.of(program.toString()));
        arguments.addAll(options);
        arguments.addAll(List.of("--chdir", command.directory().toString(), "--"));
        arguments.addAll(command.arguments());
        return new Command(arguments, command.directory(), command.environment());
    }
}
