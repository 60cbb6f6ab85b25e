package dev.agentbridge.workspace.git;

import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Switches off the hooks that are set in git's configuration, which git runs whatever {@code core.hooksPath} says. */
final class ConfiguredHooks {
    /** Git has had such hooks since 2.54. That version can switch one off only by its name, and later ones by its event. */
    static final int FIRST_MINOR = 54;

    /** The events that our own commands cause. */
    private static final List<String> EVENTS = List.of(
            "pre-commit",
            "prepare-commit-msg",
            "commit-msg",
            "post-commit",
            "post-checkout",
            "pre-auto-gc",
            "post-index-change",
            "reference-transaction");

    private ConfiguredHooks() {}

    static Git.Runner off(Git.Runner git, int minorVersion) throws IOException {
        if (minorVersion < FIRST_MINOR) {
            return git;
        }
        List<String> names = minorVersion == FIRST_MINOR ? names(git) : EVENTS;
        if (names.stream().anyMatch(name -> name.contains("="))) {
            throw new IOException("its configuration names a hook that git 2.54 can't switch off. Update git");
        }
        return git.with(names.stream()
                .flatMap(name -> Stream.of("-c", "hook." + name + ".enabled=false"))
                .toArray(String[]::new));
    }

    static List<String> names(Git.Runner git) throws IOException {
        return BytePath.listedIn(git.attempt("config", "-z", "--name-only", "--get-regexp", "^hook\\..*\\.event$"))
                .stream()
                .map(key -> key.text().replaceAll("^hook\\.|\\.event$", ""))
                .distinct()
                .toList();
    }
}
