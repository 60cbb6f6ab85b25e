package dev.agentbridge.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ScreenTest {
    @Test
    void anyTextInAnyPiecesKeepsItsLettersAndLosesItsControls() {
        Random random = new Random(3);
        String alphabet = "aé£日\n\r\t\0\u001b\u007f\u0085\u009b";
        for (int round = 0; round < 2000; round++) {
            String text = random.ints(8, 0, alphabet.length())
                            .mapToObj(i -> alphabet.substring(i, i + 1))
                            .collect(Collectors.joining())
                    + "\n";
            byte[] bytes = text.getBytes(UTF_8);
            int cut = random.nextInt(bytes.length);
            ByteArrayOutputStream terminal = new ByteArrayOutputStream();
            Screen screen = new Screen(new PrintStream(terminal));

            screen.write(bytes, 0, cut);
            screen.write(bytes, cut, bytes.length - cut);

            assertThat(terminal.toString(UTF_8))
                    .isEqualTo(text.replaceAll("\r(?!\n)", "^M")
                            .replace("\0", "^@")
                            .replace("\u001b", "^[")
                            .replace("\u007f", "^?")
                            .replace("\u0085", "<U+0085>")
                            .replace("\u009b", "<U+009B>"));
        }
    }
}
