package dev.agentbridge.secret;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFormatsTest {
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
}
