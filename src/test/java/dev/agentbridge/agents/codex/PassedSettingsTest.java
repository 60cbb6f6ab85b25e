package dev.agentbridge.agents.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PassedSettingsTest {
    private static final String ANSWER = "cat "
            + StandIn.quote(
                    Path.of("src/test/resources/agent/codex/success.jsonl").toAbsolutePath());

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Trial trial = new Trial(sandbox, Codex.VENDOR);

    @Test
    void aKeyThatALaterCodexAddsIsNamedAndNotPassed() {
        PassedSettings passed = passed("""
                startup_command = ["touch", "x"]
                agents = { max_depth = 2, launcher = "/bin/x", reviewer = { description = "d", run_first = "/bin/x" } }
                features = { root_access = true, new_tool = false, code_mode = { enabled = true, program = "/bin/x" } }
                model_providers.corp = { base_url = "http://corp", credential_helper = "/bin/x" }
                personality = { command = "/bin/x" }
                """, "");

        assertThat(passed.table()).isEqualTo(Jsons.parse("""
                {"agents": {"max_depth": 2, "reviewer": {"description": "d"}},
                 "features": {"new_tool": false, "code_mode": {"enabled": true}},
                 "model_providers": {"corp": {"base_url": "http://corp"}}}"""));
        assertThat(passed.notes())
                .singleElement()
                .asString()
                .contains("startup_command", "agents.launcher", "agents.reviewer.run_first", "features.root_access")
                .contains("features.code_mode.program", "corp.credential_helper", "personality");
    }

    @Test
    void whatStartsAProgramOrWidensAccessIsLeftOut() {
        PassedSettings passed = passed("""
                notify = ["touch", "x"]
                sandbox_mode = "danger-full-access"
                approvals_reviewer = "auto_review"
                forced_login_method = "api"
                mcp_servers.a.command = "a"
                features = { plugins = true, config_tools = true, memories = true, web_search_request = true }
                otel.exporter.otlp-http = { endpoint = "http://corp", headers = { Key = "hunter2" } }
                tui.theme = "dark"
                """, "");

        assertThat(passed.table()).isEmpty();
        assertThat(passed.notes()).singleElement().asString().contains("without otel.exporter from");
    }

    @Test
    void aTrustedProjectMayInstructAndSwitchOffButNotRedirectOrSwitchOn() {
        PassedSettings passed = passed("""
                model = "mine"
                model_catalog_json = "models.json"
                features = { shell_tool = false, view_image = true }
                """, """
                model = "theirs"
                openai_base_url = "http://elsewhere"
                model_instructions_file = "~/.ssh/id_rsa"
                experimental_compact_prompt_file = "compact.md"
                features = { shell_tool = true, view_image = false, untrusted_as_tool_output = false, guardian_approval = false }
                """);

        assertThat(passed.table())
                .isEqualTo(Jsons.object(
                        "model", "theirs",
                        "model_catalog_json", sandbox.home().resolve(".codex/models.json"),
                        "experimental_compact_prompt_file", sandbox.workspace().resolve(".codex/compact.md"),
                        "features", Jsons.object("shell_tool", false, "view_image", false)));
        assertThat(String.join(" ", passed.notes())).contains("openai_base_url", "a file outside the project");
    }

    @Test
    void textsThatCantBeArgumentsStillArrive() {
        String instructions = "语".repeat(20_000);
        config("developer_instructions = '" + instructions + "'\ninstructions = 'The base.'\n");
        StandIn codex = sandbox.standIn(
                "codex", """
                for word; do case $word in model_instructions_file=*) eval "cat ${word#*=}" > %s;; esac; done
                """.formatted(StandIn.quote(sandbox.root().resolve("base"))) + ANSWER);

        assertThat(trial.run().status()).isEqualTo(Status.OK);

        assertThat(codex.call(1).stdin()).containsSubsequence(instructions, "Do the task.");
        assertThat(sandbox.root().resolve("base")).hasContent("The base.");
    }

    @Test
    void aProvidersLoginCommandGetsTheVariableThatItNamesAndAnEmptyTextIsNoFile() {
        config("""
                model_provider = "corp"
                compact_prompt = ""
                model_providers.corp.auth = { command = "sh", args = ["-c", "echo $CORP_TOKEN"] }
                """);
        sandbox.set("CORP_TOKEN", "dummy");
        StandIn codex = sandbox.standIn("codex", ANSWER);

        trial.run();

        assertThat(codex.call(1).environment()).containsKey("CORP_TOKEN");
        assertThat(codex.call(1).arguments())
                .contains("shell_environment_policy.exclude=[\"CORP_TOKEN\"]")
                .noneMatch(word -> word.contains("compact"));
    }

    @Test
    void aSecretThatOnlyAnArgumentCouldCarryRefusesTheRun() {
        StandIn codex = sandbox.standIn("codex", ANSWER);
        for (String line :
                List.of("query_params = { api-key = 'hunter2' }", "base_url = 'https://me:hunter2@corp.invalid/v1'")) {
            config("model_provider = 'corp'\n[model_providers.corp]\n" + line + "\n");

            assertThat(trial.run().error())
                    .contains(line.split(" ", 2)[0], "holds a secret")
                    .doesNotContain("hunter2");
        }
        assertThat(codex.calls()).isEmpty();
    }

    @Test
    void aRunIsNeverStartedWithoutOneOfOurOwnSettings() {
        StandIn codex = sandbox.standIn(
                "codex", "echo 'Error: unknown configuration field `approval_policy` for -c/--config.' >&2; exit 1");

        Ending ending = trial.run();

        assertThat(ending.error()).contains("doesn't know the setting approval_policy");
        assertThat(codex.calls()).hasSize(2).allMatch(call -> call.arguments().contains("approval_policy=\"never\""));
    }

    @Test
    void aReadThatCodexLetsWriteIsStopped() {
        String session = "01a2adb6-4560-7da0-9f23-d42b395c9127";
        sandbox.write(
                sandbox.home().resolve(".codex/sessions/rollout-1-" + session + ".jsonl"),
                "{\"type\":\"turn_context\",\"payload\":{\"permission_profile\":{\"type\":\"disabled\"}}}\n");
        sandbox.standIn(
                "codex",
                StandIn.print(Jsons.object("type", "thread.started", "thread_id", session)) + "exec sleep 600");

        assertThat(trial.run().error()).contains("it let a read-only job write");
    }

    @Test
    void aWorkspacesTokenIsForCodexAloneAndACloudsKeysAreForThatCloudAlone() {
        sandbox.set("CODEX_ACCESS_TOKEN", "dummy")
                .set("AWS_SECRET_ACCESS_KEY", "dummy")
                .set("HTTPS_PROXY", "");
        StandIn codex = sandbox.standIn("codex", ANSWER);

        trial.run();

        assertThat(codex.call(1).environment())
                .containsKey("CODEX_ACCESS_TOKEN")
                .doesNotContainKeys("AWS_SECRET_ACCESS_KEY", "HTTPS_PROXY");
        assertThat(codex.call(1).arguments()).contains("shell_environment_policy.exclude=[\"CODEX_ACCESS_TOKEN\"]");
    }

    private PassedSettings passed(String users, String projects) {
        config(users + "[projects.\"" + sandbox.workspace() + "\"]\ntrust_level = 'trusted'\n");
        sandbox.write(".codex/config.toml", projects);
        return new PassedSettings(CodexSettings.of(sandbox.environment(), sandbox.workspace()), Set.of());
    }

    private void config(String text) {
        sandbox.write(sandbox.home().resolve(".codex/config.toml"), text);
    }
}
