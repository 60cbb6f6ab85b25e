package dev.agentbridge.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ColumnsTest {
    private static final List<String> PIECES =
            List.of("a", "word", " ", "é", "日", "한", "😀", "✅", "𠮷", "@|bold ", "|@");

    @Test
    void wrapsAtSpacesAndCutsWithAnEllipsis() {
        assertThat(Columns.wrap("one two three abcdefghij", 7)).containsExactly("one two", "three", "abcdefg", "hij");
        assertThat(Columns.cut("exactly", 7)).isEqualTo("exactly");
        assertThat(Columns.cut("one two three", 7)).startsWith("one tw").endsWith("…");
    }

    @Test
    void anyTextFitsAndWrappingLosesOnlySpaces() {
        Random random = new Random(28);
        for (int i = 0; i < 500; i++) {
            String text = random.ints(random.nextInt(60), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .collect(Collectors.joining());
            int width = 10 + random.nextInt(30);

            List<String> lines = Columns.wrap(text, width);

            assertThat(String.join("", lines).replace(" ", "")).isEqualTo(text.replace(" ", ""));
            assertThat(lines).allSatisfy(line -> assertFits(line, width));
            assertFits(Columns.cut(text, width), width);
        }
    }

    private static void assertFits(String line, int width) {
        assertThat(line.codePoints()).noneMatch(point -> Character.getType(point) == Character.SURROGATE);
        assertThat(line.codePoints().map(point -> point > 0x2700 ? 2 : 1).sum())
                .as(line)
                .isLessThanOrEqualTo(width);
    }
}
