package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.StandIn.print;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The restrictions that a run takes over from Claude's settings, as a stand-in receives them. */
class RunSettingsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Trial trial = new Trial(sandbox, Claude.VENDOR);
    private StandIn cli;

    @BeforeEach
    void install() {
        cli = sandbox.claude("""
                for word; do [ "$last" = --settings ] && cp "$word" "$CALL/settings"; last=$word; done
                """ + print(ClaudeStream.init()) + print(ClaudeStream.result("ok")));
    }

    @Test
    void aProjectAddsToTheUsersLimitsAndLoosensNone() {
        users("""
                {"availableModels": ["sonnet"], "deniedMcpServers": [{"serverName": "a"}],
                 "permissions": {"blockWritesOutsideWorkingDirectories": true},
                 "sandbox": {"enabled": true, "filesystem": {"denyRead": ["keys", "~/.aws"]}}}""");
        sandbox.write(".claude/settings.json", """
                {"availableModels": ["opus"], "deniedMcpServers": [{"serverName": "b"}], "disableWorkflows": true,
                 "permissions": {"blockWritesOutsideWorkingDirectories": false}, "env": {"DISABLE_TELEMETRY": "1"},
                 "sandbox": {"enabled": false, "excludedCommands": ["cat"], "allowUnsandboxedCommands": false,
                             "filesystem": {"denyRead": ["data"], "allowRead": ["~/.aws"]}}}""");

        trial.run();

        assertThat(settings(1)).isEqualTo(Jsons.parse("""
                {"availableModels": ["sonnet"], "deniedMcpServers": [{"serverName": "a"}, {"serverName": "b"}],
                 "disableWorkflows": true, "permissions": {"blockWritesOutsideWorkingDirectories": true},
                 "sandbox": {"enabled": true, "allowUnsandboxedCommands": false, "autoAllowBashIfSandboxed": false,
                             "filesystem": {"denyRead": ["%s/.claude/keys", "~/.aws", "%s/data"]}}}
                """.formatted(sandbox.home(), sandbox.workspace())));
        assertThat(cli.call(1).environment()).containsEntry("DISABLE_TELEMETRY", "1");
    }

    @Test
    void aSandboxThatOnlyTheProjectWantsKeepsItsAllowancesAndNoProgramOfItsOwn() {
        sandbox.write(".claude/settings.json", """
                {"sandbox": {"enabled": true, "network": {"allowedDomains": ["a.example"]}, "ripgrep": {"command": "x"}}}""");

        trial.run(brief -> brief.access(Access.FULL));

        assertThat(settings(1).get("sandbox"))
                .isEqualTo(object("enabled", true, "network", object("allowedDomains", List.of("a.example"))));
    }

    @Test
    void aServerThatIsSwitchedOffForTheProjectStaysOff() {
        sandbox.write(sandbox.state().resolve("config.json"), "{\"claude_mcp_servers\": [\"db\"]}");
        JsonNode projects = object(sandbox.workspace().toString(), object("disabledMcpServers", List.of("db")));
        sandbox.write(
                sandbox.home().resolve(".claude.json"),
                object("mcpServers", object("db", object("command", "db")), "projects", projects)
                        .toString());

        assertThat(trial.run(brief -> brief.access(Access.FULL)).notes().toString())
                .contains("switched off");
        assertThat(cli.call(1).arguments()).doesNotContain("--mcp-config");
    }

    @Test
    void aHookWhoseApprovalWeCannotRemoveCostsAReadOnlyRunItsShell() {
        users(hook("Bash", object("type", "http", "url", "http://127.0.0.1:1")));

        assertThat(trial.run().notes().toString()).contains("could approve changes");
        trial.run(brief -> brief.access(Access.FULL));

        assertThat(settings(1).at("/permissions/deny").toString()).isEqualTo("[\"Bash\"]");
        assertThat(cli.call(1).arguments().toString()).contains("Glob,Grep");
        assertThat(settings(2).has("permissions")).isFalse();
        assertThat(settings(2).at("/hooks/PreToolUse/0/hooks/0/type").asText()).isEqualTo("http");
    }

    @Test
    void aHookThatAsksAMissingServerRefusesTheCall() {
        users(hook("Read", object("type", "mcp_tool", "server", "guard", "tool", "check")));

        assertThat(trial.run().error()).contains("settings.json", "claude_mcp_servers");
        assertThat(cli.calls()).isEmpty();
    }

    @Test
    void aHookThatNamesTheWorkspaceAndCannotBeToldOfTheCopyRefusesTheCall() {
        users(hook("Read", object("type", "prompt", "prompt", "Refuse " + sandbox.workspace() + "/private.")));
        Relocation places =
                new Relocation(sandbox.workspace(), List.of(), sandbox.root().resolve("copy"), sandbox.home());

        assertThat(trial.run(brief -> brief.access(Access.FULL).relocation(places))
                        .error())
                .contains("settings.json", "turn isolate off");
        assertThat(cli.calls()).isEmpty();
    }

    @Test
    void anUntrustedRepositoryRunsNoHookAndCannotSwitchOffTheUsers() {
        JsonNode command = object("type", "command", "command", "true");
        users(hook("Read", command));
        sandbox.write(".claude/settings.json", hook("Bash", command));

        assertThat(trial.run().notes().toString()).contains("did not run");
        sandbox.write(
                ".claude/settings.local.json", "{\"disableAllHooks\": true, \"enabledPlugins\": {\"a@b\": true}}");
        trial.run();

        for (int call : List.of(1, 2)) {
            assertThat(settings(call).findValuesAsText("matcher")).containsExactly("Read");
            assertThat(settings(call).has("disableAllHooks")).isFalse();
        }
        assertThat(settings(2).get("enabledPlugins")).isEqualTo(object("a@b", false));
    }

    @Test
    void aBrokenRulesFileBesideTheDirectoryKeepsTheRepositoryClosed() {
        sandbox.write("client/.agent-bridge.json", "{\"torn");
        Path web = sandbox.write("web/a", "").getParent();
        sandbox.commitAll();

        assertThat(trial.run(brief -> brief.origin(web)).notes().toString()).contains("client/.agent-bridge.json");
        assertThat(cli.call(1).arguments()).doesNotContain("--add-dir=" + sandbox.workspace());
    }

    @Test
    void aConfinedWriteGetsTheCachesAndTheNetworkAndNoWayOut() {
        sandbox.write("../home/.gradle/init.gradle", "");
        users("""
                {"sandbox": {"enabled": false, "allowUnsandboxedCommands": true, "excludedCommands": ["sh"],
                             "filesystem": {"disabled": true, "allowWrite": ["~/", "~/data"]}}}""");
        sandbox.write(".claude/settings.json", """
                {"sandbox": {"excludedCommands": ["npm"], "filesystem": {"allowWrite": ["~/bin"]}}}""");

        Ending ending = trial.run(brief -> brief.access(Access.FULL).confined(true));

        ObjectNode given = (ObjectNode) settings(1).get("sandbox");
        JsonNode files = given.remove("filesystem");
        assertThat(given).isEqualTo(Jsons.parse("""
                {"enabled": true, "allowUnsandboxedCommands": false, "failIfUnavailable": true,
                 "network": {"allowedDomains": ["*"], "allowLocalBinding": true}}"""));
        assertThat(files.has("disabled")).isFalse();
        assertThat(files.get("allowWrite").valueStream().map(JsonNode::asText))
                .filteredOn(path -> !path.startsWith(sandbox.temp().toString()))
                .containsExactly("~/data", sandbox.home() + "/.gradle");
        assertThat(files.get("denyWrite").toString()).contains(".gradle/init.gradle");
        assertThat(ending.notes())
                .anyMatch(note -> note.contains("also let it write in ~/data"))
                .anyMatch(note -> note.contains("~/, sandbox.excludedCommands and sandbox.filesystem.disabled"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"enabled\": true",
                "\"network\": {\"allowedDomains\": []}, \"filesystem\": {\"denyRead\": [\"~/\"]}"
            })
    void aConfinedWriteIsNoLooserThanTheUsersOwnSandbox(String own) {
        sandbox.write("../home/.npm/old", "");
        users("{\"sandbox\": {" + own + "}}");

        trial.run(brief -> brief.access(Access.FULL).confined(true));

        assertThat(settings(1).get("sandbox").toString()).doesNotContain("\"*\"", ".npm");
    }

    @Test
    void aConfinedWriteGetsOnlyTheGuardsOfATrustedRepository() {
        sandbox.write(
                sandbox.state().resolve("config.json"),
                object("trust_repositories", List.of(sandbox.workspace().toString()))
                        .toString());
        sandbox.write(".claude/settings.json", """
                {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "guard"}]}],
                           "Stop": [{"hooks": [{"type": "command", "command": "npm test"}]}]}}""");

        Ending ending = trial.run(brief -> brief.access(Access.FULL).confined(true));

        assertThat(settings(1).get("hooks").fieldNames()).toIterable().containsExactly("PreToolUse");
        assertThat(ending.notes().toString()).contains("were left out", "did not cover the hooks");
    }

    @Test
    void aConfinedWriteIsStoppedIfTheCliSaysThatItsSandboxIsOff() {
        sandbox.claude(print(ClaudeStream.init().put("sandbox_enabled", false), ClaudeStream.result("ok")));

        assertThat(trial.run(brief -> brief.access(Access.FULL).confined(true)).error())
                .contains("its sandbox is off");
    }

    private void users(String json) {
        sandbox.write(sandbox.home().resolve(".claude/settings.json"), json);
    }

    private JsonNode settings(int call) {
        return Jsons.parse(cli.call(call).read("settings"));
    }

    private static String hook(String matcher, JsonNode handler) {
        return object("hooks", object("PreToolUse", List.of(object("matcher", matcher, "hooks", List.of(handler)))))
                .toString();
    }
}
