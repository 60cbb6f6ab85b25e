package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Confinement.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The folders outside a project that build tools write to, even when they download nothing. */
public final class PackageCaches {
    /** Where a tool keeps its settings or programs beside its cache, only the cache is listed. */
    private static final List<String> IN_HOME = List.of(
            ".cache",
            "Library/Caches",
            ".npm",
            ".yarn/berry/cache",
            ".local/share/pnpm/store",
            ".bun/install/cache",
            ".m2/repository",
            ".m2/wrapper",
            ".gradle",
            ".ivy2/cache",
            ".cargo/registry",
            ".cargo/git",
            "go/pkg",
            ".nuget/packages");

    private static final List<String> VARIABLES =
            List.of("XDG_CACHE_HOME", "npm_config_cache", "GRADLE_USER_HOME", "GOCACHE", "GOMODCACHE", "UV_CACHE_DIR");

    /** Gradle needs its whole folder, so what it would run or read there in later builds is kept from change. */
    private static final List<String> SETTINGS =
            List.of("gradle.properties", "init.d", "init.gradle", "init.gradle.kts");

    private PackageCaches() {}

    /** Makes each existing cache writable if it is readable, and the user's settings have no rule against that. */
    public static Confinement openedIn(Confinement confinement, Environment environment, Predicate<Path> mayOpen) {
        Path home = Folders.real(environment.userHome());
        List<Path> caches = Stream.concat(
                        IN_HOME.stream().map(home::resolve),
                        VARIABLES.stream().flatMap(name -> environment.path(name).stream()))
                .filter(Files::isDirectory)
                .map(Folders::real)
                .filter(cache -> !home.startsWith(cache) && confinement.levelOf(cache) == Level.READ)
                .filter(mayOpen)
                .toList();
        Confinement opened = confinement;
        for (Path cache : caches) {
            opened = opened.with(cache, Level.WRITE);
            for (String name : SETTINGS) {
                if (Files.exists(cache.resolve(name))) {
                    opened = opened.restricting(cache.resolve(name), Level.READ);
                }
            }
        }
        return opened;
    }
}
