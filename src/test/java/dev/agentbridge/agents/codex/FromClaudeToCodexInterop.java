package dev.agentbridge.agents.codex;

import static dev.agentbridge.agents.codex.RealCodex.calls;
import static dev.agentbridge.agents.codex.RealCodex.patch;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static dev.agentbridge.testing.PlanUser.at;
import static dev.agentbridge.testing.PlanUser.limit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A conversation in the real Claude Code is capped, goes on in the real Codex, and comes back. */
class FromClaudeToCodexInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void withoutCursor() throws IOException {
        RealCodex codex = codexThatAddsAFile();
        PlanUser user = cappedUserOf("claude", "codex");

        assertThat(user.prompts("Add the files.")).startsWith("**Codex** (with edits)\n\nCodex is done.");

        assertThat(codex.lastRequest()).contains("Add the files.");
        assertThat(whatClaudeHearsOnItsReturn(user)).contains("Codex is done.", "added codex.txt");
    }

    @Test
    void afterCursorHasRunOutToo() throws IOException {
        StandIn cursor = sandbox.cursor("echo half > cursor.txt\n" + CursorStream.hitsLimit());
        RealCodex codex = codexThatAddsAFile();
        PlanUser user = cappedUserOf("claude", "cursor", "codex");

        assertThat(user.prompts("Add the files."))
                .containsSubsequence("**Cursor** (with edits)", "handing over to codex", "Codex is done.");

        assertThat(cursor.call(1).stdin()).contains("Add the files.");
        assertThat(codex.lastRequest()).contains("Add the files.", "cursor.txt");
        assertThat(sandbox.workspace().resolve("cursor.txt")).hasContent("half");
        assertThat(whatClaudeHearsOnItsReturn(user)).contains("Codex is done.", "added codex.txt", "added cursor.txt");
    }

    @Test
    void codexGetsTheCommandTheSkillTheTicketAndTheRepositorysRules() throws IOException {
        sandbox.write(".claude/commands/fix-issue.md", "Fix issue $ARGUMENTS, and add a regression test.");
        sandbox.write(".claude/skills/notes/SKILL.md", "---\ndescription: Notes\n---\nNote each fix in NOTES.md.");
        sandbox.write("CLAUDE.md", "Never use var. @docs/style.md");
        sandbox.write("docs/style.md", "Indent with tabs.");
        sandbox.write("AGENTS.md", "Run the linter.");
        sandbox.write(sandbox.home().resolve(".claude/CLAUDE.md"), "Call me captain.");
        sandbox.standIn("gh", "echo 'The cart total ignores discounts.'");
        RealCodex codex = codexThatAddsAFile();
        PlanUser user = cappedUserOf("claude", "codex");
        user.script(
                at(0.9, uses("Skill", "skill", "notes")),
                at(0.9, uses("Bash", "command", "echo row-$((6 * 7))")),
                at(0.9, uses("Bash", "command", "gh issue view 42").put("text", "Let me read the ticket.")),
                limit());

        String reply = user.prompts("/fix-issue 42", "--permission-mode", "default", "--allowedTools", "Bash,Skill");

        assertThat(reply).contains("Codex is done.").doesNotContain("trust_repositories");
        assertThat(user.requests().get(3)).contains("row-42");
        assertThat(codex.lastRequest())
                .containsOnlyOnce("| Fix issue 42, and add a regression test.")
                .containsOnlyOnce("| Note each fix in NOTES.md.")
                .containsOnlyOnce("> The cart total ignores discounts.")
                .containsOnlyOnce("Never use var.")
                .containsOnlyOnce("Indent with tabs.")
                .containsOnlyOnce("Run the linter.")
                .doesNotContain("Call me captain.", "row-42");
    }

    private RealCodex codexThatAddsAFile() throws IOException {
        sandbox.commitAll();
        return RealCodex.start(sandbox, calls(patch("*** Add File: codex.txt\n+rest")), says("Codex is done."))
                .needingItsSandbox();
    }

    private PlanUser cappedUserOf(String... plans) throws IOException {
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.installFor(List.of(plans), "write");
        user.script(limit().put("repeat", false), at(0.01, says("Claude is back.")));
        return user;
    }

    private String whatClaudeHearsOnItsReturn(PlanUser user) throws IOException {
        assertThat(sandbox.workspace().resolve("codex.txt")).hasContent("rest");
        assertThat(user.prompts("--continue", "What now?")).contains("Claude is back.");
        return user.requests().get(1);
    }
}
