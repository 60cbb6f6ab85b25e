package dev.agentbridge.install;

import static dev.agentbridge.install.Finding.Level.FAILED;
import static dev.agentbridge.install.Finding.Level.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox("hé me");

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void connectsTheClientsThatAreThereAndDisconnectsThem(boolean claude, boolean cursor) throws IOException {
        if (claude) {
            sandbox.claude(ClaudeMcp.SCRIPT);
        }
        if (cursor) {
            sandbox.cursor("");
        }

        List<Finding> findings = connect();

        assertThat(findings).noneMatch(finding -> finding.level() == FAILED);
        assertThat(findings.stream().filter(finding -> finding.level() == SKIPPED))
                .hasSize((claude ? 0 : 1) + (cursor ? 0 : 1));
        assertThat(List.of(Files.exists(layout().subagent()), Files.exists(layout().claudeServers())))
                .containsOnly(claude);
        assertThat(List.of(Files.exists(rule()), Files.exists(Layout.cursorServers(sandbox.home()))))
                .containsOnly(cursor);
        assertThat(layout().claudeSettings()).doesNotExist();

        Map<String, String> installed = Trees.describe(sandbox.home(), true);
        connect();
        assertThat(Trees.describe(sandbox.home(), true)).isEqualTo(installed);

        uninstall(false);
        assertThat(PrivateFiles.list(sandbox.home())).isSubsetOf(List.of(layout().claudeServers()));
        assertThat(claudeEntry().isMissingNode()).isTrue();
    }

    @Test
    void anUpgradeReplacesAnUneditedTextButNeverAnEditedOne() throws IOException {
        sandbox.claude(ClaudeMcp.SCRIPT);
        sandbox.cursor("");
        connect();
        for (Path text : List.of(rule(), layout().subagent())) {
            Files.writeString(text, "an earlier release");
            new InstallRecord(layout().recordFile())
                    .put(Section.TEXTS, text, InstallRecord.digest(Files.readAllBytes(text)));
        }
        Files.writeString(layout().subagent(), ", edited", StandardOpenOption.APPEND);

        connect();
        assertThat(rule()).hasBinaryContent(Files.readAllBytes(Path.of("install/agent-bridge.mdc")));
        uninstall(true);

        assertThat(rule()).doesNotExist();
        assertThat(layout().subagent()).hasContent("an earlier release, edited");
    }

    @Test
    void uninstallsFromTheClaudeConfigDirThatWasInstalledInto() throws IOException {
        sandbox.claude(ClaudeMcp.SCRIPT);
        Path profile = Files.createDirectory(sandbox.root().resolve("profile"));
        sandbox.set("CLAUDE_CONFIG_DIR", profile);
        connect();
        assertThat(profile.resolve("agents/cursor-delegate.md")).exists();
        assertThat(profile.resolve(".claude.json")).content().contains("\"alwaysLoad\":true");
        assertThat(sandbox.home().resolve(".claude")).doesNotExist();

        sandbox.unset("CLAUDE_CONFIG_DIR");
        uninstall(false);

        assertThat(profile.resolve("agents")).doesNotExist();
        assertThat(profile.resolve(".claude.json")).content().doesNotContain("agent-bridge");
    }

    @Test
    void keepsTheVariablesOfAClaudeEntryWrittenByHandAndGivesItBack() throws IOException {
        sandbox.claude(ClaudeMcp.SCRIPT);
        JsonNode byHand = writeClaudeEntryByHand();

        connect();
        assertThat(claudeEntry().path("command").asText())
                .isEqualTo(layout().launcher().toString());
        assertThat(claudeEntry().get("env")).isEqualTo(byHand.get("env"));
        uninstall(false);
        assertThat(claudeEntry()).isEqualTo(byHand);
    }

    @Test
    void aRejectedRegistrationLosesNothingAndStopsNothingElse() throws IOException {
        sandbox.claude("case $6 in *alwaysLoad*) echo 'blocked by policy' >&2; exit 1;; esac\n" + ClaudeMcp.SCRIPT);
        sandbox.cursor("");
        JsonNode byHand = writeClaudeEntryByHand();

        assertThat(connect())
                .anyMatch(
                        finding -> finding.level() == FAILED && finding.detail().contains("blocked by policy"));

        assertThat(claudeEntry()).isEqualTo(byHand);
        assertThat(rule()).exists();
    }

    @Test
    void aFailedUninstallCanBeRunAgainAndOnlyPurgeDeletesTheLog() throws IOException {
        sandbox.cursor("");
        connect();
        Path log = sandbox.write(sandbox.state().resolve("log.jsonl"), "{}\n");
        Path config = Layout.cursorServers(sandbox.home());
        String whole = Files.readString(config);
        Files.writeString(config, whole + "}");

        assertThat(uninstall(true)).anyMatch(finding -> finding.level() == FAILED);
        Files.writeString(config, whole);
        uninstall(false);

        assertThat(config).doesNotExist();
        assertThat(PrivateFiles.list(sandbox.state())).containsExactly(log);
        uninstall(true);
        assertThat(sandbox.state()).doesNotExist();
    }

    @Test
    void uninstallPassesOverFilesThatNeverHadOurEntry() throws IOException {
        sandbox.cursor("");
        Path broken = sandbox.write(Layout.cursorServers(sandbox.home()), "{\"mcpServers\": {");
        connect();
        StandIn claude = sandbox.claude(ClaudeMcp.SCRIPT);
        sandbox.write(layout().claudeServers(), "{}");

        assertThat(uninstall(false)).extracting(Finding::subject).containsExactly("rule", "program");
        assertThat(sandbox.state()).doesNotExist();
        assertThat(broken).hasContent("{\"mcpServers\": {");
        assertThat(claude.calls()).isEmpty();
    }

    private JsonNode writeClaudeEntryByHand() throws IOException {
        JsonNode entry =
                Jsons.object("command", "java", "args", List.of("-jar", "bridge.jar"), "env", Jsons.object("A", "1"));
        Files.writeString(
                layout().claudeServers(),
                Jsons.object("mcpServers", Jsons.object("agent-bridge", entry)).toString());
        return entry;
    }

    private List<Finding> connect() throws IOException {
        List<Finding> findings = new ArrayList<>();
        try (ProcessRunner processes = new ProcessRunner(sandbox.environment())) {
            InstallRecord record = new InstallRecord(layout().recordFile());
            new Clients(layout(), Clis.find(sandbox.environment(), record), record, processes).connect(findings::add);
        }
        return findings;
    }

    private List<Finding> uninstall(boolean purge) {
        List<Finding> findings = new ArrayList<>();
        try (ProcessRunner processes = new ProcessRunner(sandbox.environment())) {
            new Uninstaller(layout(), processes).uninstall(purge, findings::add);
        }
        return findings;
    }

    private JsonNode claudeEntry() throws IOException {
        return ServerEntry.in(JsonFile.read(layout().claudeServers()));
    }

    private Layout layout() {
        return new Layout(sandbox.environment());
    }

    private Path rule() {
        return Layout.cursorRule(sandbox.home());
    }
}
