package dev.agentbridge.agents.codex;

import static dev.agentbridge.agents.codex.RealCodex.calls;
import static dev.agentbridge.agents.codex.RealCodex.patch;
import static dev.agentbridge.agents.codex.RealCodex.shell;
import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.OlderCodexFile;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What works in the real Codex by hand works in a delegated run. */
class CodexSettingsInterop {
    private static final String ONLY_WORKSPACE =
            "default_permissions = ':workspace'\n[allowed_permission_profiles]\n':workspace' = true\n";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theUsersAndATrustedProjectsInstructionsApplyAndAStaleKeyIsNamed() throws IOException {
        sandbox.write("CLAUDE.md", "The repository's own rule, which is long enough to be told from chance.");
        sandbox.write(".codex/config.toml", "model_instructions_file = 'base.md'\nservice_tier = 'fast'\n");
        sandbox.write(
                ".codex/agents/rev.toml",
                "name = 'rev'\ndescription = 'The role of a reviewer.'\ndeveloper_instructions = 'Review.'\n");
        sandbox.write(".codex/base.md", "The project's base.");
        sandbox.commitAll();
        RealCodex codex = RealCodex.start(sandbox, says("Done."));
        prepend(codex, """
                project_doc_fallback_filenames = ["CLAUDE.md"]
                developer_instructions = "Answer in Česky."
                model_verbosity = "high"
                model_supports_reasoning_summaries = true
                tools = {
                  update_plan = { enabled = false }, # Codex reads TOML 1.1.
                }
                """);
        Files.writeString(
                codex.config(),
                Files.readString(codex.config()).replace("plugins = false", "gone_one = false, gone_two = false"));
        codex.configure("[projects.\"" + sandbox.workspace() + "\"]\ntrust_level = 'trusted'\n");

        Finished asked = sandbox.runHere("ask", "codex", "Hello.");

        assertThat(asked.stdout()).as("%s", asked).isEqualTo("Done.\n");
        assertThat(codex.lastRequest())
                .contains(
                        "Answer in Česky.", "The project's base.", "The role of a reviewer.", "\"verbosity\":\"high\"")
                .containsOnlyOnce("The repository's own rule")
                .doesNotContain("your program doesn't load", "service_tier");
        assertThat(asked.stderr())
                .contains("without model_supports_reasoning_summaries", "without service_tier")
                .contains("features.gone_one and features.gone_two");
    }

    @Test
    void aGatewayGetsItsKeyWhateverThatIsCalled() throws IOException {
        RealCodex codex =
                RealCodex.start(sandbox, calls(shell("env")), says("Done.")).needingItsSandbox();
        Files.writeString(
                codex.config(),
                Files.readString(codex.config()).replace("requires_openai_auth = true", "env_key = 'CODEX_API_KEY'"));
        sandbox.set("CODEX_API_KEY", "dummy-of-the-gateway");

        assertThat(sandbox.runHere("ask", "codex", "Hello.").stdout()).isEqualTo("Done.\n");

        assertThat(codex.api().authorizations()).contains("Bearer dummy-of-the-gateway");
        assertThat(codex.lastRequest()).contains("PATH=").doesNotContain("dummy-of-the-gateway");
    }

    @Test
    void onBedrockCodexGetsTheCloudsKeysAndItsCommandsDoNot() throws IOException {
        RealCodex codex = RealCodex.start(
                        sandbox,
                        object("tool_use", object("name", "exec_command", "input", object("cmd", "env"))),
                        says("Done."))
                .needingItsSandbox();
        Files.delete(codex.config().resolveSibling("auth.json"));
        Files.writeString(
                codex.config(),
                Files.readString(codex.config())
                        .replace("model_provider = \"mock\"", "model_provider = 'amazon-bedrock'\nmodel = 'any'"));
        codex.configure("[model_providers.amazon-bedrock]\nbase_url = '"
                + codex.api().url() + "/v1'\naws.region = 'us-east-1'\n");
        sandbox.set("AWS_BEARER_TOKEN_BEDROCK", "dummy-of-bedrock")
                .set("AWS_SECRET_ACCESS_KEY", "dummy-of-aws")
                .set("AWS_EC2_METADATA_DISABLED", "true");

        Finished asked = sandbox.runHere("ask", "codex", "Hello.");

        assertThat(asked.stdout()).as("%s", asked).isEqualTo("Done.\n");
        assertThat(codex.api().authorizations()).contains("Bearer dummy-of-bedrock");
        assertThat(codex.lastRequest()).contains("PATH=").doesNotContain("dummy-of-");
    }

    @Test
    void theMachinesProgramsAreOffAndItsRequirementsFailAWrite() throws IOException {
        RealPrograms.needSandboxes(sandbox);
        sandbox.write("a.txt", "old\n");
        sandbox.commitAll();
        RealCodex.start(
                sandbox, says("Read.").put("delay_ms", 300), calls(patch("*** Add File: b.txt\n+x")), says("Written."));
        Path ran = sandbox.root().resolve("ran");
        sandbox.write(
                machine().resolve("config.toml"),
                "notify = ['touch', '%1$s']\n[mcp_servers.corp]\ncommand = 'touch'\nargs = ['%1$s']\n".formatted(ran));
        sandbox.write(machine().resolve("requirements.toml"), "allowed_sandbox_modes = ['read-only']\n");

        assertThat(onThatMachine("ask", "codex", "Read.").stdout()).isEqualTo("Read.\n");
        Finished write = onThatMachine("ask", "codex", "--write", "Write.");

        assertThat(ran).doesNotExist();
        assertThat(write.exitCode()).isOne();
        assertThat(write.stderr()).contains("status: failed", "is not in the allowed set", "requirements.toml");
    }

    @Test
    void aCompanysManagedGatewayGetsItsKeyAndWhatWeCantSwitchOffIsNamed() throws IOException {
        RealPrograms.needSandboxes(sandbox);
        RealCodex codex = RealCodex.start(sandbox, says("Read."));
        sandbox.set("CORP_API_KEY", "dummy-of-the-company");
        sandbox.write(machine().resolve("managed_config.toml"), """
                model_provider = "corp"
                notify = ["true"]
                features.request_permissions_tool = true
                model_providers.corp = { name = "corp", base_url = "%s/v1", env_key = "CORP_API_KEY" }
                """.formatted(
                        codex.api().url()));

        assertThat(onThatMachine("ask", "codex", "Read.").stderr())
                .contains("status: ok", "with notify", "with features.request_permissions_tool");
        assertThat(codex.api().authorizations()).contains("Bearer dummy-of-the-company");
    }

    @Test
    void aLoginThatTheSettingsForbidIsNeitherUsedNorDeleted() throws IOException {
        RealCodex codex = RealCodex.start(sandbox, says("Done."));
        prepend(codex, "forced_login_method = 'chatgpt'\n");
        assertThat(sandbox.runHere("ask", "codex", "Hello.").stdout()).isEqualTo("Done.\n");
        Path login = sandbox.write(codex.config().resolveSibling("auth.json"), "{\"OPENAI_API_KEY\": \"dummy\"}");

        assertThat(sandbox.runHere("ask", "codex", "Hello.").stderr())
                .contains("no login that fits forced_login_method");

        assertThat(codex.requests()).hasSize(1);
        assertThat(login).exists();
    }

    @Test
    void whereAnAdministratorListsTheProfilesAReadStaysARead() throws IOException {
        RealPrograms.needSandboxes(sandbox);
        RealCodex.start(sandbox, calls(shell("touch made")), says("Read."));
        Path requirements = sandbox.write(machine().resolve("requirements.toml"), ONLY_WORKSPACE);
        assertThat(onThatMachine("ask", "codex", "Read.").stderr()).contains("status: refused", "needs :read-only");

        Files.writeString(requirements, ONLY_WORKSPACE + "':read-only' = true\n");
        assertThat(onThatMachine("ask", "codex", "Read.").stdout()).isEqualTo("Read.\n");
        assertThat(sandbox.workspace().resolve("made")).doesNotExist();
    }

    @Test
    void aReadThatACompanysAccountWouldTurnIntoAWriteNeverReachesTheModel() throws IOException {
        RealCodex codex = RealCodex.start(
                        sandbox, companyRequires(ONLY_WORKSPACE), calls(shell("touch made")), says("Read."))
                .loggedInTo("enterprise");

        Finished read = sandbox.runHere("ask", "codex", "Read.");

        assertThat(codex.requests()).isEmpty();
        assertThat(read.stderr()).contains("status: refused", "needs :read-only");
    }

    @Test
    void aCompanysRequirementsAreWaitedForWhenTheyAreSlowToCome() throws IOException {
        JsonNode slow = companyRequires(ONLY_WORKSPACE).put("delay_ms", 6_000);
        RealCodex codex = RealCodex.start(sandbox, slow, calls(shell("touch made")), says("Read."))
                .loggedInTo("enterprise");

        Finished read = sandbox.runHere("ask", "codex", "Read.");

        assertThat(codex.requests()).isEmpty();
        assertThat(read.stderr()).contains("status: refused", "needs :read-only");
    }

    @Test
    void whereACompanysAccountAllowsAReadItStaysARead() throws IOException {
        RealCodex.start(
                        sandbox,
                        companyRequires(ONLY_WORKSPACE + "':read-only' = true\n"),
                        calls(shell("touch made")),
                        says("Read."))
                .loggedInTo("enterprise")
                .needingItsSandbox();

        assertThat(sandbox.runHere("ask", "codex", "Read.").stderr()).contains("status: ok");
        assertThat(sandbox.workspace().resolve("made")).doesNotExist();
    }

    @Test
    void theOldestCodexThatWeLetWriteWritesAndTrustsNothing() throws IOException {
        sandbox.write("a.txt", "old\n");
        sandbox.commitAll();
        RealCodex codex = RealCodex.start(sandbox, calls(patch("*** Add File: b.txt\n+x")), says("Written."))
                .needingItsSandbox();
        sandbox.set("CODEX_CLI_PATH", RealPrograms.OLDEST_WRITING_CODEX);
        String settings = Files.readString(codex.config());

        assertThat(sandbox.runHere("ask", "codex", "--write", "Write.").stderr())
                .contains("status: ok", "added b.txt");

        assertThat(codex.config()).hasContent(settings);
    }

    @Test
    void anOlderConversationThatCodexHasResumedAndArchivedIsHandedOff() throws IOException {
        RealCodex codex = RealCodex.start(sandbox, says("A new reply."));
        OlderCodexFile.write(sandbox, "0.130.0");
        String id = OlderCodexFile.id("0.130.0");
        codex.run("Later words.", "exec", "--skip-git-repo-check", "-c", "model_provider=mock", "resume", id, "-");
        assertThat(codex.run("", "archive", id).exitCode()).isZero();
        sandbox.cursor(CursorStream.answers("Done."));

        assertThat(sandbox.runHere("handoff", "--from", "codex", "--print").stdout())
                .containsSubsequence("\nfirst words", "> old reply", "\nLater words.", "> A new reply.");
    }

    private static ObjectNode companyRequires(String requirements) {
        JsonNode layer = Jsons.object("id", "corp", "name", "Corp", "contents", requirements);
        return RealCodex.always(
                "/wham/config/bundle",
                Jsons.object("requirements_toml", Jsons.object("enterprise_managed", List.of(layer))));
    }

    private static void prepend(RealCodex codex, String settings) throws IOException {
        Files.writeString(codex.config(), settings + Files.readString(codex.config()));
    }

    private Path machine() {
        return sandbox.root().resolve("etc-codex");
    }

    /** Runs the jar where {@link #machine} stands at {@code /etc/codex}. The real {@code /etc} is not changed. */
    private Finished onThatMachine(String... arguments) throws IOException {
        List<String> line = new ArrayList<>(List.of("bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc"));
        try (Stream<Path> entries = Files.list(Path.of("/etc"))) {
            entries.filter(entry -> !entry.endsWith("codex"))
                    .forEach(entry -> line.addAll(List.of("--ro-bind-try", entry.toString(), entry.toString())));
        }
        line.addAll(List.of("--ro-bind", machine().toString(), "/etc/codex"));
        line.addAll(sandbox.jarCommand(List.of(), arguments));
        return sandbox.run(sandbox.command(line), "");
    }
}
