package dev.agentbridge.cli.terminal;

/** A mistake on the command line that only the command itself can see. */
public final class WrongUsage extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public WrongUsage(String message) {
        super(message);
    }
}
