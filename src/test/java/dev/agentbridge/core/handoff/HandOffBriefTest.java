package dev.agentbridge.core.handoff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.TouchedPlaces;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.Gist;
import dev.agentbridge.config.Environment;
import dev.agentbridge.secret.Redaction;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HandOffBriefTest {
    private static final Path NOWHERE = Path.of("/nonexistent");
    private static final List<String> PIECES = List.of("a", "é", "😀", "\n", "word ", "\r\n");

    @Test
    void anyConversationFitsKeepsItsLastMessageAndCountsWhatWasCut() {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            ConversationCollector collected = new ConversationCollector(
                    Redaction.KEYS_ONLY,
                    new TouchedPlaces(NOWHERE, new Environment(Map.of("HOME", NOWHERE.toString()), NOWHERE)));
            int messages = 1 + random.nextInt(12);
            for (int i = 1; i <= messages; i++) {
                collected.nextRow();
                collected.said("message " + i + ":" + text(random), "");
                collected.nextRow();
                collected.replied(Gist.Speaker.HOST, text(random));
            }
            Stream.of(ConversationCollector.Part.values()).forEach(part -> collected.set(part, text(random)));

            String brief = new HandOffBrief(
                            "Host",
                            collected.after(0),
                            false,
                            text(random),
                            "t".repeat(random.nextInt(20_000)),
                            "n".repeat(random.nextInt(3200)))
                    .text();

            int kept = brief.split("\nmessage ", -1).length - 1;
            assertThat(brief.getBytes(UTF_8).length).as("seed %d", seed).isLessThanOrEqualTo(100_000);
            assertThat(UTF_8.newEncoder().canEncode(brief))
                    .as("seed %d splits no character", seed)
                    .isTrue();
            for (int i = messages - kept + 1; i <= messages; i++) {
                assertThat(brief).contains("\nmessage " + i + ":");
            }
            assertThat(kept).as("seed %d", seed).isPositive();
            assertThat(brief.contains("100 KB: " + (messages - kept) + " message"))
                    .as("seed %d", seed)
                    .isEqualTo(kept < messages);
        }
    }

    private static String text(Random random) {
        return PIECES.get(random.nextInt(PIECES.size())).repeat(random.nextInt(random.nextBoolean() ? 50 : 40_000))
                + ".";
    }
}
