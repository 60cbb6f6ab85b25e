package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static dev.agentbridge.testing.PlanUser.at;
import static dev.agentbridge.testing.PlanUser.limit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code as people have it: an older version, settings that another tool manages, and worktrees. */
class ClaudeSetUpInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private StandIn cursor;
    private PlanUser user;

    @BeforeEach
    void prepare() throws IOException {
        cursor = sandbox.cursor(CursorStream.answers("Cursor is done."));
        sandbox.write("README", "old\n");
        sandbox.commitAll();
        user = new PlanUser(sandbox.withoutClassArchive()).withoutServer();
    }

    @Test
    void theOldestVersionThatWeClaimCarriesOnAndAFaultStaysUntilACallSucceeds() throws IOException {
        sandbox.set("CLAUDE_CLI_PATH", RealPrograms.OLD_CLAUDE);
        user.installFor(List.of("claude", "cursor"), "write");
        assertThat(oldClaude("--version")).startsWith("2.1.326 ");
        sandbox.write(sandbox.state().resolve("claude-plugin/last-run"), "An earlier fault.");

        oldClaude("-p", "/cursor --wrong-usage");
        assertThat(sandbox.runHere("doctor").stdout()).contains("An earlier fault.");

        user.script(at(0.5, uses("Bash", "command", "ls")), limit());
        assertThat(oldClaude("-p", "Add the line.")).contains("Cursor is done.");
        assertThat(cursor.calls().stream().map(StandIn.Call::stdin)).anyMatch(brief -> brief.contains("Add the line."));
        assertThat(sandbox.state().resolve("claude-plugin/last-run")).isEmptyFile();
    }

    @Test
    void theOldestVersionGoesBackToClaudeAndGetsNoWriteInPlanMode() throws IOException {
        sandbox.set("CLAUDE_CLI_PATH", RealPrograms.OLD_CLAUDE);
        user.installFor(List.of("claude", "cursor"), "write");
        user.script(at(1, says("I must stop here.")), PlanUser.paid(says("This is billed.")));
        assertThat(oldClaude("-p", "Add the line.")).contains("Cursor is done.");

        oldClaude("-p", "--continue", "/bridge back");

        assertThat(oldClaude("-p", "--continue", "Now you.")).contains("This is billed.");
        assertThat(oldClaude("-p", "--continue", "--permission-mode", "plan", "/cursor --write Change it."))
                .contains("in plan mode");
        assertThat(cursor.calls()).hasSize(1);
    }

    @Test
    void anOlderVersionIsToldToUpdate() {
        sandbox.set(
                "CLAUDE_CLI_PATH",
                sandbox.claude("[ \"$1\" = --version ] && echo '2.1.315 (Claude Code)'; exit 0")
                        .executable());

        assertThat(sandbox.runHere("doctor").stdout()).contains("needs Claude Code 2.1.326 or later");
    }

    @Test
    void settingsComeBackByteForByteThoughClaudeRespellsThem() throws IOException {
        String mine = "{\n    \"feedbackSurveyRate\": 0.0,\n    \"env\": {\n        \"A\": \"b\"\n    }\n}\n";
        Path settings = sandbox.write(sandbox.home().resolve(".claude/settings.json"), mine);

        user.install();
        assertThat(settings).content().contains("    \"feedbackSurveyRate\": 0.0,", "agent-bridge@agent-bridge");
        assertThat(sandbox.runHere("uninstall").exitCode()).isZero();

        assertThat(Files.readString(settings)).isEqualTo(mine);
    }

    @Test
    void forReadOnlySettingsThePrintedEntriesWorkAndAreNamedAtTheUninstall() throws IOException {
        Path settings = sandbox.write(sandbox.home().resolve(".claude/settings.json"), "{}\n");
        Files.setPosixFilePermissions(settings, PosixFilePermissions.fromString("r--r--r--"));

        String printed = sandbox.install().stdout();

        assertThat(settings).hasContent("{}");
        assertThat(printed).contains("is read-only", "Add these two entries");
        Files.delete(settings);
        Files.writeString(settings, printed.replaceFirst("(?s).*?restart Claude Code:\n( *)(\\{.*?\n\\1}).*", "$2"));
        Files.setPosixFilePermissions(settings, PosixFilePermissions.fromString("r--r--r--"));
        assertThat(user.prompts("/cursor Say hello.")).contains("Cursor is done.");

        Finished uninstall = sandbox.runHere("uninstall");
        assertThat(uninstall.stdout()).contains("Delete extraKnownMarketplaces.agent-bridge");
        assertThat(sandbox.state().resolve("bin/agent-bridge")).exists();
    }

    @Test
    void aConversationThatEnteredAWorktreeIsTheLatestAndGoesOnThere() throws IOException {
        user.script(
                at(0.1, says("Older.")), at(0.1, uses("EnterWorktree", "name", "feature")), at(0.1, says("Entered.")));
        user.prompts("The older conversation.");
        user.prompts("Work in a worktree.", "--allowedTools", "EnterWorktree");
        Path worktree = sandbox.workspace().resolve(".claude/worktrees/feature");

        Finished handedOff = sandbox.runHere("handoff", "--to", "cursor");

        assertThat(handedOff.stderr()).contains("which goes on in " + worktree);
        assertThat(cursor.call(1).stdin()).contains("Work in a worktree.");
        assertThat(cursor.call(1).workingDirectory()).isEqualTo(worktree);
    }

    private String oldClaude(String... arguments) {
        List<String> line = Stream.concat(Stream.of(RealPrograms.OLD_CLAUDE.toString()), Stream.of(arguments))
                .toList();
        return sandbox.run(sandbox.command(line), "").stdout();
    }
}
