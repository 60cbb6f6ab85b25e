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
            .env      | DB="Server=db;Password=Summer24;Tls=1" | It is Summer24.             | It is [REDACTED].
            .env      | DB=jdbc:x://db?password=Summer24&a=b   | It is Summer24.             | It is [REDACTED].
            .env      | DB=root:Summer24@tcp(db:3306)/app      | It is Summer24.             | It is [REDACTED].
            prod.json | {"db":{"password":"Summer24"}}         | It is Summer24.             | It is [REDACTED].
            .env      | REDIS_KEY_PREFIX=session               | see session.test.js         | see session.test.js
            .env      | AUTH_TOKEN_HEADER=Authorization        | no Authorization header     | no Authorization header
            .env      | PASSWORD_RESET_URL=http://localhost:80 | GET http://localhost:80/a   | GET http://localhost:80/a
            .env      | API_KEY=your-key-here                  | write your-key-here         | write your-key-here
            .env      | BASIC_AUTH=admin:swordfish             | It is swordfish.            | It is [REDACTED].
            .env      | NODE_ENV=development                   | in development mode         | in development mode
            .env      | API=https://staging.example/v1         | GET https://staging.example/v1 | GET https://staging.example/v1
            .netrc    | machine a login b password swordfish   | It is swordfish.            | It is [REDACTED].
            .pgpass   | db:5432:app:ann:swordfish              | It is swordfish.            | It is [REDACTED].
            prod.xml  | <password>swordfish</password>         | It is swordfish.            | It is [REDACTED].
            users.csv | name,password;ann,swordfish            | It is swordfish.            | It is [REDACTED].
            .vault_pass | swordfish                            | It is swordfish.            | It is [REDACTED].
            .env      | ADMIN_PW=swordfish                     | It is swordfish.            | It is [REDACTED].
            secrets.yml | password: correct horse staple # old | Try correct horse staple.   | Try [REDACTED].
            .env      | SALT=xKqPzLmWvRtY                      | salted by xKqPzLmWvRtY      | salted by [REDACTED]
            .env      | ADMIN=Tr0ub4d&r                        | as Tr0ub4d&r                | as [REDACTED]
            .env      | APP_NAME=ShopFront                     | 1: APP_NAME=ShopFront       | 1: [REDACTED]
            .env      | APP_NAME=ShopFront                     | ShopFrontTest failed        | ShopFrontTest failed
            .env      | MODEL=claude-sonnet-4-5-20250929       | ask claude-sonnet-4-5-20250929 | ask claude-sonnet-4-5-20250929
            .env      | TZ=Europe/Berlin                       | run TZ=Europe/Berlin make   | run TZ=Europe/Berlin make
            a.go      | if err != nil {                        | add if err != nil { here    | add if err != nil { here
            a.py      | from collections import OrderedDict    | from collections import OrderedDict | from collections import OrderedDict
            a.c       | price = base * loyalty / margin + 7;   | price = base * loyalty / margin + 7; | [REDACTED]
            a.java    | var x = base64Encode(someValue);       | base64Encode(someValue); fails | base64Encode(someValue); fails
            """)
    void hidesWhatIsQuotedAndLeavesOrdinaryWords(String file, String line, String text, String shown) {
        QuotedLines quoted = new QuotedLines(text);

        assertThat(quoted.lookFor(Path.of(file), "\r\n  " + line.replace(";ann", "\r\nann") + "\r\n"))
                .isEqualTo(!text.equals(shown));
        assertThat(quoted.hide(text)).isEqualTo(shown);
    }
}
