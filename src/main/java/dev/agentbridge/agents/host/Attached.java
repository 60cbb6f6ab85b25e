package dev.agentbridge.agents.host;

import java.nio.file.Path;
import java.util.List;

/**
 * What the user's editor last put into a message, such as the selection.
 *
 * @param files the files that the text comes from, as far as it says
 * @param earlier true if the user has written again since
 */
public record Attached(String text, List<Path> files, boolean earlier) {
    static final Attached NOTHING = new Attached("", List.of(), false);

    Attached withText(String other) {
        return new Attached(other, files, earlier);
    }
}
