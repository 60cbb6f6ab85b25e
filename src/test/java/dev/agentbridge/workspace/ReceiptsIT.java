package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A receipt claims only what was observed, and the text that we pass on is safe to show. */
class ReceiptsIT {
    private static final String SUBMODULE = """
            mkdir ../origin; (cd ../origin; echo 0 > a; echo out > .gitignore; commit); commit
            git -c protocol.file.allow=always submodule -q add ../origin sub; commit
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);
    private ScriptedWriter writer;

    @BeforeEach
    void startServer() {
        writer = ScriptedWriter.here(sandbox);
    }

    static Stream<Arguments> repositoriesInside() {
        String worktree = "echo 0 > a; echo out > .gitignore; commit; git worktree add -q .claude/worktrees/w";
        return Stream.of(
                Arguments.of("sub", SUBMODULE),
                Arguments.of(".claude/worktrees/w", worktree),
                Arguments.of(
                        ".claude/worktrees/w", worktree + "; echo .claude > .git/info/exclude; mkdir .claude/cache"),
                Arguments.of("one", "mkdir one; cd one; echo 0 > a; commit; echo out > .git/info/exclude"));
    }

    @ParameterizedTest
    @MethodSource("repositoriesInside")
    void anEditInARepositoryInsideIsListedAndUndone(String folder, String setUp) {
        scene.sh(setUp);

        McpClient.Result job = writer.write("cd " + folder + "; echo agent > a; mkdir out; echo built > out/x");

        assertThat(job.receipt())
                .contains("1 file changed", "modified " + folder + "/a", "+agent")
                .doesNotContain("built");
        assertThat(writer.control("undo", job).answer()).contains("restored " + folder + "/a");
        assertThat(sandbox.workspace().resolve(folder + "/a")).hasContent("0");
    }

    @Test
    void aDeletedEnvFileIsNamedAndRestoredAndInNoPatch() {
        scene.sh("echo .env > .gitignore; echo password > .env; commit");

        McpClient.Result job = writer.write("rm .env");

        assertThat(job.receipt()).contains("deleted .env").doesNotContain("password", "view diff");
        assertThat(writer.diff(job).text() + sandbox.runJar("jobs", "last", "--diff"))
                .doesNotContain("password");
        writer.control("undo", job);
        assertThat(sandbox.workspace().resolve(".env")).hasContent("password");
    }

    @Test
    void theHeadlineClaimsNoMoreThanWasLookedAt() {
        scene.sh("commit");
        assertThat(writer.write("true").receipt()).contains("changes: none; no files changed in the workspace");
        scene.sh("echo data > .gitignore; mkdir -p data/deep; echo rows > data/deep/a");

        assertThat(writer.write("rm data/deep/a").receipt())
                .contains("changes: none seen. Not checked: data")
                .doesNotContain("no files changed");
        assertThat(sandbox.runHere("jobs").stdout()).contains("ok, no changes seen");
    }

    @Test
    void theReceiptNamesTheProcessesThatWereEnded() {
        McpClient.Result job =
                writer.write("sleep 601 >/dev/null 2>&1 &", "verify", "sleep 602 >/dev/null 2>&1 & false");

        assertThat(job.receipt()).contains("ended 2 processes left running: sleep 601; sleep 602");
        assertThat(sandbox.runHere("jobs").stdout()).contains("verify_failed, ended 2 processes");
    }

    @Test
    void aModelGetsAShortReceiptAndCanAskForTheWhole() {
        McpClient.Result job =
                writer.write("for n in $(seq 50); do echo x > f$n; done", "verify", "seq 90", "title", "Fifty files");

        assertThat(job.receipt().lines()).hasSize(20).anyMatch(line -> line.endsWith("and view receipt."));
        assertThat(writer.client()
                        .call("job_result", "job_id", job.jobId(), "view", "receipt")
                        .answer())
                .contains("title: Fifty files", "\n  90\n", "added f9 ", "diff --git");
    }

    @Test
    void aReviewNamesFilteredFilesAndIncludesSubmodules() {
        scene.sh(SUBMODULE + """
                git config filter.crypt.clean 'tr a-z n-za-m'; mkdir vault; echo 'vault/* filter=crypt' > .gitattributes
                echo plaintext > vault/touched; commit; touch -t 202001010000 vault/touched; echo plaintext > vault/new
                (cd sub; echo committed >> a; commit; echo unsaved >> a; echo loose > new)
                """);

        writer.client()
                .call("second_opinion", "question", "Fine?", "diff", "uncommitted", "reviewers", List.of("cursor"));

        assertThat(scene.sh("cat ../calls/cursor-agent/1/stdin"))
                .contains(
                        "filters it: vault/touched",
                        "filters it: vault/new",
                        "+++ b/sub/a",
                        "+committed\n+unsaved",
                        "+++ b/sub/new")
                .doesNotContain("plaintext");
    }

    @Test
    void aSubmodulesOwnRulesKeepItsDiffFromAReviewer() {
        scene.sh(SUBMODULE + "echo '{\"allowed_agents\": [\"claude\"]}' > sub/.agent-bridge.json");

        McpClient.Result review = writer.client()
                .call("second_opinion", "question", "Fine?", "diff", "uncommitted", "reviewers", List.of("cursor"));

        assertThat(review.text()).contains("allowed_agents");
        assertThat(sandbox.root().resolve("calls/cursor-agent/1")).doesNotExist();
    }

    @Test
    void aKeyThatSpansTwoPagesIsHiddenAndPathsNarrowTheDiff() {
        String body = "U2VjcmV0".repeat(8);
        sandbox.write(
                "../key", "-----BEGIN PRIVATE KEY-----\n" + (body + "\n").repeat(26) + "-----END PRIVATE KEY-----\n");
        McpClient.Result job =
                writer.write("{ yes filler | head -n 900; cat ../key; echo end; } > a; mkdir d; echo small > d/b");

        McpClient.Result first = writer.diff(job);
        long next = Long.parseLong(first.receipt().replaceFirst("(?s).* offset (\\d+).*", "$1"));
        assertThat(first.answer()).endsWith("[REDACTED]").doesNotContain("U2Vj");
        assertThat(writer.diff(job, "offset", next).answer())
                .startsWith("[REDACTED]\n+end")
                .doesNotContain("U2Vj");
        assertThat(writer.diff(job, "offset", next + 9).answer()).doesNotContain("U2Vj");

        assertThat(writer.diff(job, "paths", List.of("d")).text())
                .contains("+small")
                .doesNotContain("filler", "next:");
        assertThat(writer.diff(job, "paths", List.of("c")).answer()).contains("not among the changed paths");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void noControlCharacterActsOnATerminal() {
        String answer = "a\u001b[2Jb\u009b2J";
        sandbox.cursor("printf 'hidden\\rshown\\033[1A\\n' > file\n"
                + StandIn.print(CursorStream.init().put("session_id", "s\u001b]0;x\u0007"))
                + CursorStream.finishes(answer));

        String screen = onTerminal("ask", "cursor", "--write", "--verify", "printf 'c\\033[31m'", "Go")
                + onTerminal("jobs", "last", "--full")
                + onTerminal("jobs", "last", "--diff");

        assertThat(screen.replace("\r\n", "\n"))
                .contains("a^[[2Jb<U+009B>2J", "+hidden^Mshown^[[1A", "c^[[31m", "s^[]0;x^G")
                .doesNotContainPattern("[\\p{Cc}&&[^\n]]");
        assertThat(sandbox.runJar("jobs", "last").stdout()).isEqualTo(answer + "\n");
        assertThat(sandbox.runJar("jobs", "last", "--diff").stdout()).contains("+hidden\rshown\u001b[1A\n");
    }

    /** Only the output is a terminal, as when a task is piped in. */
    private String onTerminal(String... arguments) {
        String command = sandbox.jarCommand(List.of(), arguments).stream()
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));
        return sandbox.run(sandbox.command(List.of("script", "-qc", command + " < /dev/null", "/dev/null")), "")
                .stdout();
    }
}
