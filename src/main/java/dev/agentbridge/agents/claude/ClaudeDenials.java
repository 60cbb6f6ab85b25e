package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AnchoredGlob;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.DeniedPaths;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the files that Claude's settings keep it from reading. An {@code ask} rule counts as a denial, since nobody is
 * there to ask. The files that Claude's sandbox hides count too.
 */
final class ClaudeDenials {

    private final Environment environment;

    ClaudeDenials(Environment environment) {
        this.environment = environment;
    }

    /**
     * Returns the denials in the user's own settings, and in those of the company that manages this machine or login.
     */
    List<Denial> outsideProject(Path directory) {
        Path project = Repositories.projectOf(directory, environment.userHome());
        List<Denial> denials = new ArrayList<>(read(SettingsSource.user(environment), project));
        SettingsSource.managed(environment, project).forEach(source -> denials.addAll(read(source, project)));
        return denials;
    }

    /** The variables that the sandbox hides from commands in that directory. */
    Set<String> variables(Path directory) {
        return Stream.of(
                        Stream.of(SettingsSource.user(environment)),
                        SettingsSource.managed(environment, directory).stream(),
                        Repositories.projectFolders(directory, environment.userHome()).stream()
                                .flatMap(folder -> SettingsSource.in(folder).stream()))
                .flatMap(sources -> sources)
                .flatMap(source ->
                        source.json().at("/sandbox/credentials/envVars").valueStream())
                .map(variable -> variable.path("name").asText())
                .collect(Collectors.toSet());
    }

    List<Denial> in(Path folder) {
        List<Denial> denials = new ArrayList<>();
        for (SettingsSource source : SettingsSource.in(folder)) {
            // In the home folder, the user's own file lies where a project's would, but its paths start elsewhere.
            if (!source.json().isEmpty() && !Folders.isSame(source.file().path(), Claude.settingsFile(environment))) {
                denials.addAll(read(source, folder));
            }
        }
        return denials;
    }

    private List<Denial> read(SettingsSource source, Path project) {
        List<Denial> denials = new ArrayList<>();
        for (String kind : ClaudeRule.RESTRICTIONS) {
            DeniedPaths paths = new DeniedPaths(project, environment.userHome());
            source.rules(kind).filter(ClaudeRule::concernsReading).forEach(rule -> add(rule, source, paths));
            denials.addAll(paths.deniedBy(source.file().path()));
        }
        for (AnchoredGlob hidden : SandboxPaths.hiddenBy(source, source.anchor(), environment.userHome())) {
            denials.add(new Denial(source.file().path(), stillHidden(hidden, source, project)));
        }
        return denials;
    }

    /**
     * Returns a test for the hidden files that no {@code allowRead} entry opens again. People often hide their whole
     * home folder from the sandbox and then open the project. A project's settings may open the project in that way,
     * but can't open something that another settings file hides inside the project.
     */
    private Predicate<Path> stillHidden(AnchoredGlob hidden, SettingsSource source, Path project) {
        boolean isWholeFolder = hidden.rest().matches("\\**");
        boolean surrounds = project.startsWith(hidden.start()) && !project.equals(hidden.start());
        List<Predicate<Path>> reopened = Stream.concat(
                        Stream.of(source),
                        surrounds && isWholeFolder ? SettingsSource.in(project).stream() : Stream.empty())
                .flatMap(file -> SandboxPaths.reopenedBy(file, file.anchor(), environment.userHome()).stream())
                .filter(open -> open.start().startsWith(hidden.start()))
                .<Predicate<Path>>map(open -> isWholeFolder ? open.matcher() : open.start()::equals)
                .toList();
        return hidden.matcher().and(file -> reopened.stream().noneMatch(open -> open.test(file)));
    }

    private void add(ClaudeRule rule, SettingsSource source, DeniedPaths paths) {
        if (rule.coversWholeTool()) {
            paths.addEverything();
        } else if (rule.isRelative()) {
            paths.addRelative(rule.path());
        } else {
            rule.places(source.anchor(), environment.userHome()).forEach(paths::add);
            if (rule.isAnchored() && source.followsWorkingDirectory()) {
                paths.addRelative("." + rule.path());
            }
        }
    }
}
