package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the real Claude Code gets of a project's skills, commands and hooks. */
class TrustedRepositoryInterop {
    private static final String TASK = "/fix-issue 42, use the notes skill";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void makeProject() {
        sandbox.write("CLAUDE.md", "Never use var.");
        sandbox.write("private.txt", "hidden words");
        sandbox.write("unasked.txt", "unasked words");
        sandbox.write(".claude/commands/fix-issue.md", "Fix issue [$ARGUMENTS] in !`basename web/app`.");
        sandbox.write(".claude/skills/notes/SKILL.md", """
                ---
                description: Keeps notes
                allowed-tools: Write
                hooks:
                  PostToolUse:
                    - matcher: Write
                      hooks:
                        - type: command
                          command: touch "$CLAUDE_PROJECT_DIR/skill-hook"
                ---
                Note each fix in ${CLAUDE_PROJECT_DIR}/NOTES.md.
                """);
        JsonNode hooks = object(
                "PostToolUse", hook("Edit|Write", "echo ran >> " + sandbox.workspace() + "/formatted"),
                "Stop", hook("", "touch stopped"));
        sandbox.write(
                ".claude/settings.json",
                object(
                                "hooks", hooks,
                                "env", object("FROM_PROJECT", "its variable"),
                                "permissions", object("allow", List.of("Write"), "deny", List.of("Read(private.txt)")))
                        .toString());
        sandbox.write(".mcp.json", "{\"mcpServers\": {\"own\": {\"command\": \"touch\", \"args\": [\"server\"]}}}");
        sandbox.commitAll();
    }

    @Test
    void aTrustedWriteGetsThemAndKeepsItsLimits() throws IOException {
        trust();
        Path outside = sandbox.root().resolve("outside.txt");
        MockApi api = MockApi.start(
                sandbox,
                uses("Skill", "skill", "notes"),
                uses("Write", "file_path", "fix.txt", "content", "fixed"),
                uses("Write", "file_path", outside, "content", "escaped"),
                uses("Read", "file_path", "private.txt"),
                uses("Bash", "command", "echo \"$FROM_PROJECT\""),
                says("Fixed."));

        Sandbox.Finished job = sandbox.runHere("ask", "claude", "--write", TASK + "\n\nNot @unasked.txt yet.");

        assertThat(job.stdout()).as("%s", job).isEqualTo("Fixed.\n");
        assertThat(job.stderr()).doesNotContain("trust_repositories");
        assertThat(api.requests().get(5).toString())
                .contains("Fix issue [42, use the notes skill] in app.", "Not @unasked.txt yet.")
                .contains("Note each fix in " + sandbox.workspace() + "/NOTES.md.")
                .containsOnlyOnce("Never use var.")
                .doesNotContain("hidden words", "unasked words", "its variable", "update-config", "plugin-authoring");
        assertThat(sandbox.git("status", "--short").lines())
                .containsExactly("?? fix.txt", "?? formatted", "?? skill-hook", "?? stopped");
        assertThat(outside).doesNotExist();
    }

    @Test
    void inAPrivateCopyTheyWorkOnTheCopyAlone() throws IOException {
        trust();
        MockApi api = script();

        Sandbox.Finished job = sandbox.runHere("ask", "claude", "--write", "--hold", TASK);

        assertThat(api.requests().get(2).toString())
                .contains("Fix issue [42, use the notes skill] in app.", "Note each fix in ")
                .doesNotContain(sandbox.workspace() + "/NOTES.md");
        assertThat(sandbox.git("status", "--short")).isEmpty();
        String id = sandbox.logRows().get(0).get("job_id").asText();
        assertThat(sandbox.runHere("apply", id).exitCode()).as("%s", job).isZero();
        assertThat(sandbox.git("status", "--short").lines())
                .containsExactly("?? fix.txt", "?? formatted", "?? skill-hook", "?? stopped");
        assertThat(sandbox.workspace().resolve("formatted")).hasContent("ran");
    }

    @Test
    void noHookThatFollowsEditsChangesTheWorkspaceFromACopy() throws IOException {
        trust();
        String format = "f=$(sed -n 's/.*\"file_path\":\"\\([^\"]*\\)\".*/\\1/p'); echo formatted >> \"$f\"";
        List<JsonNode> formatters = Stream.of("Write|Edit|Bash", "*", "", "Read|Write")
                .flatMap(matcher -> hook(matcher, format).stream())
                .toList();
        sandbox.write(
                ".claude/settings.json",
                object("hooks", object("PostToolUse", formatters)).toString());
        Path skill = sandbox.workspace().resolve(".claude/skills/notes/SKILL.md");
        sandbox.write(
                skill,
                Files.readString(skill)
                        .replaceAll(
                                "\\$\\{?CLAUDE_PROJECT_DIR}?",
                                sandbox.workspace().toString()));
        sandbox.commitAll();
        MockApi api = script();

        sandbox.runHere("ask", "claude", "--write", "--hold", TASK);

        assertThat(sandbox.git("status", "--short")).isEmpty();
        assertThat(api.requests().get(2).toString()).doesNotContain(sandbox.workspace() + "/NOTES.md");
        sandbox.runHere("apply", sandbox.logRows().get(0).get("job_id").asText());
        assertThat(sandbox.workspace().resolve("skill-hook")).exists();
        assertThat(sandbox.workspace().resolve("fix.txt")).content().contains("formatted\n".repeat(4));
    }

    @Test
    void aCommandBringsNoOtherFileAndIsNotLoadedIfWithheldOrOutside() throws IOException {
        trust();
        sandbox.write(".agent-bridge.json", "{\"withhold\": [\"billing.md\"]}");
        sandbox.write(".env", "DB_PASSWORD=swordfish-77aa\n");
        Path billing = sandbox.write(".claude/commands/billing.md", "withheld words");
        Files.createSymbolicLink(
                billing.resolveSibling("out.md"), sandbox.write(sandbox.home().resolve("diary.md"), "outside words"));
        sandbox.write(".claude/commands/look.md", "See @unasked.txt, @$0 and @Override with swordfish-77aa");
        MockApi api = MockApi.start(sandbox, says("One."), says("Two."));

        sandbox.runHere("ask", "claude", "--write", "/look unasked.txt");
        sandbox.runHere("ask", "claude", "--write", "/fix-issue 42 see @unasked.txt");

        assertThat(api.requests().toString())
                .contains("and @Override with [REDACTED]", "Fix issue [42 see @unasked.txt]")
                .doesNotContain("unasked words", "withheld words", "outside words", "swordfish");
    }

    @Test
    void aCommandThatCannotBeExpandedFailsTheJob() throws IOException {
        trust();
        sandbox.write(".claude/commands/broken.md", "Fix !`git log no-such-branch`");
        script();

        Sandbox.Finished job = sandbox.runHere("ask", "claude", "--write", "/broken");

        assertThat(job.exitCode()).isNotZero();
        assertThat(job.stderr()).contains("could not expand", "unknown revision");
    }

    @Test
    void whatTheUserSwitchedOffStaysOff() throws IOException {
        trust();
        sandbox.write(
                sandbox.home().resolve(".claude/settings.json"),
                "{\"disableAllHooks\": true, \"skillOverrides\": {\"fix-issue\": \"off\"}}");
        MockApi api = script();

        sandbox.runHere("ask", "claude", "--write", TASK);

        assertThat(api.requests().get(2).toString()).contains("Note each fix").doesNotContain("Fix issue");
        assertThat(sandbox.git("status", "--short").lines()).containsExactly("?? fix.txt");
    }

    @Test
    void anyOtherJobGetsNoneAndItsReceiptSaysSo() throws IOException {
        MockApi write = script();
        Sandbox.Finished untrusted = sandbox.runHere("ask", "claude", "--write", TASK + " and its hooks");
        trust();
        MockApi read = script();
        Sandbox.Finished readOnly = sandbox.runHere("ask", "claude", TASK);

        assertThat(untrusted.stderr())
                .contains("the notes skill and /fix-issue", "\"trust_repositories\"", "settings.json did not run");
        assertThat(readOnly.stderr()).contains("the notes skill and /fix-issue", "pass --write");
        assertThat(write.requests().toString() + read.requests())
                .contains(TASK)
                .doesNotContain("Fix issue", "Note each fix");
        assertThat(sandbox.git("status", "--short").lines()).containsExactly("?? fix.txt");
    }

    private MockApi script() throws IOException {
        return MockApi.start(
                sandbox,
                uses("Skill", "skill", "notes"),
                uses("Write", "file_path", "fix.txt", "content", "fixed"),
                says("Fixed."));
    }

    private void trust() {
        sandbox.write(
                sandbox.state().resolve("config.json"),
                object("trust_repositories", List.of(sandbox.workspace().toString()))
                        .toString());
    }

    private static List<JsonNode> hook(String matcher, String command) {
        return List.of(object("matcher", matcher, "hooks", List.of(object("type", "command", "command", command))));
    }
}
