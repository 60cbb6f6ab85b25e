package dev.agentbridge.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LongStringsTest {
    private static final String[] PIECES = {"a", " ", "é", "😀", "\\n", "\\\"", "\\\\", "\\u00e9", "\\ud83d\\ude00"};

    @Test
    void aTextThatIsShortenedAsItArrivesStaysValidAndKeepsTheEndsOfEachString() throws IOException {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            StringBuilder text = new StringBuilder();
            random.ints(600_000, 0, PIECES.length).forEach(piece -> text.append(PIECES[piece]));
            byte[] whole = ("{\"text\":\"first " + text + " last\",\"data\":\"" + "Ab".repeat(500_000) + "\",\"id\":7}")
                    .getBytes(UTF_8);

            byte[] buffer = new byte[whole.length];
            int length = 0;
            for (int at = 0; at < whole.length; ) {
                int count = Math.min(whole.length - at, 1 + random.nextInt(500_000));
                System.arraycopy(whole, at, buffer, length, count);
                at += count;
                length = LongStrings.shorten(buffer, length + count);
            }

            JsonNode read = Json.mapper().readTree(buffer, 0, length);
            assertThat(length).isLessThan(900_000);
            assertThat(read.path("text").asText())
                    .startsWith("first ")
                    .endsWith(" last")
                    .containsOnlyOnce("[...]");
            assertThat(read.path("text").asText().codePoints().distinct().mapToObj(Character::toString))
                    .allMatch("first last[.]é😀\n\"\\"::contains);
            assertThat(read.path("id").asInt()).isEqualTo(7);
        }
    }

    @Test
    void noCutLeavesHalfAKeyThatWouldPassForAnOrdinaryWord() throws IOException {
        String key = "ghp_" + "a1B2".repeat(9);
        for (String separator : List.of(" ", "\\n", ",", "é")) {
            String kept = shortened((key + separator).repeat(30_000));

            assertThat(kept.replace(key, "")).contains("[...]").doesNotContainPattern("\\w");
        }
    }

    @Test
    void aPastedListWithoutSpacesIsNotTakenForAnImage() throws IOException {
        String list = "order-1234,".repeat(5_000);

        assertThat(shortened(list)).isEqualTo(list);
        assertThat(shortened("data:image/png;base64," + "Ab/+".repeat(15_000))).hasSizeLessThan(15_000);
    }

    private static String shortened(String escaped) throws IOException {
        byte[] bytes = ('"' + escaped + '"').getBytes(UTF_8);
        return Json.mapper()
                .readTree(bytes, 0, LongStrings.shorten(bytes, bytes.length))
                .asText();
    }
}
