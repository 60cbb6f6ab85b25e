package dev.agentbridge.agents.claude;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.cursor.Cursor;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Permission;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.testing.Jsons;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PermissionRulesTest {
    private static final Delegates CURSOR =
            new Delegates(List.of(Cursor.VENDOR.descriptor()), List.of(), List.of(), List.of());
    private static final PermissionRules FOR_CURSOR = new PermissionRules(CURSOR);

    @TempDir
    Path directory;

    @Test
    void theRecommendedRulesPassTheCheck() throws IOException {
        Finding finding = check(FOR_CURSOR.recommended());

        assertThat(finding.level()).isEqualTo(Finding.Level.OK);
        assertThat(finding.detail())
                .isEqualTo("read-only calls to Cursor run without asking, and write calls ask first");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                          | WARNING | asks before each ask_cursor
            {"allow": ["mcp__agent-bridge__ask_cursor"]}                | WARNING | asks before each job_result
            {"allow": ["mcp__agent-bridge"]}                            | OK      | also run without asking
            {"allow": ["mcp__agent-bridge__*"]}                         | OK      | also run without asking
            {"allow": ["mcp__*"]}                                       | WARNING | asks before each ask_cursor
            {"allow": ["mcp__agent-bridge"], "ask": ["mcp__*"]}         | WARNING | asks before each ask_cursor
            {"allow": ["mcp__agent-bridge"], "deny": ["mcp__agent-*"]}  | FAILED  | a deny rule
            {"allow": [}                                                | FAILED  | line 1
            """)
    void saysWhatTheRulesAmountTo(String permissions, Finding.Level level, String detail) throws IOException {
        Finding finding = check("{\"permissions\": " + permissions + "}");
        assertThat(finding.level()).isEqualTo(level);
        assertThat(finding.detail()).contains(detail);
    }

    private Finding check(String settings) throws IOException {
        return FOR_CURSOR.check(List.of(
                directory.resolve("missing.json"), Files.writeString(directory.resolve("settings.json"), settings)));
    }

    @Test
    void grantingAddsWhatIsMissingAndKeepsEveryOtherByte() throws IOException {
        String settings = """
                \uFEFF{ // mine\r
                \t"permissions": {\r
                \t\t"allow": [\r
                \t\t\t"mcp__agent-bridge__job_result",\r
                \t\t\t"Read(é])"%s // last, ]\r
                %s\t\t],\r
                \t\t"ask": ["Bash"%s]\r
                \t}, "n": [[1.0], {}]\r
                }""";
        Path file = Files.writeString(directory.resolve("settings.json"), settings.formatted("", "", ""));
        String added = Stream.of("ask_cursor", "list_cursor_models", "second_opinion", "bridge_status")
                .map(tool -> "\t\t\t\"mcp__agent-bridge__" + tool + "\"")
                .collect(Collectors.joining(",\r\n", "", "\r\n"));

        assertThat(grant(file).detail()).startsWith("set in").endsWith("write calls ask first");
        assertThat(grant(file).detail()).startsWith("already");

        assertThat(Files.readString(file))
                .isEqualTo(settings.formatted(",", added, ", \"mcp__agent-bridge__ask_cursor(mode:write)\""));
    }

    @Test
    void grantingMakesAMissingFileAndLeavesAFaultyOneOrADenyRuleAlone() throws IOException {
        Path file = directory.resolve("new/settings.json");
        assertThat(grant(file).level()).isEqualTo(Finding.Level.OK);
        assertThat(Jsons.parse(Files.readString(file))).isEqualTo(Jsons.parse(FOR_CURSOR.recommended()));

        Files.writeString(file, "{\"permissions\": {\"ask\": \"Bash\"}}");
        assertThat(grant(file).detail()).contains("line 1: expected a list for \"ask\"");
        assertThat(file).hasContent("{\"permissions\": {\"ask\": \"Bash\"}}");

        Files.writeString(file, "{\"permissions\": {\"deny\": [\"mcp__agent-bridge\"]}}");
        assertThat(grant(file).detail()).contains("a deny rule");
    }

    private Finding grant(Path settings) throws IOException {
        return new PermissionGrants(settings, new InstallRecord(directory.resolve("installed.json")))
                .grant(CURSOR, Permission.READS);
    }
}
