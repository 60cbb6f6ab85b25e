package dev.agentbridge.model;

import java.nio.file.Path;
import java.util.List;

/**
 * A piece of text that agent-bridge collected for an agent. Only {@code Disclosure} may read a quotation or a diff, so
 * neither can become part of a prompt before the rules have been applied to it.
 */
public sealed interface Gathered {
    /** Our own wording, or words that the caller wrote for the agent. */
    record Wording(String words) implements Gathered {}

    /**
     * Text that may quote any file, such as a check's output or another agent's reply.
     *
     * @param origins the paths and commands from which it came, as far as they are known
     */
    record Quotation(String text, List<String> origins) implements Gathered {}

    /**
     * A patch in git's format, or a part of one.
     *
     * @param root the directory to which its paths are relative
     * @param openHeader the {@code diff --git} line of the file in which a part begins; empty for a whole patch
     */
    record Diff(Path root, String text, String openHeader) implements Gathered {
        public Diff(Path root, String text) {
            this(root, text, "");
        }

        public boolean isEmpty() {
            return text.isBlank();
        }
    }
}
