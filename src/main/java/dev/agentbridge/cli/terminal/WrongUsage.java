package dev.agentbridge.cli.terminal;

/** A mistake on the command line that picocli cannot detect, and that the command itself finds. */
public final class WrongUsage extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public WrongUsage(String message) {
        super(message);
    }
}
