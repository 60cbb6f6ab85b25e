package dev.agentbridge.workspace.copy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Relocation;
import java.nio.file.Path;

/**
 * The path by which the caller reaches a workspace. It may lead through a link, and so be plainer than the real one.
 * Their commands were written for that path, since it is what {@code $PWD} holds in their shell.
 *
 * @param typed leads to the root, or to a folder inside it
 */
record CallersPath(Path root, Path typed) {
    /** The shell's directory if that is in the workspace, or else the way there from the home directory. */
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

    /** True if a command that is right for this path, or for the real one, is read the same way in a copy there. */
    boolean suits(Path tree) {
        return Relocation.needsNoNewQuoting(root, tree)
                && Relocation.needsNoNewQuoting(typed, tree.resolve(root.relativize(Folders.real(typed))));
    }
}
