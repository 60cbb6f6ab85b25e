package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real Claude Code behind a gateway, on a managed machine, with the user's MCP servers, and at its caps. */
class SetUpsInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @CsvSource({"user, user", "shell, user", "user, shell", "project, project", "user, project", "project, shell"})
    void aGatewayGetsItsOwnTokenOrNothing(String addressIn, String tokenIn) throws IOException {
        MockApi gateway = onAPlan(says("Hello."));
        // Wherever the project's address is dropped, this stands for the default one.
        MockApi other = onAPlan(says("Wrong host."));
        Map<String, ObjectNode> env = Map.of("user", object(), "project", object(), "shell", object());
        env.get(addressIn).put("ANTHROPIC_BASE_URL", gateway.url());
        env.get(tokenIn).put("ANTHROPIC_AUTH_TOKEN", "gateway-token");
        sandbox.write(
                sandbox.home().resolve(".claude/settings.json"),
                object("env", env.get("user")).toString());
        sandbox.write(
                ".claude/settings.local.json", object("env", env.get("project")).toString());
        env.get("shell").forEachEntry((name, value) -> sandbox.set(name, value.asText()));

        McpClient.Result refused = ask();
        assertThat(refused.status()).isEqualTo("refused");
        assertThat(refused.answer()).contains("CLAUDE_BRIDGE_USE_API_KEY=1");
        assertThat(gateway.authorizations()).isEmpty();

        sandbox.set("CLAUDE_BRIDGE_USE_API_KEY", 1);
        boolean usersOwn = env.get("project").isEmpty();
        assertThat(ask().status()).isEqualTo(usersOwn ? "ok" : "refused");
        assertThat(gateway.authorizations()).isEqualTo(usersOwn ? List.of("Bearer gateway-token") : List.of());
        assertThat(other.authorizations()).isEmpty();
    }

    /** Each place holds variables. URL is the gateway's address, and ELSEWHERE another host's. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        TOKEN=gw               ; ~/.claude.json URL                                   ; .   ; refused
        TOKEN=gw OPT_IN=1      ; ~/.claude.json URL                                   ; .   ; Bearer gw
        URL                    ; ~/.claude.json TOKEN=gw                              ; .   ; refused
        URL OPT_IN=1           ; ~/.claude.json TOKEN=gw                              ; .   ; Bearer gw
        TOKEN=gw OPT_IN=1      ; ~/.claude.json ELSEWHERE, ~/.claude/settings.json URL ; .  ; Bearer gw
        URL                    ; .claude/settings.local.json TOKEN=gw                 ; ../linked ; refused
        URL TOKEN=gw           ; ~/.claude/settings.json HELPER=                      ; .   ; refused
        URL KEY=mine OPT_IN=1  ; .claude/settings.json HELPER=gw                      ; .   ; refused
        URL KEY=mine OPT_IN=1  ; .claude/settings.local.json KEY= TOKEN=gw            ; .   ; refused
        URL                    ; .claude/settings.json BEDROCK=1, .claude/settings.local.json BEDROCK=0 ; . ; Bearer plan-login
        URL                    ; .claude/settings.json URL/                           ; .   ; Bearer plan-login
        URL                    ; .claude/settings.json KEY=                           ; .   ; Bearer plan-login
        URL KEY=mine OPT_IN=1  ; .claude/settings.json KEY=                           ; .   ; Bearer plan-login
        URL                    ; .claude/settings.json ELSEWHERE                      ; web ; Bearer plan-login
        URL                    ; .claude/settings.local.json ELSEWHERE                ; web ; refused
        """)
    void aGatewayGetsWhatItGetsByHandOrNothing(String shell, String files, String cwd, String sent) throws IOException {
        MockApi gateway = onAPlan(says("Hello."));
        MockApi other = onAPlan(says("Wrong host."));
        sandbox.write("web/a.txt", "");
        sandbox.commitAll();
        sandbox.git("worktree", "add", "-q", "../linked");
        settings(shell, gateway, other).path("env").forEachEntry((name, value) -> sandbox.set(name, value.asText()));
        for (String file : files.split(", ", -1)) {
            String[] nameAndWords = file.split(" ", 2);
            sandbox.write(
                    sandbox.environment().resolve(nameAndWords[0], sandbox.workspace()),
                    settings(nameAndWords[1], gateway, other).toString());
        }

        String status = ask("cwd", sandbox.workspace().resolve(cwd).normalize()).status();

        assertThat(status).isEqualTo(sent.equals("refused") ? sent : "ok");
        assertThat(gateway.authorizations()).isEqualTo(sent.equals("refused") ? List.of() : List.of(sent));
        assertThat(other.authorizations()).isEmpty();
    }

    @Test
    void aSpentOpusCapLeavesSonnet() throws IOException {
        String header = "anthropic-ratelimit-unified-";
        JsonNode rejection = object(
                "match", "\"model\":\"claude-opus",
                "error", object("status", 429, "type", "rate_limit_error"),
                "headers",
                        object(
                                header + "status",
                                "rejected",
                                header + "representative-claim",
                                "seven_day_opus",
                                header + "reset",
                                "4102444800"));
        onAPlan(rejection, says("Sonnet here."));

        assertThat(ask("model", "opus").status()).isEqualTo("usage_limit");
        assertThat(ask("model", "claude-opus-5-6").answer()).contains("was not started");
        assertThat(ask("model", "sonnet").answer()).isEqualTo("Sonnet here.");
    }

    @Test
    void anAnswerPastTheOutputCapComesBackWhole() throws IOException {
        MockApi.start(
                sandbox,
                says("Let me look.").put("stop_reason", "max_tokens"),
                uses("Bash", "command", "ls"),
                says("One, tw").put("stop_reason", "max_tokens"),
                says("o, ").put("stop_reason", "max_tokens"),
                says("three."));

        assertThat(ask().answer()).isEqualTo("One, two, three.");
    }

    @Test
    void listedServersServeAndAReadOnlyRunGetsOnlyTheirReadingTools() throws IOException {
        Path calls = sandbox.write(sandbox.root().resolve("calls.txt"), "");
        sandbox.write("notes.txt", "noted words");
        sandbox.set("ROWS_TOKEN", calls)
                .set("SHELL", "/bin/false")
                .set("TMPDIR", sandbox.temp().resolve("a b"));
        JsonNode local = object(sandbox.workspace().toString(), object("mcpServers", object("unlisted", rows())));
        sandbox.write(
                sandbox.home().resolve(".claude.json"),
                object("mcpServers", object("db", rows()), "projects", local).toString());
        sandbox.write(
                sandbox.home().resolve(".claude/settings.json"),
                "{\"permissions\":{\"allow\":[\"mcp__db\"],\"ask\":[\"mcp__db__peek\"]}}");
        sandbox.write(sandbox.state().resolve("config.json"), "{\"claude_mcp_servers\": [\"db\", \"typo\"]}");
        JsonNode[] turns = {
            uses("mcp__db__rows_get"),
            uses("mcp__db__drop"),
            uses("mcp__db__peek"),
            uses("Bash", "command", "touch made"),
            uses("Bash", "command", "cat notes.txt"),
            says("Done.")
        };
        MockApi api = MockApi.start(sandbox, turns);

        assertThat(ask().receipt()).contains("denied: mcp__db__drop", "\"typo\", which is not in");
        assertThat(calls).hasContent("rows.get");
        assertThat(sandbox.workspace().resolve("made")).doesNotExist();
        assertThat(api.requests().toString())
                .contains("forty rows in " + sandbox.workspace() + ".", "noted words")
                .doesNotContain("mcp__unlisted");

        MockApi.start(sandbox, turns);
        ask("mode", "write");
        assertThat(calls).hasContent("rows.get\nrows.get\ndrop");
        assertThat(sandbox.workspace().resolve("made")).exists();
    }

    @Test
    void itStartsOnAManagedMachineAndKeepsThatGatewayFromTheLogin() throws IOException {
        Assumptions.assumeTrue(
                sandbox.run(sandbox.command(List.of("sh", "-c", "unshare -rm true")), "")
                                .exitCode()
                        == 0,
                "needs mount namespaces");
        Path calls = sandbox.write(sandbox.root().resolve("calls.txt"), "");
        Path etc = sandbox.root().resolve("etc");
        sandbox.write(
                etc.resolve("claude-code/managed-mcp.json"),
                object("mcpServers", object("db", rows())).toString().replace("${ROWS_TOKEN}", calls.toString()));
        sandbox.write(sandbox.state().resolve("config.json"), "{\"claude_mcp_servers\": [\"db\"]}");
        MockApi api = onAPlan(uses("mcp__db__rows_get"), uses("mcp__db__drop"), says("Managed."));

        assertThat(askUnder(etc).stdout()).contains("Managed.");
        assertThat(calls).hasContent("rows.get");

        sandbox.write(
                etc.resolve("claude-code/managed-settings.json"),
                object("env", object("ANTHROPIC_BASE_URL", api.url())).toString());
        sandbox.unset("ANTHROPIC_BASE_URL").set("ANTHROPIC_AUTH_TOKEN", "gateway-token");
        assertThat(askUnder(etc).stderr()).contains("CLAUDE_BRIDGE_USE_API_KEY=1");
    }

    /** Lays this folder over {@code /etc}, for that one process. */
    private Sandbox.Finished askUnder(Path etc) {
        String script = "mount -t overlay overlay -o \"lowerdir=$0:/etc\" /etc && exec \"$@\"";
        List<String> command = new ArrayList<>(List.of("unshare", "-rm", "sh", "-c", script, etc.toString()));
        command.addAll(sandbox.jarCommand(List.of(), "ask", "claude", "Go."));
        return sandbox.run(sandbox.command(command), "");
    }

    private static JsonNode settings(String words, MockApi gateway, MockApi other) {
        Map<String, String> names = Map.of(
                "TOKEN",
                "ANTHROPIC_AUTH_TOKEN",
                "KEY",
                "ANTHROPIC_API_KEY",
                "OPT_IN",
                "CLAUDE_BRIDGE_USE_API_KEY",
                "BEDROCK",
                "CLAUDE_CODE_USE_BEDROCK");
        ObjectNode settings = object();
        ObjectNode env = settings.putObject("env");
        for (String word : words.split(" ", -1)) {
            String[] parts = word.split("=", 2);
            switch (parts[0]) {
                case "URL", "URL/" -> env.put("ANTHROPIC_BASE_URL", word.replace("URL", gateway.url()));
                case "ELSEWHERE" -> env.put("ANTHROPIC_BASE_URL", other.url());
                case "HELPER" -> settings.put("apiKeyHelper", parts[1]);
                default -> env.put(names.get(parts[0]), parts[1]);
            }
        }
        return settings;
    }

    private JsonNode rows() throws IOException {
        List<String> command = RealPrograms.script(sandbox, "agent/rows-server.mjs");
        return object(
                "command", command.get(0), "args", command.subList(1, 2), "env", object("CALLS", "${ROWS_TOKEN}"));
    }

    private MockApi onAPlan(JsonNode... turns) throws IOException {
        MockApi api = MockApi.start(sandbox, turns);
        sandbox.unset("ANTHROPIC_API_KEY")
                .unset("CLAUDE_BRIDGE_USE_API_KEY")
                .set("CLAUDE_CODE_OAUTH_TOKEN", "plan-login");
        return api;
    }

    private McpClient.Result ask(Object... more) {
        return McpClient.startHere(sandbox)
                .call(
                        "ask_claude",
                        Stream.concat(Stream.of("task", "Go."), Stream.of(more)).toArray());
    }
}
