package dev.agentbridge.proxy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.Attachment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A conversation flattened into one prompt, because the agent cannot be given a list of earlier messages.
 *
 * @param images the images that the prompt refers to by name
 * @param userWords the text of each user message, without Claude Code's reminders. When Claude Code retries, it adds
 *     reminders and moves system text into them, so these words are the only part that stays the same
 */
record FlatConversation(String prompt, List<Attachment> images, List<String> userWords) {
    private static final String REMINDER = "<system-reminder>";
    private static final String REMINDER_END = "</system-reminder>";
    private static final int CHARS_PER_TOKEN = 4;

    /** Roughly the tokens that Anthropic's models use for the largest image that they do not scale down. */
    private static final int TOKENS_PER_IMAGE = 1600;

    private static final String PREAMBLE = """
            The conversation below comes from another program. Write the assistant's next reply, without a label. \
            You can't call the tools that it mentions: do any work with your own.
            """;

    /**
     * Reads a request's conversation. Content that the agent cannot take is left out, except that with {@code strict}
     * such content in the last user message is an error.
     */
    static FlatConversation of(JsonNode request, boolean strict) {
        JsonNode system = request.path("system");
        JsonNode messages = request.path("messages");
        if (!messages.isArray() || messages.isEmpty()) {
            throw ApiError.invalid("messages: a list with at least one message is required.");
        }
        ContentReader reader = new ContentReader();
        List<Message> turns = new ArrayList<>();
        if (!system.isMissingNode() && !system.isNull()) {
            turns.add(new Message("system", reader.read(system, "system")));
        }
        int lastTurn = IntStream.range(0, messages.size())
                .filter(i -> messages.get(i).path("role").asText().equals("user"))
                .max()
                .orElse(0);
        for (int i = 0; i < messages.size(); i++) {
            if (strict && i == lastTurn) {
                reader.beStrict();
            }
            JsonNode message = messages.get(i);
            String role = message.path("role").asText();
            if (!List.of("user", "assistant", "system").contains(role)) {
                throw ApiError.invalid("messages." + i + ".role: must be user, assistant or system.");
            }
            turns.add(new Message(role, reader.read(message.path("content"), "messages." + i + ".content")));
        }
        turns.removeIf(turn -> turn.text().isBlank());
        List<String> userWords = turns.stream()
                .filter(turn -> turn.role().equals("user"))
                .map(turn -> withoutReminders(turn.text()))
                .toList();
        if (userWords.isEmpty()) {
            throw ApiError.invalid("messages: at least one user message must have content.");
        }
        return new FlatConversation(
                turns.size() == 1 ? turns.get(0).text() : labelled(turns), reader.images(), userWords);
    }

    static long estimateTokens(long chars) {
        return (chars + CHARS_PER_TOKEN - 1) / CHARS_PER_TOKEN;
    }

    long estimatedTokens() {
        return estimateTokens(prompt.length()) + (long) images.size() * TOKENS_PER_IMAGE;
    }

    /** Returns true if the last user message holds only reminders, as when Claude Code resumes a broken stream. */
    boolean endsInReminder() {
        return lastUserWords().isEmpty();
    }

    String lastUserWords() {
        return userWords.get(userWords.size() - 1);
    }

    private static String withoutReminders(String text) {
        StringBuilder words = new StringBuilder();
        int from = 0;
        while (true) {
            int start = text.indexOf(REMINDER, from);
            int end = start < 0 ? -1 : text.indexOf(REMINDER_END, start);
            if (end < 0) {
                return words.append(text.substring(from).strip()).toString();
            }
            words.append(text.substring(from, start).strip());
            from = end + REMINDER_END.length();
        }
    }

    private static String labelled(List<Message> turns) {
        return turns.stream()
                .map(turn -> "\n" + ContentReader.element(turn.role(), "", turn.text()) + "\n")
                .collect(Collectors.joining("", PREAMBLE, ""));
    }

    private record Message(String role, String text) {}
}
