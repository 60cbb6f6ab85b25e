package dev.agentbridge.cli.plugin;

import dev.agentbridge.process.Daemons;

/** Notices when the process that started this one has gone. */
final class ParentExit {
    private static final long POLL_MILLIS = 200;

    private ParentExit() {}

    /**
     * Runs the action on a thread of its own. {@link ProcessHandle#onExit} would run it on the common pool, whose only
     * thread on two cores may be busy with a walk of the workspace.
     */
    static void then(Runnable action) {
        ProcessHandle.current()
                .parent()
                .ifPresent(parent -> Daemons.thread("parent-exit", () -> {
                            try {
                                while (parent.isAlive()) {
                                    Thread.sleep(POLL_MILLIS);
                                }
                                action.run();
                            } catch (InterruptedException e) {
                                Thread.currentThread().interrupt();
                            }
                        })
                        .start());
    }
}
