package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.HostHooks;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A message of the user's, split into their own words and what Codex's editor extension or app put before them, such as
 * the selection and the open tabs.
 */
record EditorMessage(String attached, String words) {
    /** The selection may hold the heading too, so only the last one counts. */
    private static final Pattern PARTS = Pattern.compile(
            "(?s)\\s*+(# .*)\\R## My request(?: for Codex)?:[ \\t]*+(?:\\R|$)(.*)|\\s*+()## My request for Codex:(.*)");

    private static final Pattern ACTIVE_FILE = Pattern.compile("(?m)^## Active file: (.+)$");

    static EditorMessage of(String text) {
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches()) {
            return new EditorMessage("", text);
        }
        return parts.group(1) != null
                ? new EditorMessage(parts.group(1).strip(), parts.group(2).strip())
                : new EditorMessage("", parts.group(4).strip());
    }

    void addTo(ConversationCollector collector) {
        if (!attached.isEmpty()) {
            ACTIVE_FILE
                    .matcher(attached)
                    .results()
                    .forEach(file -> collector.places().path(file.group(1).strip()));
            collector.set(ConversationCollector.Part.ATTACHED, attached);
        }
        if (!words.equals(HostHooks.CARRY_ON)) {
            collector.said(
                    words.isBlank() && !attached.isEmpty() ? "(No words, only what the editor attached.)" : words, "");
        }
    }
}
