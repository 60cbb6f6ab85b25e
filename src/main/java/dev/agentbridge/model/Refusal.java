package dev.agentbridge.model;

/** Why nothing was started. The message names the cause and the fix. */
public final class Refusal extends RuntimeException {
    public enum Reason {
        /** The request can't be met as things stand, because of a rule, a missing file or the state of a job. */
        INVALID,
        /** The request is wrong in itself, such as one with an empty task. A terminal reports it as wrong usage. */
        MISUSE,
        /** This server or machine is at capacity, so the same call may work later. */
        BUSY,
        NOT_INSTALLED,
        /** Every plan that could take the work is at its limit or in its reserve. */
        NO_ROOM,
        /** The write must be confined, and the agent's sandbox doesn't start on this machine. */
        NO_SANDBOX
    }

    private final Reason reason;

    public Refusal(String message) {
        this(Reason.INVALID, message);
    }

    public Refusal(Reason reason, String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
