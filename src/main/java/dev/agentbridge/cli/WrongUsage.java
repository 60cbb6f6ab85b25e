package dev.agentbridge.cli;

/** A mistake on the command line that only the command itself can see. */
final class WrongUsage extends RuntimeException {
    private static final long serialVersionUID = 1L;

    WrongUsage(String message) {
        super(message);
    }
}
