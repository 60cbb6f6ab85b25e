package dev.agentbridge.store;

/** What became of a steering message that was sent to a job. */
public enum SteeringAnswer {
    TAKEN,
    /**
     * The job can't take the message now, because it is finishing. It may take it later, if its landing fails and
     * it makes another attempt.
     */
    NOT_YET,
    /** Too little of the job's time is left for another attempt. */
    TIME_IS_UP
}
