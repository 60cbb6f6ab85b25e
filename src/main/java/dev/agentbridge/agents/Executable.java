package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.process.Executables;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a vendor's CLI is found.
 *
 * @param variable the environment variable with which the user can give its path
 * @param howToInstall the start of a sentence that tells the user how to install it
 * @param ownPlaces where the vendor's installer may put it, besides {@code ~/.local/bin}
 * @param sharedNames other names under which it is installed, but which unrelated programs use too
 */
public record Executable(
        String name, String variable, String howToInstall, List<String> ownPlaces, List<String> sharedNames) {
    public Executable(String name, String variable, String howToInstall, List<String> ownPlaces) {
        this(name, variable, howToInstall, ownPlaces, List.of());
    }

    public Optional<Path> find(Environment environment) {
        return find(environment, List.of());
    }

    /**
     * Looks for the CLI on the PATH and then in the installers' folders, which an editor that was started from the
     * desktop may lack on its PATH. Links are not resolved, because the CLIs update themselves by repointing a link.
     */
    public Optional<Path> find(Environment environment, List<String> lastResorts) {
        Stream<String> usual = Stream.of(
                        usualPlaces(name),
                        ownPlaces.stream(),
                        underSharedName(environment).map(Path::toString),
                        lastResorts.stream())
                .flatMap(places -> places);
        return environment
                .get(variable)
                .map(Stream::of)
                .orElse(usual)
                .flatMap(place -> Executables.find(place, environment).stream())
                .findFirst();
    }

    /**
     * Finds the CLI under its shared names. It is recognised by the real path of the file, because asking for its
     * version might run an unrelated program.
     */
    public Stream<Path> underSharedName(Environment environment) {
        return sharedNames.stream()
                .flatMap(Executable::usualPlaces)
                .flatMap(place -> Executables.find(place, environment).stream())
                .filter(file -> Folders.upFrom(Folders.real(file)).anyMatch(at -> at.endsWith(name)));
    }

    public String advice(Environment environment) {
        String problem = environment
                .get(variable)
                .map(chosen ->
                        variable + " is \"" + chosen + "\", which is not an executable file or a program on the PATH.")
                .orElse(name + " was not found on the PATH.");
        return problem + " " + howToInstall + ", or set " + variable + " to its full path.";
    }

    private static Stream<String> usualPlaces(String name) {
        return Stream.of(name, "~/.local/bin/" + name);
    }
}
