package dev.agentbridge.mcp.tool;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Refusal;
import java.io.File;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads the arguments whose meaning depends on where the client works: a {@code cwd}, and the job name {@code last}. */
public record Here(Bridge bridge, Tool.Call call) {
    private static final String LAST = "last";

    /** True if this {@code cwd} is missing or relative, so that the client's own directory matters. */
    public static boolean dependsOnClient(@Nullable String cwd) {
        return cwd == null || !(new File(cwd).isAbsolute() || cwd.matches("~([/\\\\].*)?"));
    }

    public static boolean isLast(@Nullable String jobName) {
        return LAST.equals(jobName);
    }

    /**
     * Returns the directory for a request, or null to let the core choose.
     *
     * @param continues true if the call goes on from a session or a job, which has a directory of its own
     */
    public @Nullable Path directory(@Nullable String cwd, boolean continues) {
        Path moved = call.directory();
        if (cwd != null) {
            return bridge.resolveDirectory(cwd, moved);
        }
        return moved == null || continues ? null : bridge.resolveDirectory(moved.toString());
    }

    /** Returns a name under which the core finds the job that the caller means. */
    public String jobName(String name) {
        Path moved = call.directory();
        return moved != null && isLast(name) ? bridge.lastJobIn(moved).id() : name;
    }

    /**
     * Refuses a write without {@code cwd} that would go on in the worktree that the client has left, since the caller
     * may have meant either.
     */
    public void checkWriteGoesOnIn(Path directory, String argument) {
        Path moved = call.directory();
        if (moved != null && RootChooser.areSiblingWorktrees(moved, directory)) {
            throw new Refusal(
                    "That " + argument + " belongs to " + directory + ", and you are now in another worktree, " + moved
                            + ". To write in the first, name it in the call. To write where you are, leave out "
                            + argument + ".");
        }
    }
}
