package dev.agentbridge.workspace.git;

import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.util.List;

/** Switches off the hooks that are set in git's configuration. Since 2.54, git runs them whatever {@code core.hooksPath} says. */
public final class ConfiguredHooks {
    /** The events that a command can cause without reaching another repository. Git 2.55 can switch each one off. */
    public static final List<String> EVENTS = List.of(
            "pre-commit",
            "pre-merge-commit",
            "prepare-commit-msg",
            "commit-msg",
            "post-commit",
            "post-checkout",
            "post-merge",
            "post-rewrite",
            "pre-rebase",
            "pre-auto-gc",
            "post-index-change",
            "reference-transaction");

    private ConfiguredHooks() {}

    static Git.Runner offByEvent(Git.Runner git) {
        return off(git, EVENTS);
    }

    /** Git 2.54 can switch a hook off only by its name. */
    static Git.Runner offByName(Git.Runner git) throws IOException {
        List<String> names =
                BytePath.listedIn(git.attempt("config", "-z", "--name-only", "--get-regexp", "^hook\\..*\\.event$"))
                        .stream()
                        .map(key -> key.text().replaceAll("^hook\\.|\\.event$", ""))
                        .distinct()
                        .toList();
        if (names.stream().anyMatch(name -> name.contains("="))) {
            throw new IOException("its configuration names a hook that git 2.54 can't switch off. Update git");
        }
        return off(git, names);
    }

    private static Git.Runner off(Git.Runner git, List<String> names) {
        return git.with(names.stream()
                .flatMap(name -> List.of("-c", "hook." + name + ".enabled=false").stream())
                .toArray(String[]::new));
    }
}
