package dev.agentbridge.acp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.secret.Redaction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChatHistoryTest {
    private static final String OWN_KEY = "own\"key-of-no-format";
    private static final Redaction SECRETS = new Redaction(List.of(OWN_KEY));

    @TempDir
    Path directory;

    @Test
    void textCutAtArbitraryPointsIsStoredWholeJoinedAndWithoutKeys() throws IOException {
        List<String> words = List.of(
                "plain words ",
                "日本語😀",
                "\"quoted\"\n",
                "x".repeat(700),
                " " + OWN_KEY + " ",
                " sk-ant-" + "Ab3".repeat(30) + " ",
                "\n-----BEGIN PRIVATE KEY-----\n" + "MIIEvQ\n".repeat(300) + "-----END PRIVATE KEY-----\n");
        Random random = new Random(7);
        for (int round = 0; round < 30; round++) {
            String text = random.ints(30, 0, words.size()).mapToObj(words::get).collect(Collectors.joining());
            ChatHistory transcript = new ChatHistory(directory.resolve("round" + round));
            int pieces = 0;
            try (TurnWriter writer = new TurnWriter(transcript::nextTurn)) {
                TurnStream stream = new TurnStream(update -> {}, writer, SECRETS, directory);
                for (int start = 0, end; start < text.length(); start = end, pieces++) {
                    end = Math.min(text.length(), start + 1 + random.nextInt(120));
                    stream.on(new AgentEvent.Text(text.substring(start, end), false));
                }
                stream.finish("");
            }

            List<JsonNode> updates = replay(transcript);
            assertThat(Editor.text(updates, Updates.MESSAGE)).isEqualTo(SECRETS.hide(text));
            assertThat(updates.size()).isLessThan(pieces / 4);
            assertThat(Files.readString(transcript.turns().get(0))).doesNotContain("Ab3", "MIIEvQ", "of-no-format");
        }
    }

    @Test
    void aTornLineLosesOnlyItselfAndAnUnclosedWriterNothing() throws IOException {
        ChatHistory transcript = new ChatHistory(directory);
        try (TurnWriter first = new TurnWriter(transcript::nextTurn);
                TurnWriter second = new TurnWriter(transcript::nextTurn)) {
            first.add(Updates.text(Updates.THOUGHT, "one"));
            first.add(Updates.text(Updates.MESSAGE, "two"));
            Files.writeString(transcript.turns().get(0), "{\"sessionUpdate\":\"agent_mess", StandardOpenOption.APPEND);
            second.add(Updates.text(Updates.MESSAGE, "three"));

            assertThat(replay(transcript))
                    .containsExactly(
                            Updates.text(Updates.THOUGHT, "one"),
                            Updates.text(Updates.MESSAGE, "two"),
                            Updates.text(Updates.MESSAGE, "three"));
        }
    }

    @Test
    void aRecapKeepsTheEndOfALongHistory() {
        ChatHistory transcript = new ChatHistory(directory);
        try (TurnWriter writer = new TurnWriter(transcript::nextTurn)) {
            writer.add(Updates.text(Updates.USER, "oldest"));
            assertThat(Recap.of(transcript.turns(), List.of()))
                    .as("before any answer")
                    .isEmpty();
            writer.add(Updates.text(Updates.MESSAGE, "filler ".repeat(100_000)));
            writer.add(Updates.text(Updates.THOUGHT, "private"));
            writer.add(Updates.text(Updates.USER, "newest"));
        }

        assertThat(((Gathered.Quotation) Recap.of(transcript.turns(), List.of()).get(1)).text())
                .hasSizeLessThan(201_000)
                .contains("User: newest")
                .doesNotContain("oldest", "private");
    }

    private static List<JsonNode> replay(ChatHistory transcript) {
        List<JsonNode> updates = new ArrayList<>();
        transcript.replay(updates::add, Set.of());
        return updates;
    }
}
