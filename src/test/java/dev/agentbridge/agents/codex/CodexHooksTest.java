package dev.agentbridge.agents.codex;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.HostSetups;
import dev.agentbridge.model.Brief;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodexHooksTest {
    private static final String USERS = """
            {
                "hooks": {
                    "UserPromptSubmit": [
                        {"hooks": [{"type": "command", "command": "mine"}]}
                    ],
                    "Stop": [{"hooks": [{"type": "command", "command": "größe"}]}]
                }
            }
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final CodexHost host = new CodexHost();
    private HostSetup setup;
    private Path file;

    @BeforeEach
    void register() throws IOException {
        codex("0.177.3", object());
        Files.createDirectories(sandbox.state());
        setup = HostSetups.withCli(sandbox, sandbox.bin().resolve("codex"));
        file = new CodexHooks(setup).file();
        host.connect(setup, finding -> {});
    }

    @Test
    void theUsersHooksKeepTheirPlaceAndASecondInstallChangesNothing() throws IOException {
        sandbox.write(file, USERS);

        assertThat(install(true).detail()).contains("Codex will ask you to trust them");
        String installed = Files.readString(file);
        assertThat(hooks().at("/UserPromptSubmit/0/hooks/0/command").asText()).isEqualTo("mine");
        assertThat(hooks().at("/UserPromptSubmit/1/hooks/0/tool").asText()).isEqualTo("host_event");
        assertThat(config()).content().containsOnlyOnce("tool_timeout_sec = 2764800");

        assertThat(install(true).changed()).isFalse();
        assertThat(file).hasContent(installed);

        host.disconnect(setup, finding -> {});
        assertThat(Jsons.parse(Files.readString(file))).isEqualTo(Jsons.parse(USERS));
    }

    /** Codex trusts a hash of each entry, so a change to one makes every user trust it again. */
    @Test
    void theEntriesAreThoseThatUsersHaveTrusted() throws IOException {
        install(true);

        assertThat(hooks()).isEqualTo(Jsons.parse("""
                {"UserPromptSubmit": [{"hooks": [{"type": "mcp_tool", "server": "agent-bridge", "tool": "host_event",
                  "timeout": 2764800, "statusMessage": "agent-bridge", "additionalContextLimit": 10000,
                  "input": {"event": "${hook_event_name}", "session": "${session_id}", "turn": "${turn_id}",
                    "transcript": "${transcript_path}", "cwd": "${cwd}", "prompt": "${prompt}"}}]}],
                 "PostModelRequest": [{"hooks": [{"type": "mcp_tool", "server": "agent-bridge", "tool": "host_event",
                  "timeout": 2764800,
                  "input": {"event": "${hook_event_name}", "session": "${session_id}", "turn": "${turn_id}", "error": "${error}"}}]}]}"""));
    }

    @Test
    void aHookThatTheUserAddedAfterOursKeepsItsPlaceWhenOursGo() throws IOException {
        install(true);
        JsonNode root = Jsons.parse(Files.readString(file));
        root.withObjectProperty("hooks")
                .withArrayProperty("UserPromptSubmit")
                .add(object("hooks", List.of(object("command", "later"))));
        sandbox.write(file, root.toString());

        install(false);

        assertThat(hooks())
                .hasToString("{\"UserPromptSubmit\":[{\"hooks\":[]},{\"hooks\":[{\"command\":\"later\"}]}]}");
    }

    @Test
    void aFileThatWeMadeGoesWithOurHooks() {
        install(true);
        assertThat(file).exists();

        host.disconnect(setup, finding -> {});

        assertThat(file).doesNotExist();
    }

    @Test
    void anOlderCodexGetsNoHooksAndLosesThoseThatItHad() {
        install(true);
        codex("0.165.9", object());

        assertThat(install(true).detail()).contains("0.166 or later");
        assertThat(file).doesNotExist();
    }

    @Test
    void aDamagedFileIsLeftAloneWithAWarning() {
        sandbox.write(file, "{\"hooks\": ");

        assertThat(install(true).level()).isEqualTo(Finding.Level.WARNING);
        assertThat(file).hasContent("{\"hooks\": ");
        assertThat(new CodexHooks(setup).remove()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "true, trusted, installed and trusted",
        "true, untrusted, not trusted yet",
        "true, modified, not trusted yet",
        "false, trusted, switched off"
    })
    void theDoctorSaysWhatCodexReports(boolean enabled, String trust, String words) {
        install(true);
        JsonNode ours =
                object("server", "agent-bridge", "tool", "host_event", "enabled", enabled, "trustStatus", trust);
        JsonNode users = object("enabled", false, "trustStatus", "untrusted");
        codex("0.177.3", object("data", List.of(object("hooks", List.of(users, ours, ours)))));

        assertThat(new CodexHooks(setup).check().detail()).contains(words);
    }

    @Test
    void theUsersOwnTimeoutStaysAndTheDoctorSaysWhatItCosts() throws IOException {
        sandbox.write(config(), Files.readString(config()) + "tool_timeout_sec = 600\n");

        install(true);

        assertThat(config()).content().doesNotContain("2764800");
        assertThat(new CodexHooks(setup).check().detail()).contains("tool_timeout_sec");
    }

    @Test
    void aDelegatedRunKeepsTheUsersGuardAndLeavesOursOut() throws IOException {
        sandbox.write(file, USERS);
        install(true);
        String state = "[hooks.state.'" + file + ":user_prompt_submit:%d:0']\ntrusted_hash = 'h'\n";
        sandbox.write(config(), Files.readString(config()) + state.formatted(0) + state.formatted(1));

        JsonNode table = new TrustedHooks(
                        CodexSettings.of(sandbox.environment(), sandbox.workspace()),
                        Brief.builder("codex", "Go.", sandbox.workspace()).build(),
                        false)
                .table()
                .orElseThrow();

        assertThat(table.get("state").fieldNames()).toIterable().containsExactly(file + ":user_prompt_submit:0:0");
    }

    private Finding install(boolean wanted) {
        List<Finding> findings = new ArrayList<>();
        host.setUpPlugin(setup, wanted, findings::add);
        return findings.get(0);
    }

    private void codex(String version, JsonNode hooksList) {
        String script = "#!/bin/sh\n[ \"$1\" = --version ] && { echo codex-cli " + version + "; exit; }\n"
                + StandIn.print(object("id", 2, "result", hooksList));
        sandbox.write(sandbox.bin().resolve("codex"), script).toFile().setExecutable(true);
    }

    private JsonNode hooks() throws IOException {
        return Jsons.parse(Files.readString(file)).get("hooks");
    }

    private Path config() {
        return file.resolveSibling("config.toml");
    }
}
