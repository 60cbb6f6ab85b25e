package dev.agentbridge.process;

import dev.agentbridge.model.Relocation;
import org.jspecify.annotations.Nullable;

/** A sandbox program, which runs a command within a {@link Confinement}. */
public interface Confiner {
    /** A command that is ready to start. {@code cleanUp} must run once all of its processes are gone. */
    record Confined(Command command, Runnable cleanUp) {}

    /** The name by which a user knows this sandbox. */
    String name();

    /** True if a command that works in a private copy also finds that copy at the workspace's own path. */
    boolean redirects();

    /**
     * Returns the command inside the sandbox. Nothing is started. It throws a {@code Refusal} if the sandbox is not installed, or can't express the confinement.
     *
     * @param confinement one that is {@linkplain Confinement#settled settled}
     * @param copy the private copy in which the command works, if any
     */
    Confined confine(Command command, Confinement confinement, @Nullable Relocation copy);
}
