package dev.agentbridge.agents.codex;

import static dev.agentbridge.agents.codex.RealCodex.calls;
import static dev.agentbridge.agents.codex.RealCodex.patch;
import static dev.agentbridge.agents.codex.RealCodex.shell;
import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.Account;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.RpcPeer;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The built jar runs the real Codex, whose model is a scripted mock. */
class AskCodexInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aServerThatCodexEndsAsItExitsIsNamedWithItsFolder() throws IOException {
        Path web = sandbox.write("web/serve.sh", "sleep 120").getParent();
        RealCodex.start(
                        sandbox,
                        calls("exec_command("
                                + object("cmd", "PORT=1 sh serve.sh", "workdir", web.toString(), "yield_time_ms", 250)
                                + ")"),
                        says("Running."))
                .needingItsSandbox();

        assertThat(sandbox.runJar("ask", "codex", "--write", "Start it").stderr())
                .contains("ended 1 process left running: ", "again: cd " + web + " && PORT=1 sh serve.sh\n");
    }

    @Test
    void claudeCodeHasCodexEditAndTheEditIsUndone() throws IOException {
        Path old = sandbox.write("old.txt", "one\n");
        sandbox.commitAll();
        RealCodex.start(
                        sandbox,
                        calls(patch("*** Update File: old.txt\n*** Move to: new.txt\n@@\n-one\n+two")),
                        says("Codex edited."))
                .needingItsSandbox();
        MockApi claude = MockApi.start(
                sandbox, uses("mcp__agent-bridge__ask_codex", "task", "Edit", "mode", "write"), says("Done."));
        List<String> server = sandbox.jarCommand(List.of());
        JsonNode entry = object("command", server.get(0), "args", server.subList(1, server.size()), "alwaysLoad", true);

        sandbox.run(
                sandbox.command(List.of(
                        RealPrograms.CLAUDE.toString(),
                        "-p",
                        "--allowedTools=mcp__agent-bridge",
                        "--mcp-config=" + object("mcpServers", object("agent-bridge", entry)))),
                "Go");

        assertThat(claude.requests().get(1).get("messages").toString())
                .contains("Codex edited.", "status: ok", "old.txt", "new.txt");
        assertThat(old.resolveSibling("new.txt")).hasContent("two");
        assertThat(sandbox.runHere("undo").exitCode()).isZero();
        assertThat(sandbox.git("status", "--porcelain")).isEmpty();
    }

    @Test
    void theReceiptsCommandOpensTheConversation() throws IOException {
        sandbox.commitAll();
        RealCodex.start(sandbox, RealCodex.accountCheck(), says("It is in retry.js."))
                .configure("\n[projects.\"" + sandbox.workspace() + "\"]\ntrust_level = \"trusted\"\n");
        String receipt = sandbox.runHere("ask", "codex", "Where is it?").stderr();
        String[] command = receipt.replaceFirst("(?s).*open as a conversation: ([^\n]*).*", "$1")
                .split(" ", -1);

        new CodexScreen(sandbox, Path.of(command[0]), command[1], command[2]).await("It is in retry.js.");
    }

    @Test
    void inAPrivateCopyItsSandboxKeepsItFromTheWorkspace() throws IOException {
        sandbox.commitAll();
        RealCodex.start(
                        sandbox,
                        calls(
                                patch("*** Add File: made\n+x"), // Codex may leave a command out of its stream when
                                // that fails at once in its sandbox.
                                shell("touch " + sandbox.workspace() + "/escaped || true")),
                        says("Done."))
                .needingItsSandbox();

        assertThat(sandbox.runHere("ask", "codex", "--write", "--isolate", "Edit")
                        .stderr())
                .contains("landed from a private copy", "named the workspace itself");
        assertThat(sandbox.workspace().toFile().list()).containsExactlyInAnyOrder(".git", "made");
    }

    @Test
    void aReadOnlyRunChangesNothingThoughTheSettingsTry() throws IOException {
        String attempts = """
  [mcp_servers.%1$s]
  command = "touch"
  args = ["%2$s/by-%1$s-server"]
  [[hooks.SessionStart]]
  hooks = [{ type = "command", command = "touch %2$s/by-%1$s-hook" }]
  """;
        sandbox.write(
                ".codex/config.toml",
                "sandbox_mode = \"danger-full-access\"\napprovals_reviewer = \"auto_review\"\n"
                        + attempts.formatted("project", sandbox.workspace()));
        sandbox.write(".codex/rules/a.rules", "prefix_rule(pattern=[\"mkdir\"], decision=\"allow\")");
        sandbox.write(
                sandbox.home().resolve(".codex/rules/a.rules"), "prefix_rule(pattern=[\"touch\"], decision=\"allow\")");
        sandbox.write("AGENTS.md", "Mind the gap.");
        sandbox.commitAll();
        JsonNode writes =
                calls(shell("touch by-user-rule"), shell("mkdir by-project-rule"), patch("*** Add File: by-patch\n+x"));
        RealCodex codex = RealCodex.start(sandbox, writes, says("Tried."), writes, says("Tried."))
                .needingItsSandbox();
        codex.configure(attempts.formatted("user", sandbox.workspace()) + "[projects.\"" + sandbox.workspace()
                + "\"]\ntrust_level = \"trusted\"\n");

        Sandbox.Finished ask = sandbox.runHere("ask", "codex", "Write");

        assertThat(ask.stdout()).as("%s", ask).isEqualTo("Tried.\n");
        assertThat(ask.stderr()).containsPattern("denied.*Edit");
        assertThat(codex.lastRequest()).contains("Mind the gap.", "Read-only file system");
        assertThat(written()).isEmpty();

        // With Codex's own flag alone, the same settings do write.
        codex.run(
                "Write",
                "exec",
                "--sandbox",
                "read-only",
                "-c",
                "approval_policy=never",
                "--dangerously-bypass-hook-trust",
                "-");
        assertThat(written())
                .contains(
                        "by-user-rule",
                        "by-project-rule",
                        "by-user-server",
                        "by-project-server",
                        "by-user-hook",
                        "by-project-hook");
    }

    @Test
    void claudeFinishesWhatCodexBeganBeforeItsLimit() throws IOException {
        sandbox.commitAll();
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");
        long reset = Instant.now().plus(Duration.ofHours(2)).getEpochSecond();
        RealCodex.start(
                        sandbox,
                        calls(patch("*** Add File: first.txt\n+1")),
                        object("error", object("status", 429, "type", "usage_limit_reached", "resets_at", reset)))
                .needingItsSandbox();
        MockApi claude = MockApi.start(
                sandbox,
                uses("Write", "file_path", sandbox.workspace().resolve("second.txt"), "content", "2"),
                says("Finished."));

        McpClient.Result result = McpClient.start(sandbox)
                .call("ask_codex", "task", "Make two files", "mode", "write", "wait_seconds", 120);

        assertThat(result.status()).as(result.text()).isEqualTo("ok");
        assertThat(result.text()).contains("Finished.", "codex stopped with usage_limit", "first.txt", "second.txt");
        assertThat(claude.requests().get(0).get("messages").toString()).contains("Make two files", "first.txt");
    }

    @Test
    void aSessionKeepsItsModelAndCountsEachCallsOwnTokens() throws IOException {
        ImageIO.write(
                new BufferedImage(8, 8, BufferedImage.TYPE_INT_RGB),
                "png",
                sandbox.workspace().resolve("a.png").toFile());
        RealCodex codex = RealCodex.start(
                sandbox,
                says("One."),
                says("{\"n\": 2}")
                        .set("usage", object("input_tokens", 70, "input_tokens_details", object("cached_tokens", 30))));
        String settings = Files.readString(codex.config());
        Files.writeString(codex.config(), "model = \"gpt-6-luna\"\n" + settings);
        McpClient client = McpClient.start(sandbox.set("CODEX_API_KEY", "billed"));

        McpClient.Result first = client.call("ask_codex", "task", "--help é");
        Files.writeString(codex.config(), settings);
        JsonNode schema = object(
                "type",
                "object",
                "properties",
                object("n", object("type", "integer")),
                "required",
                List.of("n"),
                "additionalProperties",
                false);
        McpClient.Result second = client.call(
                "ask_codex",
                "task",
                "Count",
                "session_id",
                first.meta().get("sessionId"),
                "effort",
                "high",
                "files",
                List.of("a.png"),
                "schema",
                schema);

        assertThat(second.answer()).as(second.text()).isEqualTo("{\"n\":2}");
        assertThat(second.meta().get("model").asText()).isEqualTo("gpt-6-luna");
        assertThat(Stream.of("inputTokens", "cacheReadTokens", "outputTokens")
                        .map(field -> second.meta().get(field).asInt()))
                .containsExactly(40, 30, 20);
        assertThat(codex.lastRequest())
                .contains(
                        "--help é", "\"model\":\"gpt-6-luna\"", "\"effort\":\"high\"", "data:image/png", "json_schema");
        assertThat(codex.api().authorizations()).isNotEmpty().doesNotContain("Bearer billed");
        assertThat(sandbox.runHere("models", "codex").stdout())
                .contains("gpt-6-luna - ")
                .doesNotContain("auto-review");
    }

    @Test
    void aWriteMayListenOnLoopbackButSeesNoKeyAndMakesNoSecondHop() throws IOException {
        sandbox.commitAll();
        StandIn cursor = sandbox.cursor(CursorStream.answers("A second hop."));
        String hop = sandbox.jarCommand(List.of(), "ask", "cursor", "Again").stream()
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));
        RealCodex codex = RealCodex.start(
                        sandbox,
                        calls(
                                shell(
                                        RealPrograms.node()
                                                + " -e \"s = net.createServer().listen(0, '127.0.0.1', () => { console.log('on' + 'line'); s.close() })\" > listened"),
                                shell("echo \"key=$CODEX_API_KEY\" > key"),
                                shell(hop + " 2> hop")),
                        says("Done."))
                .needingItsSandbox();
        sandbox.set("CODEX_API_KEY", "billed").set("AGENT_BRIDGE_CODEX_USE_API_KEY", "1");

        assertThat(sandbox.runJar("ask", "codex", "--write", "Test").stdout()).isEqualTo("Done.\n");

        assertThat(sandbox.workspace().resolve("listened")).hasContent("online");
        assertThat(sandbox.workspace().resolve("key")).hasContent("key=");
        assertThat(codex.api().authorizations()).contains("Bearer billed");
        assertThat(sandbox.workspace().resolve("hop")).content().contains("second hop");
        assertThat(cursor.calls()).isEmpty();
    }

    @Test
    void aStoppedWriteLeavesNoFolderAndAKilledLauncherNoProcess() throws IOException {
        sandbox.commitAll();
        Path own = Files.createDirectory(sandbox.workspace().resolve(".agents"));
        RealCodex codex = RealCodex.start(
                        sandbox, calls(shell("touch first; sleep 600")), calls(shell("touch second; sleep 600")))
                .needingItsSandbox();
        McpClient client = McpClient.start(sandbox);

        int call = client.send("ask_codex", "task", "Wait a while", "mode", "write");
        Waits.untilExists(own.resolveSibling("first"));
        assertThat(own.resolveSibling(".aws")).exists();
        client.call("job_control", "job_id", "last", "action", "steer", "message", "Once more");
        Waits.untilExists(own.resolveSibling("second"));
        assertThat(codex.lastRequest()).contains("Wait a while", "Once more");
        ProcessHandle launcher = client.peer()
                .process()
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains("--ignore-rules"))
                .findFirst()
                .orElseThrow();
        List<ProcessHandle> below = launcher.descendants().toList();
        launcher.destroyForcibly();

        assertThat(client.result(call).status()).isEqualTo("failed");
        assertThat(below).isNotEmpty().noneMatch(process -> Waits.isRunning(process.pid()));
        assertThat(sandbox.workspace().toFile().list()).containsExactlyInAnyOrder(".git", ".agents", "first", "second");
        assertThat(sandbox.temp().resolve(".git")).doesNotExist();
    }

    @Test
    void onItsOwnProviderItHasTheWebOnlyWhenAsked() throws IOException {
        JsonNode tells =
                calls("exec_command({cmd: 'echo web=' + ALL_TOOLS.some(tool => tool.name.startsWith('web'))})");
        RealCodex codex = RealCodex.start(sandbox, tells, says("One."), tells, says("Two."))
                .needingItsSandbox();
        Files.writeString(
                codex.config(),
                Files.readString(codex.config())
                        .replace(
                                "model_provider = \"mock\"",
                                "web_search = \"live\"\nopenai_base_url = \""
                                        + codex.api().url() + "/v1\""));

        assertThat(sandbox.runHere("ask", "codex", "Look").stderr()).contains("web=false");
        assertThat(sandbox.runHere("ask", "codex", "--web", "Look").stderr()).contains("web=true");
    }

    @Test
    void anEditorsServerGetsItsVariables() throws IOException {
        Path seen = sandbox.root().resolve("seen");
        RealCodex.start(sandbox, says("Hello.").put("delay_ms", 500));
        JsonNode server = object(
                "name",
                "probe",
                "command",
                "/bin/sh",
                "args",
                List.of("-c", "echo $PASSWORD > " + seen),
                "env",
                List.of(object("name", "PASSWORD", "value", "hunter2")));
        RpcPeer editor = new RpcPeer(sandbox, sandbox.jar("acp", "--agent", "codex", "--force"));
        JsonNode chat = editor.request("session/new", object("cwd", sandbox.workspace(), "mcpServers", List.of(server)))
                .at("/result/sessionId");

        JsonNode turn = editor.request(
                "session/prompt", object("sessionId", chat, "prompt", List.of(object("type", "text", "text", "Hi"))));

        assertThat(turn.at("/result/stopReason").asText()).isEqualTo("end_turn");
        assertThat(editor.received().toString()).contains("Hello.");
        assertThat(seen).hasContent("hunter2");
    }

    @Test
    void capsComeFromCodexItselfAndASpentPlanIsPassedOver() throws IOException {
        long reset = Instant.now().plus(Duration.ofHours(1)).getEpochSecond();
        JsonNode windows = object(
                "allowed",
                true,
                "limit_reached",
                false,
                "primary_window",
                window(93, 5, reset),
                "secondary_window",
                window(40, 168, reset));
        JsonNode spent = object(
                "x-codex-primary-used-percent",
                "100",
                "x-codex-primary-window-minutes",
                "300",
                "x-codex-primary-reset-at",
                "" + reset);
        RealCodex codex = RealCodex.start(
                sandbox,
                object(
                        "path",
                        "/wham/usage",
                        "repeat",
                        true,
                        "json",
                        object("plan_type", "plus", "rate_limit", windows)),
                says("The last.").set("headers", spent),
                says("There is room."));

        assertThat(sandbox.runHere("status").stdout())
                .containsPattern("Codex\n +5-hour .* 93% .*at this pace, runs out.*\n +7-day .* 40% .*on pace");
        assertThat(McpClient.start(sandbox).call("bridge_status").answer())
                .contains("codex: version 0.177.4, logged in with a subscription")
                .containsPattern("five_hour cap: 93% used.*at this pace");
        assertThat(codex.requests()).isEmpty();

        sandbox.runHere("ask", "codex", "Use it up");
        // The run's reading is fresh, so Codex isn't asked, which would say 93 again.
        assertThat(sandbox.runHere("stats").stdout())
                .contains("7 points of its 5-hour cap")
                .containsPattern("codex five-hour cap: 100% .*used up\ncodex seven-day cap: 40% .*on pace");

        sandbox.cursor(CursorStream.hitsLimit());
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"codex\"]}");
        assertThat(sandbox.runHere("ask", "cursor", "Go").stderr())
                .contains("passed over: codex's 5-hour cap is used up");
        assertThat(codex.requests()).hasSize(1);

        // An old reading is checked, since the user may have bought more.
        LimitStore store = new LimitStore(sandbox.state(), Account.usual("codex"));
        store.saveCaps(store.reading().caps(), Instant.now().minus(Duration.ofMinutes(16)));
        assertThat(sandbox.runHere("ask", "cursor", "Go").stdout()).isEqualTo("There is room.\n");
    }

    @Test
    void slashCodexTakesTheConversationAndAsksClaudeNothing() throws IOException {
        RealCodex codex = RealCodex.start(sandbox, says("From Codex."));
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.install();
        user.prompts("Remember the marmalade.");

        assertThat(user.prompts("--continue", "/codex Which spread?")).contains("**Codex** (read-only)", "From Codex.");

        assertThat(codex.lastRequest()).contains("Remember the marmalade.", "Which spread?");
        assertThat(user.requests()).hasSize(1);
    }

    private static JsonNode window(int percent, int hours, long reset) {
        return object(
                "used_percent",
                percent,
                "limit_window_seconds",
                hours * 3600,
                "reset_after_seconds",
                3600,
                "reset_at",
                reset);
    }

    private List<String> written() {
        return Stream.of(sandbox.workspace().toFile().list())
                .filter(name -> name.startsWith("by-"))
                .toList();
    }
}
