package dev.agentbridge.install;

import static dev.agentbridge.agents.host.Finding.Level.FAILED;
import static dev.agentbridge.agents.host.Finding.Level.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Trees;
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

class HostsTest {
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
        assertThat(Files.exists(sandbox.home().resolve(".claude.json"))).isEqualTo(claude);
        assertThat(Files.exists(sandbox.home().resolve(".claude/agents/cursor-delegate.md")))
                .isEqualTo(claude && cursor);
        assertThat(List.of(Files.exists(rule()), Files.exists(sandbox.home().resolve(".cursor/mcp.json"))))
                .containsOnly(cursor);
        assertThat(sandbox.home().resolve(".claude/settings.json")).doesNotExist();

        Map<String, String> installed = Trees.describe(sandbox.home(), true);
        connect();
        assertThat(Trees.describe(sandbox.home(), true)).isEqualTo(installed);

        uninstall(false);
        assertThat(PrivateFiles.list(sandbox.home()))
                .isSubsetOf(List.of(sandbox.home().resolve(".claude.json")));
        assertThat(claudeEntry().isMissingNode()).isTrue();
    }

    @Test
    void anUpgradeReplacesAnUneditedTextButNeverAnEditedOne() throws IOException {
        sandbox.claude(ClaudeMcp.SCRIPT);
        sandbox.cursor("");
        connect();
        String current = Files.readString(rule());
        for (Path text : List.of(rule(), sandbox.home().resolve(".claude/agents/cursor-delegate.md"))) {
            Files.writeString(text, "an earlier release");
            new InstallRecord(layout().recordFile())
                    .put(Section.TEXTS, text, InstallRecord.digest(Files.readAllBytes(text)));
        }
        Files.writeString(
                sandbox.home().resolve(".claude/agents/cursor-delegate.md"), ", edited", StandardOpenOption.APPEND);

        connect();
        assertThat(rule()).hasContent(current);
        uninstall(true);

        assertThat(rule()).doesNotExist();
        assertThat(sandbox.home().resolve(".claude/agents/cursor-delegate.md"))
                .hasContent("an earlier release, edited");
    }

    @Test
    void uninstallsFromTheClaudeConfigDirThatWasInstalledInto() throws IOException {
        sandbox.claude(ClaudeMcp.SCRIPT);
        sandbox.cursor("");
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
        Path config = sandbox.home().resolve(".cursor/mcp.json");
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
        Path broken = sandbox.write(sandbox.home().resolve(".cursor/mcp.json"), "{\"mcpServers\": {");
        connect();
        StandIn claude = sandbox.claude(ClaudeMcp.SCRIPT);
        sandbox.write(sandbox.home().resolve(".claude.json"), "{}");

        assertThat(uninstall(false)).extracting(Finding::subject).containsExactly("rule", "program");
        assertThat(sandbox.state()).doesNotExist();
        assertThat(broken).hasContent("{\"mcpServers\": {");
        assertThat(claude.calls()).isEmpty();
    }

    private JsonNode writeClaudeEntryByHand() throws IOException {
        JsonNode entry =
                Jsons.object("command", "java", "args", List.of("-jar", "bridge.jar"), "env", Jsons.object("A", "1"));
        Files.writeString(
                sandbox.home().resolve(".claude.json"),
                Jsons.object("mcpServers", Jsons.object("agent-bridge", entry)).toString());
        return entry;
    }

    private List<Finding> connect() throws IOException {
        List<Finding> findings = new ArrayList<>();
        try (ProcessRunner processes = new ProcessRunner(sandbox.environment())) {
            Hosts hosts = new Hosts(new Vendors(Wiring.VENDORS), layout(), processes);
            hosts.connect(false, findings::add);
            hosts.followPlans(
                    new InstallChoices(false, false, InstallChoices.Writes.AS_BEFORE, null),
                    Asker.NOBODY,
                    findings::add);
        }
        return findings;
    }

    private List<Finding> uninstall(boolean purge) {
        List<Finding> findings = new ArrayList<>();
        try (ProcessRunner processes = new ProcessRunner(sandbox.environment())) {
            new Installer(new Vendors(Wiring.VENDORS), layout(), processes).uninstall(purge, findings::add);
        }
        return findings;
    }

    private JsonNode claudeEntry() throws IOException {
        return ServerEntry.in(JsonFile.read(sandbox.home().resolve(".claude.json")));
    }

    private Layout layout() {
        return new Layout(sandbox.environment());
    }

    private Path rule() {
        return sandbox.home().resolve(".cursor/rules/agent-bridge.mdc");
    }
}
