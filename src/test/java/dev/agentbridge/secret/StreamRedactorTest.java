package dev.agentbridge.secret;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamRedactorTest {
    private static final String BODY = "a1b2c3d4".repeat(8);
    private static final List<String> KEYS = List.of(
            "sk-ant-api03-" + BODY,
            "sk-" + BODY,
            "rk_live_" + BODY,
            "key_" + BODY,
            "crsr_" + BODY,
            "ghp_" + BODY,
            "github_pat_" + BODY,
            "glpat-" + BODY,
            "npm_" + BODY.substring(0, 36),
            "xoxb-" + BODY,
            "ya29.A" + BODY,
            "https://hooks.slack.com/services/T01/B02/" + BODY,
            "postgres://app:p@ss-w0rd@db.example/app",
            "postgres://app:hunter2@localhost",
            "https://x:ghp_" + BODY + "@localhost/?password=hunter2",
            "jdbc:mysql://db/app?password=hunter2",
            "-----BEGIN PGP PRIVATE KEY BLOCK-----\n> Version: 2\n>\n> " + BODY + "\n> " + BODY + "\n> a1b2c3d4a1\n",
            "-----BEGIN PRIVATE KEY-----\\n\" +\n\"" + BODY + "\\n\" +\n\"-----END PRIVATE KEY-----",
            "AKIA" + "A1B2".repeat(4),
            "ASIA" + "A1B2".repeat(4),
            "AIza" + BODY.substring(0, 35),
            "eyJ" + BODY + ".eyJ" + BODY + "." + BODY,
            "-----BEGIN RSA PRIVATE KEY-----\n" + BODY + "\n-----END RSA PRIVATE KEY-----");
    private static final List<String> FILLERS = List.of(
            " ",
            "\n",
            "\n-",
            "\\n",
            ". ",
            "=",
            "\"",
            " task",
            " ta",
            " --- ",
            " key_value ",
            " é😀 ",
            " sk-1 ",
            " ${A:-",
            " a%20",
            "\033[0;31m");

    @Test
    void anySplitGivesWhatRedactingTheWholeGives() {
        Random random = new Random(8);
        for (int round = 0; round < 3000; round++) {
            StringBuilder text = new StringBuilder();
            for (int part = 0; part < 4; part++) {
                text.append(FILLERS.get(random.nextInt(FILLERS.size())));
                text.append(random.nextBoolean() ? KEYS.get(random.nextInt(KEYS.size())) : "");
            }
            StreamRedactor redactor = Redaction.KEYS_ONLY.forStream();
            StringBuilder passed = new StringBuilder();
            int longest = 1 + random.nextInt(40);
            for (int at = 0; at < text.length(); ) {
                int next = Math.min(text.length(), at + 1 + random.nextInt(longest));
                passed.append(redactor.accept(text.substring(at, next)));
                at = next;
            }

            assertThat(passed + redactor.flush()).as("%s", text).isEqualTo(Redaction.hideKeys(text.toString()));
        }
    }

    @Test
    void ordinaryTextIsNotHeldBack() {
        StreamRedactor redactor = Redaction.KEYS_ONLY.forStream();

        for (String piece : List.of("Hello", " world.", " Two file", "s", " and a task", "\n- item", " a/b.java")) {
            assertThat(redactor.accept(piece)).isEqualTo(piece);
        }
    }

    @Test
    void aGivenSecretIsHiddenAtAnySplit() {
        String text = "none: open/sesame-1, open/door";
        for (int split = 0; split <= text.length(); split++) {
            StreamRedactor redactor = new Redaction(List.of("open/sesame-1", "none")).forStream();

            assertThat(redactor.accept(text.substring(0, split)) + redactor.accept(text.substring(split)))
                    .isEqualTo("none: [REDACTED], open/door");
        }
    }

    @Test
    void aCharacterIsNeverSplit() {
        StreamRedactor redactor = Redaction.KEYS_ONLY.forStream();

        assertThat(redactor.accept("a\uD83D")).isEqualTo("a");
        assertThat(redactor.accept("\uDE00")).isEqualTo("😀");
    }

    @ParameterizedTest
    @ValueSource(strings = {"eyJ", "-----BEGIN PRIVATE KEY-----", "https://"})
    void whatIsHeldBackIsBounded(String opening) {
        StreamRedactor redactor = Redaction.KEYS_ONLY.forStream();
        redactor.accept(opening);
        for (int i = 0; i < 100; i++) {
            redactor.accept("x".repeat(1000));
        }

        assertThat(redactor.flush()).hasSizeLessThan(20_000);
    }
}
