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
 * @param variable the setting that names it
 * @param howToInstall a phrase of advice
 * @param ownPlaces where the vendor's installer may put it, besides {@code ~/.local/bin}
 * @param sharedNames other names for it, which other programs have too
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
     * An editor started from the desktop may lack the installers' folders on its PATH. Links stay unresolved, since the
     * CLIs update themselves by moving one.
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

    /** Told by where the file really lies, since asking a stranger's program would mean running it. */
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
