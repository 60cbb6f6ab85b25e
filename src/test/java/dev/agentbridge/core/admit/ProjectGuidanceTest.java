package dev.agentbridge.core.admit;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.Prompts;
import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProjectGuidanceTest {
    private static final Pattern MARKER = Pattern.compile("MARK<([^>]+)>");

    private static final String SESSION = "01a2d02e-9d86-7b40-8c2b-f6a5f277dd84";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private record Given(String prompt, String notes) {
        List<String> markers() {
            return MARKER.matcher(prompt).results().map(found -> found.group(1)).toList();
        }
    }

    @BeforeEach
    void makeRepository() {
        sandbox.write("web/a.txt", "");
        sandbox.commitAll();
    }

    @ParameterizedTest
    @CsvSource({"codex, claude import rule web cursor", "cursor, import rule", "claude, agents cursor"})
    void eachAgentGetsWhatItWouldNotLoad(String agent, String expected) throws InterruptedException {
        sandbox.write("CLAUDE.md", "MARK<claude> <!-- MARK<comment> --> @docs/style.md");
        sandbox.write("docs/style.md", "MARK<import>");
        sandbox.write("web/CLAUDE.md", "MARK<web>");
        sandbox.write("CLAUDE.local.md", "MARK<personal>");
        sandbox.write(sandbox.home().resolve(".claude/CLAUDE.md"), "MARK<global>");
        sandbox.write(".claude/rules/team/a.md", "MARK<rule>");
        sandbox.write(".claude/rules/old.md", "MARK<excluded>");
        sandbox.write(".claude/settings.json", "{\"claudeMdExcludes\": [\"**/old.md\"]}");
        sandbox.write("AGENTS.md", "MARK<agents>");
        sandbox.write(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nMARK<cursor>");
        sandbox.write(".cursor/rules/agent-bridge.mdc", "---\nalwaysApply: true\n---\nMARK<routing>");

        Given given = run(task(agent, "Go.").directory(sandbox.workspace().resolve("web")));

        assertThat(given.prompt()).startsWith("Go.\n");
        assertThat(given.markers()).containsExactlyInAnyOrder(expected.split(" "));
    }

    @Test
    void aRuleForSomeFilesAndAFileThatIsTooLongAreOnlyNamed() throws InterruptedException {
        sandbox.write("CLAUDE.md", "MARK<long>" + "x".repeat(40_000));
        sandbox.write(".claude/rules/ts.md", "---\npaths:\n  - \"**/*.ts\"\n---\nMARK<scoped>");
        sandbox.write(".cursor/rules/sql.mdc", "---\nglobs: *.sql\nalwaysApply: false\n---\nMARK<globs>");
        sandbox.write(".cursor/rules/manual.mdc", "---\ndescription:\nglobs:\n---\nMARK<manual>");

        Given given = run(task("codex", "Go."));

        assertThat(given.markers()).isEmpty();
        assertThat(given.prompt())
                .contains(
                        "CLAUDE.md: for all work. It is too long", "ts.md: read it before work on **/*.ts", "on *.sql")
                .doesNotContain("manual");
    }

    @Test
    void oneTextUnderTwoNamesIsNotSentAgain() throws IOException, InterruptedException {
        Path agents = sandbox.write("AGENTS.md", "MARK<agents>");
        Path claude = sandbox.write("CLAUDE.md", "@AGENTS.md\n");
        assertThat(run(task("codex", "Go.")).prompt()).isEqualTo("Go.");

        sandbox.write(claude, "MARK<agents>\n");
        assertThat(run(task("codex", "Go.")).prompt()).isEqualTo("Go.");

        Files.delete(claude);
        Files.createSymbolicLink(claude, agents);
        assertThat(run(task("codex", "Go.")).prompt()).isEqualTo("Go.");
        assertThat(run(task("claude", "Go.")).prompt()).isEqualTo("Go.");
    }

    @Test
    void nothingIsSentFromOutsideTheRepositoryOrFromAWithheldFile() throws IOException, InterruptedException {
        Path outside = sandbox.write(sandbox.home().resolve("diary.md"), "MARK<outside>");
        Files.createSymbolicLink(sandbox.workspace().resolve("AGENTS.md"), outside);
        Files.createSymbolicLink(sandbox.workspace().resolve("link.md"), outside);
        sandbox.write(".env", "MARK<env>");
        sandbox.write(".git/note", "MARK<git>");
        sandbox.write("private.md", "MARK<private>");
        sandbox.write(".cursor/rules/private.mdc", "---\ndescription: MARK<description>\n---\nA rule.");
        sandbox.write(".agent-bridge.json", "{\"withhold\": [\"private.*\"]}");
        sandbox.write("CLAUDE.md", "MARK<claude> @~/diary.md @link.md @.env @.git/note @private.md");

        Given given = run(task("codex", "Go."));

        assertThat(given.markers()).containsExactly("claude");
        assertThat(given.notes()).contains("Withheld from codex", ".env", "private.md");
        assertThat(run(task("claude", "Go.")).markers()).isEmpty();
    }

    @Test
    void theUsersOwnFilesAreNotSentThroughAnImport() throws InterruptedException {
        sandbox.write(".gitignore", "conf/local.json\n");
        sandbox.write("CLAUDE.local.md", "MARK<local>");
        sandbox.write(".claude/settings.local.json", "MARK<settings>");
        sandbox.write("conf/local.json", "MARK<ignored>");
        sandbox.write(".env", "DB_PASSWORD=swordfish-77aa\n");
        sandbox.write(
                "CLAUDE.md",
                "MARK<claude> @CLAUDE.local.md @.claude/settings.local.json @conf/local.json Use swordfish-77aa");

        Given given = run(task("codex", "Go."));

        assertThat(given.markers()).containsExactly("claude");
        assertThat(given.prompt()).contains("Use [REDACTED]").doesNotContain("swordfish");
        assertThat(given.notes()).contains("conf/local.json (git ignores it)");
    }

    @Test
    void aDamagedByteDoesNotCostAMarkedFileItsHeader() throws IOException, InterruptedException {
        Path rule = sandbox.write(".cursor/rules/all.mdc", "\uFEFF---\nalwaysApply: true\n---\nMARK<rule> caf");
        Files.write(rule, new byte[] {(byte) 0xE9}, StandardOpenOption.APPEND);

        assertThat(run(task("codex", "Go.")).markers()).containsExactly("rule");
    }

    @Test
    void anImportMayBeEmphasisedOrLinked() throws InterruptedException {
        List.of("a", "b", "c", "d").forEach(name -> sandbox.write(name + ".md", "MARK<" + name + ">"));
        sandbox.write("CLAUDE.md", "MARK<claude> **@a.md**, (*@b.md*) and [@c.md](c.md), but not me_@d.md");

        assertThat(run(task("codex", "Go.")).markers()).containsExactly("claude", "a", "b", "c");
    }

    @Test
    void whatClaudeWouldLoadIsSentOrNamed() throws IOException, InterruptedException {
        sandbox.write("a.md", "MARK<a>");
        sandbox.write("b.md", "MARK<b>");
        sandbox.write("q.graphql", "MARK<q>");
        sandbox.write("huge.md", "x".repeat(1_100_000));
        sandbox.write(".cursor/rules/binary.mdc", "\0");
        Files.writeString(
                sandbox.workspace().resolve("CLAUDE.md"),
                "MARK<claude> Don’t skip @a.md, @q.graphql @huge.md (or @b.md).",
                Charset.forName("windows-1252"));

        Given given = run(task("codex", "Go."));

        assertThat(given.markers()).containsExactly("claude", "a", "q", "b");
        assertThat(given.prompt()).contains("- huge.md: ", "- .cursor/rules/binary.mdc: ");
        assertThat(given.notes()).contains("huge.md (", "binary.mdc (");
    }

    @Test
    void aSkillThatLeadsOutOfTheRepositoryIsNotSent() throws IOException, InterruptedException {
        trust();
        Path own = sandbox.write(".claude/commands/own.md", "MARK<own>");
        Files.createSymbolicLink(
                own.resolveSibling("out.md"), sandbox.write(sandbox.home().resolve("diary.md"), "MARK<outside>"));

        Given given = run(task("codex", "/out and /own").access(Access.FULL));

        assertThat(given.markers()).containsExactly("own");
        assertThat(given.notes()).contains("/out", "out of the repository");
    }

    @Test
    void aResumedSessionAndADistrustedProjectGetNone() throws InterruptedException {
        sandbox.write("CLAUDE.md", "MARK<claude>");

        assertThat(run(task("codex", "Go.")).markers()).containsExactly("claude");
        assertThat(run(task("codex", "Go on.").sessionId(SESSION)).prompt()).isEqualTo("Go on.");

        sandbox.write(
                sandbox.home().resolve(".codex/config.toml"),
                "[projects.\"" + sandbox.workspace() + "\"]\ntrust_level = \"untrusted\"");
        assertThat(run(task("codex", "Go.")).prompt()).isEqualTo("Go.");
    }

    @Test
    void inAPrivateCopyTheInstructionsNameTheCopy() throws InterruptedException {
        sandbox.write("CLAUDE.md", "Build in " + sandbox.workspace() + "/web.");

        Given given = run(task("codex", "Go.").access(Access.FULL).isolation(Isolation.HOLD));

        assertThat(given.prompt()).containsPattern("Build in \\S+/web").doesNotContain(sandbox.workspace() + "/web");
    }

    @Test
    void onlyAWriteInATrustedRepositoryGetsSkillsAndCommands() throws InterruptedException {
        sandbox.write(".claude/commands/fix-issue.md", "---\nmodel: opus\n---\nMARK<fix $0>");
        sandbox.write(".claude/commands/deploy.md", "MARK<deploy>");
        sandbox.write(".claude/skills/notes/SKILL.md", "MARK<notes>");
        sandbox.write(".claude/skills/sql/SKILL.md", "---\ndescription: Writes queries\n---\nMARK<sql>");
        sandbox.write(".agents/skills/own/SKILL.md", "MARK<own>");
        String task = "/fix-issue 42 with the notes skill and $own";

        Given untrusted = run(task("codex", task).access(Access.FULL));
        assertThat(untrusted.prompt()).isEqualTo(task + Prompts.PROCESSES_END);
        assertThat(untrusted.notes())
                .contains(
                        "names the notes skill and /fix-issue of",
                        "[\"" + sandbox.workspace() + "\"] as \"trust_repositories\"");
        assertThat(run(task("codex", "Go.").access(Access.FULL)).notes()).doesNotContain("trust");

        trust();
        Given trusted = run(task("codex", task).access(Access.FULL));
        assertThat(trusted.markers()).containsExactly("notes", "fix 42");
        assertThat(trusted.prompt()).contains("sql/SKILL.md: the sql skill. Writes queries");
        assertThat(trusted.notes()).doesNotContain("trust");
        assertThat(run(task("claude", task).access(Access.FULL)).markers()).containsExactly("own");

        for (Access access : List.of(Access.READ, Access.EDIT)) {
            Given lesser = run(task("codex", task).access(access));
            assertThat(lesser.prompt()).isEqualTo(access.mayWrite() ? task + Prompts.PROCESSES_END : task);
            assertThat(lesser.notes()).contains("/fix-issue", "use write mode");
        }
    }

    private void trust() {
        sandbox.write(
                sandbox.state().resolve("config.json"),
                object("trust_repositories", List.of(sandbox.workspace().toString()))
                        .toString());
    }

    private static JobRequestBuilder task(String agent, String task) {
        return JobRequest.builder("test", agent, task);
    }

    private Given run(JobRequestBuilder request) throws InterruptedException {
        Rig rig = new Rig(
                sandbox,
                1,
                (agent, brief, directory, observer, cancellation) ->
                        Rig.ok().withSessionId(agent.name().equals("codex") ? SESSION : null));
        Outcome job = rig.submit(request).await();
        assertThat(rig.started).as("%s", job).hasSize(1);
        return new Given(
                Prompts.text(rig.started.get(0)), String.join("\n", job.ending().notes()));
    }
}
