package dev.agentbridge.secret;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFormatsTest {
    private static final String LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC".repeat(2);
    private static final String KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + (LINE + "\n").repeat(3)
            + "c2hvcnQgbGluZQ==\n-----END RSA PRIVATE KEY-----";

    @ParameterizedTest
    @CsvSource({
        "hf_, aB3d, 9", "gsk_, aB3d, 13", "xai-, aB3d, 20", "pypi-AgE, aB3d, 20", "dckr_pat_, aB3d, 7",
                "glrt-, aB3d, 5",
        "ya29., aB3d, 20", "GOCSPX-, aB3d, 7", "hvs., aB3d, 20", "dop_v1_, 0a1b, 16", "dapi, 0a1b, 8",
                "shpat_, 0a1b, 8",
        "whsec_, aB3d, 8", "xapp-1-, aB3d, 9", "AGE-SECRET-KEY-1QQ, A1B2, 14",
                "hooks.slack.com/services/T01/B02/, aB3d, 6"
    })
    void hidesOtherPrefixedKeys(String prefix, String piece, int times) {
        assertThat(Redaction.hideKeys("a = " + prefix + piece.repeat(times) + "."))
                .isEqualTo("a = [REDACTED].");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://app:%s@db.example/app",
                "url = \"redis://:%s@10.0.0.7:6379\"",
                "mongodb://app:%s@localhost:1,db.example:2/app",
                "amqp://app:%s@localhost.example.com",
                "(https://me@corp.example:%s@git.example/a.git)",
                "jdbc:postgresql://db.example/app?user=app&password=%s&ssl=true",
                "jdbc:sqlserver://db.example:1433;user=app;password=%s;"
            })
    void hidesOnlyThePasswordOfAUrl(String form) {
        for (String password : List.of("hunter2", "p@ss:w0rd!", "$3cr3t%41", "12345678")) {
            assertThat(Redaction.hideKeys(form.formatted(password))).isEqualTo(form.formatted("[REDACTED]"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://app:hunter2@localhost:5432/app, or redis://:hunter2@127.0.0.1.",
                "postgres://app:hunter2@[::1]/app?password=hunter2",
                "postgres://app:${DB_PASSWORD}@db/app postgres://$USER:$DB_PASS@db postgres://a:$(cat pw)@db",
                "f'postgres://{user}:{password}@{host}' 'mysql://%s:%s@%s' amqp://a:{{ .Values.pw }}@mq",
                "postgres://user:password@host/db postgres://user:<password>@host https://a:****@host",
                "\"postgres://\" + user + \":\" + password + \"@\" + host",
                "https://example.com:8443/@scope/name https://example.com:8443?mail=a@b.example ssh://git@host:22/a",
                "hf_hub_download_with_retries_and_a_long_name(hvs.some_attribute_with_a_very_long_name)",
                "if line == '-----BEGIN PRIVATE KEY-----':\n    inside = True\nelif line == '-----END PRIVATE KEY-----':",
                "-----BEGIN CERTIFICATE-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCMIIEvQIB\n-----END CERTIFICATE-----"
            })
    void leavesLoopbackPlaceholdersAndCodeAlone(String text) {
        assertThat(Redaction.hideKeys(text)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s", "+%s", "-%s", " %s", "> > %s", "    12\t%s", "+    \"%s\\n\" +", "keys/id.pem:7:%s"})
    void hidesAPrivateKeyBehindAnyPrefixWholeOrCutOff(String form) {
        String pgp = KEY.replace("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK")
                .replaceFirst("\n", "\nVersion: GnuPG v2\n\n")
                .replace("==\n", "==\n=AbCd\n");
        for (String key : form.startsWith("keys") ? List.of(KEY) : List.of(KEY, pgp)) {
            String shown = key.lines().map(form::formatted).collect(Collectors.joining("\n"));
            String cutOff = shown.substring(0, shown.lastIndexOf(LINE) + (form.startsWith("keys") ? 64 : 20));

            for (String text : List.of(shown, cutOff)) {
                assertThat(Redaction.hideKeys("Before it.\n" + text + "\nAfter it."))
                        .startsWith("Before it.\n")
                        .endsWith("\nAfter it.")
                        .doesNotContain("MIIE", "c2hv");
            }
        }
    }

    @Test
    void hidesTheEndOfAPrivateKeyAtTheTopOfAHunk() {
        String hunk =
                "@@ -9,3 +9,4 @@ tls:\n " + KEY.substring(KEY.lastIndexOf(LINE)).replace("\n", "\n ") + "\n+port: 1";

        assertThat(Redaction.hideKeys(hunk)).isEqualTo("@@ -9,3 +9,4 @@ tls:\n [REDACTED]\n+port: 1");
    }

    @Test
    void hidesGivenValuesButNotPlaceholders() {
        Redaction secrets = new Redaction(List.of("provider-7734", "none", "required"));

        assertThat(secrets.hide("none required, only provider-7734")).isEqualTo("none required, only [REDACTED]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sk-ant-api03-", "sk-proj-", "sk-", "ghp_", "github_pat_", "xoxb-", "glpat-", "sk_live_"})
    void hidesKeysInKnownFormats(String prefix) {
        String key = prefix + "a1B2".repeat(10);

        assertThat(Redaction.hideKeys("KEY=" + key + "\n-" + key + " \"a\\n" + key + "\""))
                .isEqualTo("KEY=[REDACTED]\n-[REDACTED] \"a\\n[REDACTED]\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "9fceb02d0ae598e95dc970b74767f19372d61af8",
                "src/main/java/dev/agentbridge/core/Delegator.java",
                "task-ant-colony-optimisation-benchmark",
                "c1a0de00-0000-4000-8000-000000000001",
                "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg=="
            })
    void leavesHashesAndPathsAlone(String text) {
        assertThat(Redaction.hideKeys(text)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "${GH_TOKEN:-",
                "${GH_TOKEN-",
                "> -",
                "Bearer%20",
                "token%3d",
                "\033[31m",
                "\\033[1;31m",
                "\033[K",
                "\\u0022",
                "\\x20",
                "\\040"
            })
    void hidesAKeyBehindAnEscapeOrAShellsDefault(String lead) {
        String text = lead + "ghp_" + "a1B2".repeat(9) + " end";

        assertThat(Redaction.hideKeys(text)).isEqualTo(lead + "[REDACTED] end");
        for (int split = 0; split <= text.length(); split++) {
            StreamRedactor stream = Redaction.KEYS_ONLY.forStream();
            assertThat(stream.accept(text.substring(0, split)) + stream.accept(text.substring(split)) + stream.flush())
                    .isEqualTo(lead + "[REDACTED] end");
        }
    }
}
