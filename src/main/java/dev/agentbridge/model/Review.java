package dev.agentbridge.model;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One question for several agents at once, always read-only.
 *
 * @param reviewers empty for the agents on the user's list, or else the usual ones
 * @param diff the changes to attach: {@code uncommitted}, {@code staged}, those since a git ref, or {@code A...B}
 * @param host the vendor whose program asks, when the door knows it
 * @param vocabulary words the error of a reviewer that fails, which becomes a part of the review's answer
 */
public record Review(
        String tool,
        String question,
        List<Target> reviewers,
        @Nullable String diff,
        @Nullable Path directory,
        @Nullable String host,
        Vocabulary vocabulary) {
    public static final String TOOL = "second_opinion";

    /** Stands for the first agent besides the host that has room. No text can name it, since no agent's name has a colon. */
    public static final Target ANOTHER = new Target(":another", null);
}
