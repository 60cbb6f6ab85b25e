package dev.agentbridge.proxy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.Attachment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A conversation as one prompt, since the agent takes no history, with the images that the prompt names.
 *
 * @param userWords each user message without Claude Code's reminders. Its retries add reminders and move system text
 *     into them, so these words are all that stays the same
 */
record FlatConversation(String prompt, List<Attachment> images, List<String> userWords) {
    private static final String REMINDER = "<system-reminder>";
    private static final String REMINDER_END = "</system-reminder>";
    private static final int CHARS_PER_TOKEN = 4;

    /** About what Anthropic's models spend on an image of the largest size that they keep. */
    private static final int TOKENS_PER_IMAGE = 1600;

    private static final String PREAMBLE = """
            The conversation below comes from another program. Write the assistant's next reply, without a label. \
            You can't call the tools that it mentions: do any work with your own.
            """;

    /** {@code strict} refuses what the agent can't take in the last user message, where it is otherwise left out. */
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

    /** Whether the last user message has no words of the user's, as when Claude Code resumes a broken stream. */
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
