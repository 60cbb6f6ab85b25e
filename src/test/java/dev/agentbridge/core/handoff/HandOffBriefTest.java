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
            ConversationCollector collected = conversation();
            int messages = 1 + random.nextInt(12);
            for (int i = 1; i <= messages; i++) {
                collected.nextRow();
                collected.said("message " + i + ":" + text(random), "");
                collected.nextRow();
                collected.replied(Gist.Speaker.HOST, text(random));
            }
            Stream.of(ConversationCollector.Part.values()).forEach(part -> collected.set(part, text(random)));
            for (int i = random.nextInt(9); i > 0; i--) {
                collected.background().instructions("skill-" + i, text(random), NOWHERE);
                collected.background().ticket("ticket " + i, text(random));
                collected.background().finding("page " + i, text(random));
                collected.background().leftOut("tool-" + i);
            }
            String task = "t".repeat(random.nextBoolean() ? 61_440 : random.nextInt(20_000)) + ".";

            String brief = new HandOffBrief(
                            "Host", collected.after(0), false, text(random), task, "n".repeat(random.nextInt(3200)))
                    .text();

            int kept = brief.split("\nmessage ", -1).length - 1;
            assertThat(brief.getBytes(UTF_8).length).as("seed %d", seed).isLessThanOrEqualTo(100_000);
            assertThat(UTF_8.newEncoder().canEncode(brief))
                    .as("seed %d splits no character", seed)
                    .isTrue();
            for (int i = messages - kept + 1; i <= messages; i++) {
                assertThat(brief).contains("\nmessage " + i + ":");
            }
            assertThat(brief).as("seed %d", seed).contains("## Your task now\n\n" + task + "\n");
            assertThat(kept).as("seed %d", seed).isPositive();
            assertThat(brief.contains("100 KB: " + (messages - kept) + " message"))
                    .as("seed %d", seed)
                    .isEqualTo(kept < messages);
        }
    }

    @Test
    void aPlanThatIsTheTaskIsNotRepeated() {
        String plan = "1. Log in with swordfish.\n" + "2. Rename the parser.\n".repeat(20);
        ConversationCollector collected = conversation();
        collected.nextRow();
        collected.replied(Gist.Speaker.HOST, plan);
        collected.set(ConversationCollector.Part.PLAN, plan);
        Gist cleaned = collected.after(0).withText(text -> text.replace("swordfish", Redaction.HIDDEN));

        assertThat(new HandOffBrief("Host", cleaned, false, "", "Build this:\n\n" + plan, "").text())
                .containsOnlyOnce("1. Log in");
        assertThat(new HandOffBrief("Host", cleaned, false, "", "Review it.", "").text())
                .contains("## The plan\n\n> 1. Log in", "## Host replied");
    }

    @Test
    void aHugeSkillIsCutAndLeavesRoomForTheCommandAndTheTicket() {
        ConversationCollector collected = conversation();
        collected.nextRow();
        collected.said("/fix 42", "");
        for (int i = 0; i < 8; i++) {
            collected.background().finding("page " + i, "words ".repeat(9000));
        }
        collected.background().instructions("fix", "Fix it, and add a test.", null);
        collected.background().instructions("huge", "A rule.\n".repeat(9000), NOWHERE);
        collected.background().ticket("$ gh issue view 42", "It crashes.");

        assertThat(new HandOffBrief("Host", collected.after(0), false, "", "t".repeat(60_000), "").text())
                .containsSubsequence(
                        "| Fix it, and add a test.\n\n",
                        "/huge (in use, from " + NOWHERE + ")",
                        "(The rest is cut",
                        "> It crashes.\n\n",
                        "> page 2",
                        "are cut: 2 in all");
    }

    @Test
    void aSessionThatHasTheStartGetsOnlyNewSkillsAndResults() {
        ConversationCollector collected = conversation();
        for (String age : List.of("old", "new")) {
            collected.nextRow();
            collected.background().instructions(age, age + " skill", null);
            collected.background().ticket(age, age + " ticket");
            collected.background().leftOut(age + "-tool");
        }

        assertThat(new HandOffBrief("Host", collected.after(1), true, "", "", "").text())
                .contains("new skill", "new ticket", "new-tool")
                .doesNotContain("old skill", "old ticket", "old-tool");
    }

    private static ConversationCollector conversation() {
        return new ConversationCollector(
                Redaction.KEYS_ONLY,
                new TouchedPlaces(NOWHERE, new Environment(Map.of("HOME", NOWHERE.toString()), NOWHERE)));
    }

    private static String text(Random random) {
        return PIECES.get(random.nextInt(PIECES.size())).repeat(random.nextInt(random.nextBoolean() ? 50 : 40_000))
                + ".";
    }
}
