package dev.agentbridge.cli.plugin;

import dev.agentbridge.process.Daemons;

/** Notices when the process that started this one has gone. */
final class ParentExit {
    private static final long POLL_MILLIS = 200;

    private ParentExit() {}

    /**
     * Runs the action on a thread of its own when the parent exits. {@link ProcessHandle#onExit} would use the common
     * pool. On two cores that pool has only one thread, which may be busy walking the workspace.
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
