package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.HostHooks;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A message of the user's, split into their own words and what Codex's editor extension or app put before them, such as
 * the selection and the open tabs.
 */
record EditorMessage(String attached, String words) {
    /** Each of their headings ends with a colon. The selection may hold the last heading too, so only the last such line counts. */
    private static final Pattern PARTS = Pattern.compile(
            "(?s)\\s*+(?:(# [^\\n]*:\\h*+(?=\\R).*)\\R)?## My request(?: for Codex)?:\\h*+(?:\\R|$)(.*)");

    private static final Pattern ACTIVE_FILE = Pattern.compile("(?m)^## Active file: (.+)$");

    static EditorMessage of(String text) {
        Matcher parts = PARTS.matcher(text);
        return parts.matches()
                ? new EditorMessage(
                        Objects.toString(parts.group(1), "").strip(),
                        parts.group(2).strip())
                : new EditorMessage("", text);
    }

    void addTo(ConversationCollector collector, boolean hasImage) {
        if (!attached.isEmpty()) {
            collector.attached(
                    attached,
                    ACTIVE_FILE
                            .matcher(attached)
                            .results()
                            .map(file -> file.group(1).strip())
                            .toList());
        }
        String said = hasImage ? (words + "\n" + ConversationCollector.IMAGE).strip() : words;
        if (!said.equals(HostHooks.CARRY_ON)) {
            collector.said(
                    said.isBlank() && !attached.isEmpty() ? "(No words, only what the editor attached.)" : said, "");
        }
    }
}
