package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.config.Environment;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChildEnvironmentTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "GITHUB_TOKEN",
                "GH_TOKEN_2",
                "OPENAI_API_KEY",
                "COMPUTER_USE_API_KEY",
                "AWS_SECRET_ACCESS_KEY",
                "AWS_ACCESS_KEY_ID",
                "PGPASSWORD",
                "MYSQL_PWD",
                "DB_PASS",
                "npm_config__authToken",
                "NPM_CONFIG__AUTH",
                "SENTRY_DSN",
                "GITLAB_PAT",
                "SLACK_WEBHOOK_URL",
                "SSH_PRIVATE_KEY",
                "ConnectionStrings__Main",
                "BW_SESSION",
                "CLAUDE_CODE_OAUTH_TOKEN",
                "CURSOR_API_KEY",
                "CLAUDE_CODE_MESSAGING_SOCKET",
                "CLAUDE_PROJECT_DIR"
            })
    void holdsBack(String name) {
        assertThat(inherited(name)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "PATH",
                "PWD",
                "OLDPWD",
                "SSH_AUTH_SOCK",
                "SSH_ASKPASS",
                "https_proxy",
                "GIT_AUTHOR_NAME",
                "XAUTHORITY",
                "AWS_SHARED_CREDENTIALS_FILE",
                "DB_PASSWORD_FILE",
                "PASSWORD_STORE_DIR",
                "MAX_THINKING_TOKENS",
                "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
                "TOKENIZERS_PARALLELISM",
                "GIT_CONFIG_KEY_0",
                "KEYBOARD_LAYOUT",
                "MONKEY",
                "DBUS_SESSION_BUS_ADDRESS",
                "AGENT_CLI_CREDENTIAL_STORE",
                "CLAUDE_CODE_SKIP_BEDROCK_AUTH",
                "_"
            })
    void passesOn(String name) {
        assertThat(inherited(name)).containsExactly(Map.entry(name, "value"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://app:PASSWORD@db.example/app",
                "postgres://app:a/b#c@db.example/app",
                "postgres://app:$ecretPass@db.example/app",
                "postgres://app:{Xy7kkk9q@db.example/app",
                "postgres://app:12345#abc@db.example/app",
                "--user bob --password hunter2",
                "-u bob:hunter2 https://api.example",
                "-h db.example -uroot -phunter2",
                "password: hunter2",
                "host=db.example user=a pass=hunter2",
                "https://0123456789abcdef0123456789abcdef01234567@git.example/x.git",
                "https://api.example/v1?key=0123456789abcdef0123",
                "scott/tiger123@db.example:1521/orcl",
                "Server=db.example;Password=/hunter2",
                "{\"db\":{\"host\":\"localhost\"},\"mail\":{\"password\":\"hunter2\"}}",
                "{\"host\":\"localhost\",\"stripe_secret\":\"hunter2\"}",
                "-Dserver=localhost -Dapi.token=hunter2",
                "redis://localhost:1,redis://:hunter2@cache.example",
                "jdbc:postgresql://db.example/app?user=app&password=hunter2",
                "jdbc:oracle:thin:app/hunter2@db.example:1521/app",
                "app:hunter2@tcp(db.example:3306)/app",
                "Server=tcp:db.example,1433;User Id=app;Pwd=hunter2;",
                "host=db.example user=app password='hunter2'",
                "DefaultEndpointsProtocol=https;AccountName=a;AccountKey=aHVudGVyMg==",
                "https://api.example/v1?access_token=hunter2",
                "-Xmx1g -Djavax.net.ssl.keyStorePassword=hunter2",
                "{\"db\": {\"password\": \"hunter2\"}}",
                "ghp_" + "a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2",
                "http://me:ghp_" + "a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2@localhost"
            })
    void holdsBackAValueWithASecretInIt(String value) {
        assertThat(inherited(Map.of("PLAIN", value))).isEmpty();
        assertThat(inherited(Map.of("PLAIN", value, "AGENT_BRIDGE_PASS_ENV", "PLAIN")))
                .containsEntry("PLAIN", value);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://app:hunter2@localhost:5432/app",
                "postgres://app:hunter2@[::1]/app",
                "postgres://app@db.example:5432/app",
                "https://registry.example:8443/@scope/name",
                "jdbc:postgresql://127.0.0.1/app?user=app&password=hunter2",
                "app:hunter2@tcp(127.0.0.1:3306)/app",
                "Server=localhost,1433;User Id=sa;Password=hunter2;",
                "Data Source=.\\SQLEXPRESS;Password=hunter2",
                "di=01;34:*.sig=00;90:*.token=00;90",
                "() { local token=$1; PWD=/tmp run; }",
                "{\"db\":{\"host\":\"localhost\",\"password\":\"hunter2\"}}",
                "http://localhost:8888/?token=hunter2",
                "-u bob:hunter2 http://localhost:8080",
                "-h 127.0.0.1 -uroot -phunter2",
                "scott/tiger123@localhost:1521/orcl",
                "postgres://app:${DB_PASSWORD}@db.example/app",
                "postgres://app:$DB_PASSWORD@db.example/app",
                "-Xmx2g -Dapi.token=/run/secrets/api -Dcache.key=main -Dproxy.bypass=a.example",
                "-O2 -Rpass=inline -u main -pthread",
                "--user 1000:1000 --password-file /run/pw --no-password --token $TOKEN",
                "[sudo] password for %p: ",
                "npm/10.8.2 node/v22.1.0 linux x64 workspaces/false",
                "ssh://git@git.example:2222/a/b.git",
                "git@git.example:a/b.git",
                "https://a-long-organisation-name@dev.example/a/_git/b",
                "https://app.example:8443?email=me@corp.example",
                "library/node@sha256:1234abcd actions/checkout@v4 a/b@refs/heads/main",
                "() { curl --token $token -d password=$pw; }",
                "/usr/bin:/opt/node@20/bin"
            })
    void passesOnAValueWithNoSecretOrOneForThisMachine(String value) {
        assertThat(inherited(Map.of("PLAIN", value))).containsEntry("PLAIN", value);
    }

    private static Map<String, String> inherited(String name) {
        return inherited(Map.of(name, "value"));
    }

    private static Map<String, String> inherited(Map<String, String> variables) {
        return new ChildEnvironment(new Vendors(Wiring.VENDORS)).of(new Environment(variables, Path.of("/")), Set.of());
    }
}
