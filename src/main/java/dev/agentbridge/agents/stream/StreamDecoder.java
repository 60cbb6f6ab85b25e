package dev.agentbridge.agents.stream;

import dev.agentbridge.json.JsonView;

/** Reads one run's output into its {@link Transcript}, skipping whatever it doesn't know. */
public interface StreamDecoder {
    /** Reads one line of output. The view is valid only during the call. */
    void event(JsonView event);

    /** Handles a line that was too long to read. {@code head} is its start, without spaces. */
    void skipped(String head);

    /** Classifies the run. {@code diagnostics} is what the CLI printed besides its events. */
    CliReport report(String diagnostics);
}
