package dev.agentbridge.install;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;

class WindowsProgramTest {
    @Test
    void aCharacterThatEndsInABackslashsByteSurvivesTheArgumentFile() {
        Charset japanese = Charset.forName("windows-31j");

        String bytes = new String(WindowsProgram.line("C:\\能", japanese), ISO_8859_1);

        // java.exe treats any byte that equals a backslash as an escape for the next byte.
        assertThat(new String(bytes.replaceAll("\\\\(.)", "$1").getBytes(ISO_8859_1), japanese))
                .isEqualTo("\"C:\\能\"\r\n");
    }
}
