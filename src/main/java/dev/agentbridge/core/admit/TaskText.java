package dev.agentbridge.core.admit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.model.Refusal;

/** Checks a text that a caller wrote for an agent: a task, a question or a steering message. */
final class TaskText {
    private static final int MAX_TASK_BYTES = 4 << 20;

    private TaskText() {}

    /** {@code noun} is what a refusal calls the text. */
    static void check(String noun, String text) {

        if (text.isBlank()) {
            throw new Refusal(
                    Refusal.Reason.MISUSE,
                    "The " + noun + " is empty. Write it out in full: the other agent sees nothing else.");
        }
        if (text.length() > MAX_TASK_BYTES
                || (text.length() > MAX_TASK_BYTES / 3 && text.getBytes(UTF_8).length > MAX_TASK_BYTES)) {
            throw new Refusal(
                    "The " + noun + " is over the limit of 4 MB. Put the material in a file and name its path.");
        }
    }
}
