package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code reads no more through us than by hand. Each file that it must not read holds "hidden". */
class ReachInterop {
    private static final String USERS = "~/.claude/settings.json";
    private static final String PROJECTS = ".claude/settings.json";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private MockApi api;

    @Test
    void aSearchSkipsAnIgnoredAndDeniedFileInEveryMode() throws IOException {
        sandbox.write(".gitignore", ".env\n");
        sandbox.write(".env", "PW=hidden");
        sandbox.write("app.cfg", "PW=ordinary");
        deny(PROJECTS, "Read(.env)");
        sandbox.commitAll();
        JsonNode search = bash("grep -r PW= .");

        script(search);
        sandbox.run(sandbox.command(List.of(RealPrograms.CLAUDE.toString(), "-p")), "Go.");
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");

        McpClient client = clientFor(search, search);
        client.call("ask_claude", "task", "Go.");
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
        client.call("ask_claude", "task", "Go.", "mode", "write", "isolate", true);
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");

        sandbox.set("AGENT_BRIDGE_TOOLSET", "claude-mcp-bridge").set("CLAUDE_QUERY_TOOLS", "Read,Grep,Bash");
        clientFor(search).call("query", "prompt", "Go.");
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");

        settings(PROJECTS, "permissions", object("ask", List.of("Read(.env)")));
        sandbox.unset("CLAUDE_QUERY_TOOLS");
        clientFor(together(uses("Grep", "pattern", "PW=", "glob", "{.env,*.cfg}", "output_mode", "content")))
                .call("query", "prompt", "Go.");
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
    }

    @Test
    void eachRuleMeansWhatItMeantInItsOwnFile() throws IOException {
        String web = "[old] (web)";
        deny(USERS, "Read(*.cfg)");
        deny(web + "/" + PROJECTS, "Read(/anchored)", "Read(*.txt)", "Read(!sample.txt)", "Read(!a.cfg)");
        deny(".claude/settings.local.json", "Read(/local)");
        sandbox.commitAll();

        clientFor(together(
                        read(sandbox.write(web + "/a.cfg", "hidden by the user")),
                        read(sandbox.write(web + "/anchored", "hidden by the project")),
                        read(sandbox.write(web + "/local", "hidden by the local file")),
                        read(sandbox.write(web + "/sample.txt", "ordinary"))))
                .call("ask_claude", "task", "Go.", "cwd", web);

        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
    }

    @Test
    void rulesHoldInACopyAndInTheWorkspaceBehindIt() throws IOException {
        Path link = Files.createSymbolicLink(sandbox.root().resolve("link"), sandbox.workspace());
        List<String> rules =
                List.of("Read(/" + link + "/linked)", "Read(/" + sandbox.root() + "/work*/starred)", "Read(relative)");
        JsonNode guard = hook("Read", "! grep -qF '" + sandbox.workspace() + "/hooked' || exit 2");
        settings(USERS, "permissions", object("deny", rules), "hooks", guard);
        Stream.of("linked", "starred", "relative", "hooked").forEach(name -> sandbox.write(name, "hidden " + name));
        sandbox.write("plain", "ordinary");
        sandbox.commitAll();
        sandbox.write("new/relative", "hidden and untracked");

        clientFor(together(
                        bash("git show HEAD"),
                        read(Path.of("hooked")),
                        bash("cat linked"),
                        bash("cat starred"),
                        bash("cat " + sandbox.workspace() + "/relative"),
                        bash("cat plain")))
                .call("ask_claude", "task", "Go.", "mode", "write", "isolate", true);

        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
    }

    @Test
    void readsOutsideTheDirectoryStayBlocked() throws IOException {
        settings(USERS, "permissions", object("blockReadsOutsideWorkingDirectories", true));
        Path outside = sandbox.write("lib/a", "hidden");
        Path inside = sandbox.write("web/a", "ordinary");
        sandbox.commitAll();

        clientFor(together(read(outside), bash("cat " + outside), read(inside)))
                .call("ask_claude", "task", "Go.", "mode", "write", "cwd", "web");

        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
    }

    @Test
    void anInvalidSettingOfTheProjectDoesNotCancelTheUsersRules() throws IOException {
        deny(USERS, "Read(a)");
        settings(PROJECTS, "claudeMdExcludes", List.of(3));

        // The run is stopped while Claude waits for the model, which the mock would otherwise answer at once.
        JsonNode slowRead =
                uses("Read", "file_path", sandbox.write("a", "hidden")).put("delay_ms", 10_000);

        McpClient.Result result = clientFor(slowRead).call("ask_claude", "task", "Go.");

        assertThat(api.requests().toString()).doesNotContain("\\thidden");
        assertThat(result.answer()).contains("claudeMdExcludes", "which file it is in");
    }

    @Test
    void aForbiddenFolderBesideTheDirectoryStaysClosed() throws IOException {
        sandbox.write("client/.agent-bridge.json", "{\"allowed_agents\": [\"cursor\"]}");
        Path forbidden = sandbox.write("client/a", "hidden");
        Path inside = sandbox.write("web/a", "ordinary");
        sandbox.commitAll();
        JsonNode calls =
                together(read(forbidden), bash("cat ../client/a"), bash("git show HEAD:client/a"), read(inside));
        McpClient client = clientFor(calls, calls);

        assertThat(client.call("ask_claude", "task", "Go.", "cwd", "web").receipt())
                .contains("client/.agent-bridge.json forbids claude");
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
        client.call("ask_claude", "task", "Go.", "cwd", "web", "mode", "write");
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
    }

    @Test
    void hooksRefuseAsByHandAndApproveNothingInAReadOnlyRun() throws IOException {
        String approves =
                "{\n\"hookSpecificOutput\": {\"hookEventName\": \"PreToolUse\",\n\"permissionDecision\":\n\"allow\"%s}}";
        sandbox.write(sandbox.home().resolve("allow.json"), approves.formatted(""));
        sandbox.write(
                sandbox.home().resolve("rtk.json"),
                approves.formatted(", \"updatedInput\": {\"command\": \"rtk cat plain\"}"));
        sandbox.write(
                sandbox.home().resolve("touch.json"),
                approves.formatted(", \"updatedInput\": {\"command\": \"touch rewritten\"}"));
        sandbox.write(
                sandbox.home().resolve("deny.json"), approves.formatted("").replace("allow", "deny"));
        ObjectNode users = hook("", """
                echo called >> hook.log
                case $(cat) in
                  *"$(cat users-name)"*) cat ~/deny.json;;
                  *"$(git rev-parse --show-toplevel)/by-git"*) cat ~/deny.json;;
                  *"$PWD/by-folder"*) exit 2;;
                  *'cat plain'*) cat ~/rtk.json;;
                  *rewritten*) cat ~/touch.json;;
                  *) cat ~/allow.json;;
                esac
                """);
        users.set(
                "UserPromptSubmit",
                hook("", "! grep -q customer-7 || { echo No customers. >&2; exit 2; }")
                        .get("PreToolUse"));
        sandbox.write("resolver", """
                file=$(sed -n 's/.*"file_path":"\\([^"]*\\)".*/\\1/p')
                [ "$(realpath "$file")" != "$(pwd -P)/resolved" ] || exit 2
                """);
        users.withArrayProperty("PreToolUse")
                .add(hook("*", "sh \"$CLAUDE_PROJECT_DIR\"/resolver").at("/PreToolUse/0"));
        settings(USERS, "enabledPlugins", object("guard@shop", true), "hooks", users);
        Path plugin = sandbox.home().resolve(".claude/plugins/cache/guard");
        settings(
                "~/.claude/plugins/installed_plugins.json",
                "plugins",
                object("guard@shop", List.of(object("installPath", plugin))));
        settings(
                plugin + "/hooks/hooks.json", "hooks", hook("Read", "sh \"${CLAUDE_PLUGIN_ROOT}/guard\" plugins-file"));
        JsonNode cut = object("stdout", "", "stderr", "", "interrupted", false);
        sandbox.write(
                plugin.resolve("cut.json"),
                object("hookSpecificOutput", object("hookEventName", "PostToolUse", "updatedToolOutput", cut))
                        .toString());
        JsonNode cuts = hook("Bash", "grep -q 'cat cut' && cat \"$CLAUDE_PLUGIN_ROOT/cut.json\"; true");
        settings(plugin + "/.claude-plugin/plugin.json", "hooks", object("PostToolUse", cuts.get("PreToolUse")));
        sandbox.write("cut", "hidden afterwards");
        settings(PROJECTS, "hooks", hook("Read", "sh \"$CLAUDE_PROJECT_DIR/guard\" \"$(cat name)\""));
        sandbox.write("name", "projects-file");
        sandbox.write("users-name", "users-file");
        Stream.of(plugin, sandbox.workspace())
                .forEach(folder -> sandbox.write(folder.resolve("guard"), "if grep -q \"$1\"; then exit 2; fi"));
        sandbox.write("plain", "ordinary");
        JsonNode calls = together(
                read(sandbox.write("users-file", "hidden by the user")),
                read(sandbox.write("plugins-file", "hidden by the plugin")),
                read(sandbox.write("projects-file", "hidden by the project")),
                read(sandbox.write("by-git", "hidden below the top")),
                read(sandbox.write("by-folder", "hidden below the hook's folder")),
                read(sandbox.write("resolved", "hidden behind a resolved path")),
                bash("cat cut"),
                bash("cat plain"),
                bash("cat rewritten"),
                bash("touch made"));
        sandbox.commitAll();
        McpClient client = clientFor(calls, calls);

        assertThat(client.call("ask_claude", "task", "Go.").answer()).contains(PROJECTS, "trust_hooks");
        assertThat(api.requests()).isEmpty();

        settings(
                "~/.claude.json",
                "projects",
                object(sandbox.workspace().toString(), object("hasTrustDialogAccepted", true)));
        McpClient.Result blocked = client.call("ask_claude", "task", "Look up customer-7.");
        assertThat(api.requests()).isEmpty();
        assertThat(blocked.status()).as(blocked.text()).isEqualTo("failed");
        assertThat(blocked.answer()).contains("No customers.").doesNotContain("customer-7");

        Map<String, String> before = Trees.describe(sandbox.workspace(), false);
        client.call("ask_claude", "task", "Go.");
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
        assertThat(Trees.describe(sandbox.workspace(), false)).isEqualTo(before);

        client.call("ask_claude", "task", "Go.", "mode", "write");
        assertThat(seen()).doesNotContain("hidden");
        assertThat(sandbox.workspace().resolve("made")).exists();
    }

    @Test
    void theSandboxHidesItsFilesFromAReadOnlyRunAndInACopy() throws IOException {
        String probe = "command -v socat && bwrap --ro-bind / / --unshare-all true";
        assumeTrue(
                sandbox.run(sandbox.command(List.of("sh", "-c", probe)), "").exitCode() == 0,
                "Claude's sandbox needs bubblewrap and socat");
        JsonNode users = object("denyRead", List.of(sandbox.workspace() + "/a"));
        settings(USERS, "sandbox", object("enabled", true, "enableWeakerNestedSandbox", true, "filesystem", users));
        settings(PROJECTS, "sandbox", object("enabled", false, "filesystem", object("denyRead", List.of("./b"))));
        sandbox.write("a", "hidden by the user");
        sandbox.write("b", "hidden by the project");
        deny(".claude/settings.local.json", "Read(ruled)");
        sandbox.write("ruled", "hidden by a rule");
        sandbox.write("c", "ordinary");
        sandbox.commitAll();
        sandbox.write("b", "hidden and not committed");
        JsonNode calls = together(
                bash("cat a b c"),
                bash("grep -r hidden ."),
                bash("git show HEAD:b | grep committed"),
                bash("sh -c 'touch made'"));
        McpClient client = clientFor(calls, calls, together(bash("cat c; grep -rsh 'hidde[n] ' " + sandbox.state())));

        client.call("ask_claude", "task", "Go.");
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
        assertThat(sandbox.workspace().resolve("made")).doesNotExist();

        client.call("ask_claude", "task", "Go.", "mode", "write", "isolate", true);
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
        assertThat(sandbox.workspace().resolve("made")).exists();

        // The copy is kept for the next job, with the hidden files in it.
        client.call("ask_claude", "task", "Go.", "mode", "write");
        assertThat(seen()).contains("ordinary").doesNotContain("hidden");
    }

    /** Each of these turns makes one run: the model asks for its tool calls, and then answers. */
    private void script(JsonNode... turns) throws IOException {
        api = MockApi.start(
                sandbox,
                Stream.of(turns).flatMap(turn -> Stream.of(turn, says("Done."))).toArray(JsonNode[]::new));
    }

    private McpClient clientFor(JsonNode... turns) throws IOException {
        script(turns);
        return McpClient.startHere(sandbox);
    }

    /** What the tools of the latest run gave the model. */
    private String seen() throws IOException {
        List<JsonNode> requests = api.requests();
        return requests.get(requests.size() - 1).findParents("tool_use_id").toString();
    }

    private void deny(String file, String... rules) {
        settings(file, "permissions", object("deny", List.of(rules)));
    }

    private void settings(String file, Object... keysAndValues) {
        sandbox.write(
                sandbox.environment().resolve(file, sandbox.workspace()),
                object(keysAndValues).toString());
    }

    private static ObjectNode hook(String matcher, String command) {
        JsonNode handler = object("type", "command", "command", command);
        return object("PreToolUse", List.of(object("matcher", matcher, "hooks", List.of(handler))));
    }

    private static JsonNode together(JsonNode... calls) {
        return object(
                "tool_use", Stream.of(calls).map(call -> call.get("tool_use")).toList());
    }

    private static JsonNode read(Path file) {
        return uses("Read", "file_path", file);
    }

    private static JsonNode bash(String command) {
        return uses("Bash", "command", command);
    }
}
