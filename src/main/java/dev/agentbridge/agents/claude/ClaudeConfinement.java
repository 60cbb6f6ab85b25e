package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AnchoredGlob;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.DeniedPaths;
import dev.agentbridge.agents.PackageCaches;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Confinement.Level;
import dev.agentbridge.process.FileSearch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Describes the sandbox that Claude's settings give its commands, so that the check of its work can get the same. */
final class ClaudeConfinement {
    /** The sandbox keeps commands from changing these, since other programs run what they hold. */
    private static final List<String> GUARDED = List.of(
            ".git/hooks", ".git/config", ".gitconfig", ".gitmodules", ".claude", ".mcp.json", ".vscode", ".idea");

    private final Environment environment;
    private final UserSettings files;
    private final SandboxSettings sandbox;
    private final Path directory;
    private final Path home;
    private Confinement confinement;

    private ClaudeConfinement(Environment environment, UserSettings files, SandboxSettings sandbox, Path directory) {
        this.environment = environment;
        this.files = files;
        this.sandbox = sandbox;
        this.directory = directory;
        this.home = Folders.real(environment.userHome());
        // Only Claude's own proxy can keep a command to some domains, so such a list leaves the check no network.
        this.confinement = Confinement.closed(sandbox.allowsEveryDomain());
    }

    /** Returns empty if the sandbox is off, as it always is on Windows. */
    static Optional<Confinement> of(Environment environment, Path directory, boolean confined) {
        UserSettings files = UserSettings.withProject(environment, directory);
        SandboxSettings sandbox = SandboxSettings.of(files, environment, directory, null, confined);
        return sandbox.isOn() && !OperatingSystem.WINDOWS
                ? Optional.of(new ClaudeConfinement(environment, files, sandbox, Folders.real(directory)).build())
                : Optional.empty();
    }

    private Confinement build() {
        set(Objects.requireNonNull(directory.getRoot()), Level.READ);

        Predicate<Path> mayOpen =
                place -> sandbox.bounds().map(bounds -> bounds.mayOpen(place)).orElse(true);
        // Java ignores TMPDIR, so its builds need /tmp too.
        Stream.of(Path.of("/tmp"), environment.tempDirectory())
                .map(Folders::real)
                .filter(mayOpen)
                .forEach(folder -> set(folder, Level.WRITE));
        // A home inside a temporary folder is not opened along with it.
        confinement = confinement.levelOf(home) == Level.WRITE ? confinement.with(home, Level.READ) : confinement;
        set(directory, Level.WRITE);
        // Listed by itself, .git can't be moved aside along with its guarded files.
        Path git = directory.resolve(".git");
        set(git, Files.isRegularFile(git) ? Level.READ : Level.WRITE);
        sandbox.places(SandboxPaths.ALLOW_WRITE).stream()
                .filter(AnchoredGlob::isWholeFolder)
                .forEach(place -> set(Folders.real(place.start()), Level.WRITE));

        hide();
        confinement = PackageCaches.openedIn(confinement, environment, mayOpen);
        GUARDED.forEach(name -> confinement = confinement.restricting(directory.resolve(name), Level.READ));
        sandbox.places(SandboxPaths.DENY_WRITE).forEach(place -> restrict(place, Level.READ));
        obeyDenyRules(rule -> rule.tool().equals("Edit"), Level.READ);
        obeyDenyRules(ClaudeRule::concernsReading, Level.HIDDEN);
        return confinement;
    }

    /** People often hide their whole home and open the project again, so a hidden folder keeps what is listed in it. */
    private void hide() {
        Confinement open = confinement;
        set(Folders.real(home.resolve(".ssh")), Level.HIDDEN);
        for (AnchoredGlob place : sandbox.unreadable()) {
            if (place.isWholeFolder()) {
                set(Folders.real(place.start()), Level.HIDDEN);
            } else {
                restrict(place, Level.HIDDEN);
            }
        }
        sandbox.places(SandboxPaths.ALLOW_READ).stream()
                .filter(AnchoredGlob::isWholeFolder)
                .map(place -> Folders.real(place.start()))
                .forEach(place -> set(place, open.levelOf(place)));
    }

    /** The sandbox also enforces the {@code deny} rules on files. */
    private void obeyDenyRules(Predicate<ClaudeRule> chosen, Level most) {
        Path project = Repositories.projectOf(directory, home);
        for (SettingsSource source : files.all()) {
            DeniedPaths relative = new DeniedPaths(project, home);
            source.rules("deny").filter(chosen.and(ClaudeRule::namesFiles)).forEach(rule -> {
                if (rule.isRelative()) {
                    relative.addRelative(rule.path());
                    return;
                }
                rule.places(source.anchor(), home).forEach(place -> restrict(place, most));
                if (source.followsWorkingDirectory()) {
                    rule.places(directory, home).forEach(place -> restrict(place, most));
                }
            });
            for (Denial denial : relative.deniedBy(source.file().path())) {
                confinement =
                        confinement.restricting(new FileSearch(project, Integer.MAX_VALUE, denial.covers()), most);
            }
        }
    }

    private void restrict(AnchoredGlob place, Level most) {
        Path start = Folders.real(place.start());
        confinement = place.isWholeFolder()
                ? confinement.restricting(start, most)
                : confinement.restricting(FileSearch.of(start, place.rest()), most);
    }

    private void set(Path place, Level level) {
        confinement = confinement.with(place, level);
    }
}
