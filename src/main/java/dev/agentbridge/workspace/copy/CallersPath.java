package dev.agentbridge.workspace.copy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Relocation;
import java.nio.file.Path;

/**
 * The path by which the caller reaches a workspace. It may lead through a link, and so may lack a space or another
 * special character that the real path has. The caller's commands were written for this path, since it is what
 * {@code $PWD} holds in their shell.
 *
 * @param typed the caller's path to the root, or to a folder inside it
 */
record CallersPath(Path root, Path typed) {
    /**
     * Uses the shell's directory if that is in the workspace, and otherwise the path to the root through the home
     * directory as the environment spells it.
     */
    static CallersPath to(Path root, Environment environment) {
        Path home = environment.userHome();
        Path realHome = Folders.real(home);
        Path fromHome = root.startsWith(realHome) ? home.resolve(realHome.relativize(root)) : root;
        return new CallersPath(
                root,
                environment
                        .path("PWD")
                        .filter(directory -> Folders.real(directory).startsWith(root))
                        .orElse(fromHome));
    }

    /**
     * True if a command that is quoted correctly for the caller's path, or for the real path, needs no more quoting for
     * a copy at {@code tree}.
     */
    boolean suits(Path tree) {
        return Relocation.needsNoNewQuoting(root, tree)
                && Relocation.needsNoNewQuoting(typed, tree.resolve(root.relativize(Folders.real(typed))));
    }
}
