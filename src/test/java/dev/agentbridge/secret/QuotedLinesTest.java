package dev.agentbridge.secret;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotedLinesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            .env      | DB_PASSWORD=swordfish                  | It is swordfish.            | It is [REDACTED].
            .env      | export PW="two words here" # mine      | got 'two words here'        | got '[REDACTED]'
            .env      | DB=postgres://app:hunter22@db/app      | login hunter22 failed       | login [REDACTED] failed
            prod.json | {"a": 1, "signing": "VeryHushHush"}    | VeryHushHush                | [REDACTED]
            plan.txt  | We buy the rival in March.             | 3: We buy the rival in March. | 3: [REDACTED]
            .netrc    | machine a login b password x81-k92-q7z | x81-k92-q7z was refused     | [REDACTED] was refused
            .env      | POSTGRES_PASSWORD=postgres             | postgres is down            | postgres is down
            .env      | NODE_ENV=development                   | in development mode         | in development mode
            .env      | API=https://staging.example/v1         | GET https://staging.example/v1 | GET https://staging.example/v1
            a.java    | var x = base64Encode(someValue);       | base64Encode(someValue); fails | base64Encode(someValue); fails
            """)
    void hidesWhatIsQuotedAndLeavesOrdinaryWords(String file, String line, String text, String shown) {
        QuotedLines quoted = new QuotedLines(text);

        assertThat(quoted.lookFor(Path.of(file), "\r\n  " + line + "\r\n")).isEqualTo(!text.equals(shown));
        assertThat(quoted.hide(text)).isEqualTo(shown);
    }
}
