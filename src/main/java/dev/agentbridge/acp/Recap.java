package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The latest part of a chat's history as text, for an agent that no longer has the conversation. */
final class Recap {
    private static final int MAX_CHARS = 200_000;

    private final StringBuilder text = new StringBuilder();

    /** The places that the text may have come from. Their rules apply to the agent that is given the text. */
    private final Set<String> origins = new LinkedHashSet<>();

    private String speaker = "";
    private boolean answered;

    private Recap() {}

    /** Returns the recap of these turns, or an empty list if no agent said or did anything in them. */
    static List<Gathered> of(List<Path> turns, List<Path> earlierDirectories) {
        Recap recap = new Recap();
        earlierDirectories.forEach(directory -> recap.origins.add(directory.toString()));
        for (Path turn : turns) {
            recap.speaker = "";
            ChatHistory.read(turn, recap::add);
        }
        return !recap.answered
                ? List.of()
                : List.of(
                        new Gathered.Wording(
                                "This conversation began in an earlier session, which is recorded here. The new message follows it.\n<earlier_conversation>\n"),
                        new Gathered.Quotation(
                                Excerpts.tail(recap.text.toString().strip(), MAX_CHARS), List.copyOf(recap.origins)),
                        new Gathered.Wording("\n</earlier_conversation>\n\n"));
    }

    private void add(JsonNode update) {
        JsonNode content = update.path("content");
        origins.addAll(content.findValuesAsText("uri"));
        origins.addAll(update.path("locations").findValuesAsText("path"));
        switch (update.path("sessionUpdate").asText()) {
            case Updates.USER ->
                say(
                        "User",
                        content.has("text")
                                ? content.path("text").asText()
                                : " [attached: " + content.findPath("uri").asText("an image") + "] ");
            case Updates.MESSAGE -> say("Assistant", content.path("text").asText());
            case "tool_call" -> {
                if (!Updates.isOurs(update)) {
                    origins.add(update.path("title").asText());
                    say("Assistant", "\n[" + update.path("title").asText() + "]\n");
                }
            }
            default -> {}
        }
    }

    private void say(String who, String words) {
        if (!who.equals(speaker)) {
            text.append("\n\n").append(who).append(": ");
            speaker = who;
        }
        answered |= who.equals("Assistant");
        text.append(words);
        if (text.length() > 2 * MAX_CHARS) {
            text.delete(0, text.length() - MAX_CHARS - 2);
        }
    }
}
