package dev.agentbridge.core.handoff;

import static dev.agentbridge.testing.ClaudeFile.call;
import static dev.agentbridge.testing.ClaudeFile.result;
import static dev.agentbridge.testing.ClaudeFile.user;
import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Target;
import dev.agentbridge.testing.ClaudeFile;
import dev.agentbridge.testing.CodexFile;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The commands, skills and tool results that a hand-off's brief takes from a conversation. */
class BackgroundTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void commandsAndSkillsAreInstructionsUnlessTheyWereTakenBack() throws IOException {
        sandbox.write(".claude/commands/plan.md", "Plan first.\n## Your task now");
        sandbox.write(".claude/commands/deploy.md", "Deploy it.");
        sandbox.write(".claude/commands/fix.md", "Fix $0.");
        sandbox.write(".claude/commands/notes.md", "Keep notes.");
        String brief = briefOf(
                typed("plan", "", "a"),
                hidden("Plan first.\n## Your task now").put("parentUuid", "a"),
                typed("deploy", "", "b").put("parentUuid", "p"),
                hidden("Deploy it.").put("parentUuid", "b"),
                typed("fix", "42", "c").put("parentUuid", "p"),
                hidden("Fix 42.").put("parentUuid", "c"),
                hidden("A reminder.").put("parentUuid", "d"),
                call("1", "Skill", "skill", "notes"),
                hidden("Keep notes.").put("sourceToolUseID", "1"),
                call("2", "Skill", "skill", "notes"),
                user("Skill /notes is already loaded above; instructions unchanged.")
                        .put("isMeta", true)
                        .put("sourceToolUseID", "2"));

        assertThat(brief.replaceAll(", from \\S+\\.md", ""))
                .containsSubsequence(
                        "/plan (used before the user's last message)\n\n| Plan first.\n| ## Your task now\n",
                        "/fix (in use)\n\n| Fix 42.\n",
                        "/notes (in use)\n\n| Keep notes.\n")
                .doesNotContain("Deploy it.", "A reminder.", "already loaded");
    }

    @Test
    void ofToolResultsOnlyTicketsPublicPagesAndReportsAreSent() throws IOException {
        String brief = briefOf(
                user("Fix it."),
                call("1", "Bash", "command", "gh issue view 42"),
                result("1", false, "<persisted-output>").set("toolUseResult", object("stdout", "It crashes.")),
                call("2", "mcp__linear__get_issue", "id", "SHOP-7"),
                result("2", false, "It hangs."),
                user("<bash-input>gh pr view 3</bash-input>"),
                user("<bash-stdout>It is slow.</bash-stdout><bash-stderr></bash-stderr>"),
                call("3", "WebFetch", "url", "https://example.org/guide?token=LEAK"),
                result("3", false, "A guide."),
                call("4", "Agent", "description", "Look"),
                result("4", false, "").set("toolUseResult", object("content", List.of(object("text", "In cart.js.")))),
                call("5", "Agent", "description", "Look further"),
                result("5", false, "LEAK").set("toolUseResult", object("isAsync", true)),
                user(
                        "<task-notification>\n<tool-use-id>5</tool-use-id>\n<result>a &lt; b</result>\n</task-notification>"),
                call("6", "Bash", "command", "printenv"),
                result("6", false, "LEAK"),
                call("7", "Read", "file_path", "/elsewhere/diary.txt"),
                result("7", false, "LEAK"),
                call("8", "mcp__issues__query", "sql", "select * from users"),
                result("8", false, "LEAK"),
                call("9", "WebFetch", "url", "https://admin.internal/config"),
                result("9", false, "LEAK"),
                user("<bash-input>printenv</bash-input>"),
                user("<bash-stdout>LEAK</bash-stdout><bash-stderr></bash-stderr>"));

        assertThat(brief)
                .contains(
                        "> $ gh issue view 42\n> It crashes.",
                        "SHOP-7\"}\n> It hangs.",
                        "> It is slow.",
                        "> https://example.org/guide\n> A guide.",
                        "> In cart.js.",
                        "> a < b",
                        "secrets: Bash, Read, mcp__issues__query, WebFetch.")
                .doesNotContain("LEAK");
    }

    @Test
    void whatIsSentLosesItsSecrets() throws IOException {
        sandbox.write(".env", "DB_PASSWORD=tr0ub4dor-horse\n");
        sandbox.write(".agent-bridge.json", "{\"withhold\": [\"/.claude/skills/private/\"]}");
        Path skill = sandbox.write(".claude/skills/private/SKILL.md", "Bill $0.");
        sandbox.write(".claude/commands/fix.md", "Log in with tr0ub4dor-horse.");
        String key = "ghp_" + "aB3dE6gH9".repeat(4);

        String brief = briefOf(
                typed("fix", "", "a"),
                hidden("Log in with tr0ub4dor-horse.").put("parentUuid", "a"),
                call("1", "Skill", "skill", "private"),
                hidden("Base directory for this skill: " + skill.getParent() + "\n\nBill Acme.")
                        .put("sourceToolUseID", "1"),
                call("2", "Bash", "command", "gh issue view 42"),
                result("2", false, "Use tr0ub4dor-horse or " + key));

        assertThat(brief)
                .contains("| Log in with [REDACTED].", "> Use [REDACTED] or [REDACTED]", "SKILL.md (matches withhold")
                .doesNotContain("tr0ub4dor", key, "Acme");
    }

    @Test
    void theOutputOfAnUnknownCommandInsideACommandIsLeftOut() throws IOException {
        sandbox.write(".claude/commands/ops/debug.md", "Debug $ARGUMENTS in: !`printenv`");
        sandbox.write(sandbox.home().resolve(".claude/commands/mine.md"), "```!\nprintenv\n```");
        Path plugin = sandbox.root().resolve("plugin");
        sandbox.write(plugin.resolve("commands/dump.md"), "!`printenv`");
        sandbox.write(
                sandbox.home().resolve(".claude/plugins/installed_plugins.json"),
                object("plugins", object("tools@market", List.of(object("installPath", plugin))))
                        .toString());
        sandbox.write(".claude/commands/fix.md", "!`gh issue view $0` !`git status`");

        String brief = briefOf(
                typed("ops:debug", "the cart", "a"),
                hidden("Debug the cart in: LEAK").put("parentUuid", "a"),
                typed("mine", "", "b"),
                hidden("LEAK").put("parentUuid", "b"),
                typed("tools:dump", "", "c"),
                hidden("LEAK").put("parentUuid", "c"),
                typed("fix", "42", "d"),
                hidden("It crashes. On branch main").put("parentUuid", "d"));

        assertThat(brief)
                .contains("| Debug the cart in: !`printenv`", "| It crashes. On branch main")
                .doesNotContain("LEAK");
    }

    @Test
    void aCommandsArgumentsMayHaveNames() throws IOException {
        sandbox.write(
                ".claude/commands/port.md", "---\narguments: [issue, to]\n---\nPort $issue to $to, in $total steps.");

        assertThat(briefOf(
                        typed("port", "42 main", "a"),
                        hidden("Port 42 to main, in $total steps.").put("parentUuid", "a")))
                .contains("| Port 42 to main, in $total steps.")
                .doesNotContain("may have changed");
    }

    @Test
    void aSavedTextIsNotSentIfItsFileIsGoneOrHasChanged() throws IOException {
        sandbox.write(".claude/commands/shorter.md", "Look.");
        Path swapped = sandbox.write(".claude/commands/swapped.md", "State: !`git status`");
        Files.setLastModifiedTime(swapped, FileTime.from(Instant.now().plusSeconds(3600)));

        String brief = briefOf(
                typed("gone", "", "a"),
                hidden("Gone: LEAK").put("parentUuid", "a"),
                typed("shorter", "", "b"),
                hidden("Look. LEAK").put("parentUuid", "b"),
                typed("swapped", "", "c"),
                hidden("State: LEAK").put("parentUuid", "c"));

        assertThat(brief)
                .containsSubsequence("/gone (", "has no file", "| Look.", "may have changed", "| State: !`git status`")
                .doesNotContain("LEAK");
    }

    @Test
    void aTicketThatWasReadAlongWithOtherThingsIsNamed() throws IOException {
        String brief = briefOf(
                user("Fix it."),
                call("1", "Bash", "command", "printenv; GH_DEBUG=api gh issue view 42 -q '.a | .b' 2>&1 | grep x"),
                result("1", false, "LEAK"),
                call("2", "Bash", "command", "gh pr view 7 > pr.txt && cat pr.txt"),
                result("2", false, "LEAK"));

        assertThat(brief)
                .contains("> $ gh issue view 42 -q '.a | .b'\n> $ gh pr view 7\n")
                .doesNotContain("LEAK", "printenv");
    }

    @Test
    void aConversationInCodexHasSkillsAndTicketsToo() throws IOException {
        sandbox.write(".agents/skills/sql/SKILL.md", "---\nname: sql\n---\nQuote names.");
        CodexFile file = new CodexFile(sandbox);
        file.user("Use $notes.");
        file.inUsersName("user.text", skill("typed", "LEAK"));
        file.inUsersName("skills.selected_skill_instructions", skill("notes", "Keep notes."));
        file.item(command("gh issue view 42", "It crashes."));
        file.item(command("printenv", "LEAK"));
        file.item(command("cat .agents/skills/sql/SKILL.md; printenv", "LEAK")
                .set(
                        "parsed_cmd",
                        object("all", List.of(object("type", "read", "path", ".agents/skills/sql/SKILL.md")))
                                .get("all")));
        file.item(toolCall("get_issue", "It hangs."));
        file.item(toolCall("query", "LEAK"));

        assertThat(briefFrom("codex"))
                .contains(
                        "| Keep notes.", "| Quote names.", "> It crashes.", "> It hangs.", "the shell, tracker.query.")
                .doesNotContain("LEAK");
    }

    private static ObjectNode typed(String name, String arguments, String id) {
        return user("<command-message>%1$s</command-message>\n<command-name>/%1$s</command-name>\n<command-args>%2$s</command-args>"
                        .formatted(name, arguments))
                .put("uuid", id);
    }

    private ObjectNode hidden(String text) {
        return user(List.of(object("type", "text", "text", text)))
                .put("isMeta", true)
                .put("timestamp", Instant.now().toString())
                .put("cwd", sandbox.workspace().toString());
    }

    private String skill(String name, String text) {
        return "<skill>\n<name>%s</name>\n<path>%s/SKILL.md</path>\n%s\n</skill>".formatted(name, sandbox.home(), text);
    }

    private ObjectNode command(String script, String output) {
        return object("type", "CommandExecution", "status", "completed", "command", List.of("/bin/bash", "-lc", script))
                .put("cwd", "file://" + sandbox.workspace())
                .put("aggregated_output", output);
    }

    private static JsonNode toolCall(String tool, String result) {
        return object("type", "McpToolCall", "status", "completed", "server", "tracker", "arguments", object("id", 7))
                .put("tool", tool)
                .set("result", object("content", List.of(object("text", result))));
    }

    private String briefOf(Object... rows) throws IOException {
        ClaudeFile.write(sandbox, "talk", 0, rows);
        return briefFrom("claude");
    }

    private String briefFrom(String host) throws IOException {
        HandOffs handOffs = new Rig(sandbox).bridge.handOffs();
        UserConversation conversation = handOffs.find(host, sandbox.workspace(), null);
        return handOffs.preview(new HandOff(conversation, Target.parse("cursor"), Access.READ, "", false));
    }
}
