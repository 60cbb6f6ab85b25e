package dev.agentbridge.workspace;

import static dev.agentbridge.workspace.ScriptedWriter.step;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Isolated writes as a client and a person at a terminal meet them. */
class IsolationIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);
    private ScriptedWriter writer;

    @BeforeEach
    void startServer() {
        scene.sh("seq 20 > a; commit");
        writer = ScriptedWriter.here(sandbox);
    }

    @Test
    void threeJobsAndTheUserEditOneFileAtOnceAndEachJobIsUndoneAlone() {
        List<Integer> calls = Stream.of(1, 7, 13)
                .map(line -> writer.send("sed -i " + line + "s/$/job/ a\n" + untilGate(), "isolate", true))
                .toList();
        assertThat(Stream.of(1, 2, 3).map(number -> writer.agent().call(number).workingDirectory()))
                .doesNotHaveDuplicates()
                .doesNotContain(sandbox.workspace());
        scene.sh("sed -i 19s/$/user/ a; touch ../gate");
        List<McpClient.Result> jobs =
                calls.stream().map(writer.client()::result).toList();

        assertThat(jobs).allSatisfy(job -> {
            assertThat(job.receipt()).contains("status: ok", "landed from a private copy", "modified a (+1 -1)");
            assertThat(job.meta().path("landed").asBoolean()).isTrue();
        });
        List<String> edits = List.of("1job", "7job", "13job", "19user");
        for (McpClient.Result job : jobs) {
            assertThat(edits()).isEqualTo(edits);
            writer.control("undo", job);
            assertThat(edits()).hasSize(3).isSubsetOf(edits).doesNotContain(edits.get(jobs.indexOf(job)));
            writer.control("redo", job);
        }
        assertThat(sandbox.runHere("status").stdout()).contains(sandbox.workspace() + ": 3, taking about");
        assertThat(Jsons.parse(sandbox.runHere("status", "--json").stdout())
                        .at("/copies/0/copies")
                        .asInt())
                .isEqualTo(3);
        assertThat(sandbox.runJar("uninstall").exitCode()).isZero();
        assertThat(sandbox.state().resolve("copies")).isEmptyDirectory();
    }

    @Test
    void theAgentGetsTheCopysPathsAndTheCallerTheOriginals() {
        Path folder = sandbox.write("src/b", "b\n").getParent();
        String hidden = "\"$(dirname $HOME)/workspace\"";
        McpClient.Result job = writer.write(
                step("edit", "path", folder + "/b", "echo new > " + folder + "/b")
                        + "sed \"s|ORIGINAL|$(echo " + hidden + ")|\" <<E\n"
                        + CursorStream.toolCompleted(
                                "2",
                                "shellToolCall",
                                Jsons.object("command", "ls ORIGINAL"),
                                Jsons.object("success", Jsons.object()))
                        + "\nE\n"
                        + StandIn.print(CursorStream.result("See " + folder + "/b.")) + "exit",
                "isolate",
                true,
                "cwd",
                folder.toString(),
                "verify",
                "grep new " + folder + "/b && pwd -P");

        Path copy = writer.agent().call(1).workingDirectory();
        assertThat(copy).startsWith(sandbox.state()).endsWith(Path.of("workspace/src"));
        assertThat(writer.agent().call(1).stdin()).contains(copy + "/b").doesNotContain(folder.toString());
        assertThat(job.answer()).isEqualTo("See " + folder + "/b.");
        assertThat(sandbox.runHere("jobs", job.jobId(), "--full").stderr())
                .contains(
                        "verify: exit code 0",
                        "  " + folder + "\n",
                        "modified src/b",
                        "named the workspace itself",
                        "ls " + sandbox.workspace());
        assertThat(job.receipt()).contains("(grep new " + copy + "/b");
        assertThat(job.text().replaceFirst("verify: .*", "")
                        + sandbox.logRows()
                        + sandbox.runJar("jobs", "last", "--steps"))
                .doesNotContain(copy.getParent().toString());
        assertThat(sandbox.runHere("jobs", "--here").stdout()).contains(job.jobId());
    }

    @Test
    void aHeldResultFreesItsCopyAndWaitsForApplyOrDiscard() {
        McpClient.Result first = writer.write("echo 1 > first", "hold", true);
        McpClient.Result second = writer.write("test ! -e first && echo 2 > second", "hold", true);

        assertThat(writer.agent().calls())
                .extracting(StandIn.Call::workingDirectory)
                .containsOnly(writer.agent().call(1).workingDirectory());
        assertThat(first.receipt())
                .contains("status: ok", "nothing has reached the workspace", "action apply")
                .doesNotContain("action undo");
        assertThat(writer.diff(first).answer()).contains("+1");
        assertThat(writer.control("undo", first).answer()).contains("has not landed");
        assertThat(sandbox.runHere("jobs").stdout()).contains(" held ");
        assertThat(scene.sh("ls")).isEqualTo("a\n");

        assertThat(writer.control("apply", first).text()).contains("Landed the changes to 1 file", "action undo");
        assertThat(sandbox.runHere("discard", second.jobId()).exitCode()).isZero();

        assertThat(scene.sh("ls")).isEqualTo("a\nfirst\n");
        assertThat(sandbox.runHere("apply", second.jobId()).stderr()).contains("has been discarded");
        assertThat(Jsons.parse(sandbox.runHere("stats", "--json").stdout()).findValue("writes"))
                .hasToString("{\"kept\":1,\"undone\":0,\"not_landed\":1,\"failed_check\":0,\"total\":2}");
        assertThat(sandbox.runHere("undo").stdout()).contains("removed first");
        scene.sh("rm -r ~/.agent-bridge/snapshots");
        assertThat(result(second).receipt()).contains("nothing has reached the workspace");
    }

    @Test
    void nothingLandsAfterAFailedCheckATimeoutOrACancel() {
        McpClient.Result failed = writer.write("echo 1 > failed", "isolate", true, "verify", "false");
        McpClient.Result late = timeOutAfter("echo 1 > late");
        McpClient.Result cancelled =
                writer.write("echo 1 > cancelled; touch ~/written\n" + untilGate(), "isolate", true, "wait_seconds", 0);
        Waits.untilExists(sandbox.home().resolve("written"));
        writer.control("cancel", cancelled);

        assertThat(List.of(failed.status(), late.status(), result(cancelled).status()))
                .containsExactly("verify_failed", "timed_out", "cancelled");
        assertThat(scene.sh("ls")).isEqualTo("a\n");
        Stream.of(failed, cancelled).forEach(job -> writer.control("apply", job, "force", true));
        assertThat(scene.sh("ls")).isEqualTo("a\ncancelled\nfailed\n");
    }

    @Test
    void theCheckRunsAgainOnTheMergedResultOnlyWhenTheWorkspaceHasMoved() {
        String check = "echo run >> ~/checks; ! ls one two";
        writer.write("echo 0 > zero", "isolate", true, "verify", check);
        assertThat(scene.sh("wc -l < ~/checks")).isEqualTo("1\n");

        int call = writer.send("echo 1 > one\n" + untilGate(), "isolate", true, "verify", check);
        writer.agent().call(2);
        scene.sh("touch two ../gate");
        McpClient.Result job = writer.client().result(call);

        assertThat(job.status()).isEqualTo("verify_failed");
        assertThat(job.text()).contains("on the merged files", "added one").doesNotContain("added two");
        assertThat(scene.sh("ls; wc -l < ~/checks")).isEqualTo("a\ntwo\nzero\n3\n");
    }

    @Test
    void applyChecksAMovedWorkspaceAndOffersForce() {
        McpClient.Result job = writer.write("echo 1 > one", "hold", true, "verify", "! ls one two");
        scene.sh("touch two");

        Sandbox.Finished checked = sandbox.runHere("apply", job.jobId());

        assertThat(checked.exitCode()).isOne();
        assertThat(checked.stderr()).contains("verify: exit code 1", job.jobId() + " --force");
        assertThat(sandbox.workspace().resolve("one")).doesNotExist();
        assertThat(sandbox.runHere("apply", job.jobId(), "--force").stdout()).contains("Landed", "agent-bridge undo");
        assertThat(sandbox.workspace().resolve("one")).exists();
    }

    @Test
    void aConflictNamesItsPathAndContinuingHandsTheAgentItsDiffOnTheNewTree() {
        int call = writer.send("[ $N = 1 ] && sed -i 1s/$/agent/ a && echo 1 > clean\n" + untilGate(), "isolate", true);
        writer.agent().call(1);
        scene.sh("sed -i 1s/$/user/ a; touch ../gate");
        McpClient.Result job = writer.client().result(call);

        assertThat(job.status()).isEqualTo("conflict");
        assertThat(job.isError()).isTrue();
        assertThat(job.text()).contains("conflict in a ", "continue_from " + job.jobId());
        assertThat(scene.sh("ls")).isEqualTo("a\n");
        assertThat(writer.control("apply", job).status()).isEqualTo("conflict");

        McpClient.Result again = writer.write("test -e clean && sed -i 1s/$/again/ a", "continue_from", job.jobId());

        assertThat(again.receipt()).contains("status: ok", "landed from a private copy");
        assertThat(writer.agent().call(2).stdin()).containsSubsequence("except in a", "+1agent");
        assertThat(scene.sh("ls; head -1 a")).isEqualTo("a\nclean\n1useragain\n");
    }

    @Test
    void aRetrySendsAConflictBackInTheSameSession() {
        sandbox.cursor(StandIn.print(CursorStream.init()) + "sed -i 1s/$/round$N/ a; echo $N > round$N\n" + untilGate()
                + CursorStream.finishes("Done."));
        int call = writer.send("", "isolate", true, "retries", 1);
        writer.agent().call(1);
        scene.sh("sed -i 1s/$/user/ a; touch ../gate");

        assertThat(writer.client().result(call).receipt())
                .contains("status: ok", "round 1: conflict", "3 files changed");
        assertThat(writer.agent().call(2).arguments()).contains(CursorStream.SESSION);
        assertThat(writer.agent().call(2).stdin()).contains("+1round1");
        assertThat(scene.sh("ls; head -1 a")).isEqualTo("a\nround1\nround2\n1userround2\n");
    }

    @Test
    void whatDidNotMergeOutlastsFailedRoundsAndIsNamedWhenTheAgentDropsIt() {
        int call = writer.send("[ $N = 1 ] && sed -i 1s/$/agent/ a && echo 1 > clean\n" + untilGate(), "isolate", true);
        writer.agent().call(1);
        scene.sh("sed -i 1s/$/user/ a; touch ../gate");
        McpClient.Result first = writer.client().result(call);

        McpClient.Result failed =
                writer.write("[ $N = 2 ] && rm clean && echo 2 > more && exit 1", "continue_from", "last");
        McpClient.Result last = writer.write("true", "continue_from", "last");

        assertThat(failed.receipt()).contains("status: failed", "+1agent", "added more");
        assertThat(writer.agent().call(3).stdin()).containsSubsequence("except in a", "+1agent");
        assertThat(last.receipt()).contains("status: ok", "has not made them again: a.");
        assertThat(scene.sh("ls")).isEqualTo("a\nmore\n");
        assertThat(writer.control("apply", first).answer()).contains("has been discarded");
    }

    @Test
    void aRetryAfterAResetIsToldToKeepTheUsersWork() {
        scene.sh("echo mine > notes");
        sandbox.cursor(StandIn.print(CursorStream.init())
                + "[ $N = 1 ] && git reset -q --hard HEAD~1 && echo 1 > made\n" + CursorStream.finishes("Done."));

        assertThat(writer.write("", "isolate", true, "retries", 1).receipt())
                .contains("status: ok", "round 1: conflict");
        assertThat(writer.agent().call(2).stdin())
                .contains("except in notes", "keep it")
                .doesNotContain("-mine");
        assertThat(scene.sh("ls")).isEqualTo("a\nmade\nnotes\n");
    }

    @Test
    void aSessionKeepsTheCheckOfWhatItHoldsAndUndoTakesWhatLandedLast() {
        McpClient.Result failed = writer.write("echo 1 > bad", "isolate", true, "verify", "test ! -e bad");

        assertThat(failed.answer()).doesNotContain("are kept");
        assertThat(writer.write("true", "session_id", CursorStream.SESSION).status())
                .isEqualTo("verify_failed");

        writer.write("echo 1 > later");
        writer.control("apply", failed, "force", true);
        assertThat(sandbox.runHere("undo").stdout()).contains("removed bad");
    }

    @Test
    void theSecondCheckHasWhatTheAgentInstalledAndChangesNoResult() {
        scene.sh("mkdir deps; printf 'deps\\n*.gen\\n' > .gitignore; echo 0 > deps/old");
        int call = writer.send(
                "echo 1 | tee deps/new > x.gen; git add -f x.gen\n" + untilGate(),
                "isolate",
                true,
                "verify",
                "cat deps/* | xargs >> ~/checks");
        writer.agent().call(1);
        scene.sh("echo 2 > deps/old; touch ../gate");

        assertThat(writer.client().result(call).receipt()).contains("status: ok", "added x.gen");
        assertThat(scene.sh("cat ~/checks; ls deps x.gen")).isEqualTo("1 0\n1 2\nx.gen\n\ndeps:\nold\n");
    }

    @Test
    void aPathThroughALinkLeadsToTheCopyToo() {
        scene.sh("ln -s workspace ../link; ln -s workspace ../named");
        sandbox.set("PYTHONPATH", sandbox.root().resolve("link"));

        Sandbox.Finished ask = sandbox.runHere(
                "ask",
                "cursor",
                "--write",
                "--hold",
                "--verify",
                "cat $PYTHONPATH/made " + sandbox.root().resolve("named/made"),
                "Run:\n$ echo 1 > made");

        assertThat(ask.stderr()).contains("verify: exit code 0");
    }

    @Test
    void aSessionGoesOnInItsOwnCopyWithWhatItHolds() {
        sandbox.cursor("eval \"$(sed -n 's/^\\$ //p' \"$CALL/stdin\")\"\n" + CursorStream.answers("Done."));
        McpClient.Result blocker = writer.write(untilGate(), "isolate", true, "wait_seconds", 0);
        writer.agent().call(1);
        writer.write("echo 1 > one", "hold", true);
        writer.control("cancel", blocker);
        result(blocker);

        McpClient.Result next = writer.write("cp one two", "session_id", CursorStream.SESSION);

        assertThat(next.receipt()).contains("held", "added one", "added two");
        assertThat(writer.agent().call(3).workingDirectory())
                .isEqualTo(writer.agent().call(2).workingDirectory());
    }

    @Test
    void steeringAndAFallbackStayInTheCopyAndLandOnce() {
        sandbox.write(sandbox.state().resolve("config.json"), "{\"isolate\": true, \"fallback\": [\"cursor:other\"]}");
        sandbox.cursor(
                StandIn.print(CursorStream.init()) + "echo $N > part$N; ls $(dirname $HOME)/workspace > $CALL/seen\n"
                        + "if [ $N = 1 ]; then\n" + untilGate() + "elif [ $N = 2 ]; then\n" + CursorStream.hitsLimit()
                        + "fi\n" + CursorStream.finishes("Done."));
        McpClient.Result job = writer.write("", "wait_seconds", 0);
        Waits.untilExists(writer.agent().call(1).directory().resolve("seen"));

        writer.control("steer", job, "message", "Mind " + sandbox.workspace() + "/a");

        assertThat(result(job).receipt()).contains("status: ok", "3 files changed", "landed from a private copy");
        assertThat(writer.agent().call(2).stdin())
                .contains("Mind " + writer.agent().call(1).workingDirectory() + "/a");
        assertThat(writer.agent().call(3).read("seen")).isEqualTo("a\n");
        assertThat(writer.write("", "isolate", false).receipt()).doesNotContain("isolated");
    }

    @Test
    void aLandingSaysThatItWaitsForAWriteInPlace() {
        McpClient.Result inPlace = writer.write("echo 1 > placed\n" + untilGate(), "wait_seconds", 0);
        writer.agent().call(1);
        int call = writer.send("echo 1 > isolated", "isolate", true);

        assertThat(writer.client().progress("waiting to land")).contains(inPlace.jobId());
        scene.sh("test ! -e isolated; touch ../gate");

        assertThat(writer.client().result(call).receipt()).contains("status: ok", "1 file changed", "added isolated");
        assertThat(result(inPlace).receipt()).doesNotContain("isolated");
    }

    @Test
    void aBackgroundJobIsHeldAndApplied() {
        String id = sandbox.runJar("ask", "cursor", "--write", "--hold", "--background", "Run:\n$ echo 1 > made")
                .stdout()
                .strip();

        assertThat(sandbox.runHere("jobs", id, "--follow").stderr())
                .contains("To apply: agent-bridge apply " + id, "To discard");
        assertThat(sandbox.workspace().resolve("made")).doesNotExist();
        assertThat(sandbox.runHere("apply", "last").exitCode()).isZero();
        assertThat(sandbox.workspace().resolve("made")).exists();
    }

    @Test
    void aKillWhileTheAgentWorksKeepsItsResultThoughTheCopyIsReused() {
        Process ask = sandbox.start(sandbox.jar(
                "ask", "cursor", "--write", "--isolate", "Run:\n$ echo 1 > half; touch ~/written; " + untilGate()));
        Waits.untilExists(sandbox.home().resolve("written"));
        ask.destroyForcibly().onExit().join();
        Waits.untilGone(writer.agent().call(1).pid());
        String killed = writer.client().call("job_result", "job_id", "last").jobId();

        assertThat(writer.write("test ! -e half && echo 1 > next", "isolate", true)
                        .receipt())
                .contains("1 file changed", "added next");
        assertThat(writer.agent().call(2).workingDirectory())
                .isEqualTo(writer.agent().call(1).workingDirectory());
        assertThat(sandbox.runHere("jobs", killed).stderr()).contains("status: interrupted", "To apply");
        sandbox.runHere("apply", killed);
        assertThat(scene.sh("ls")).isEqualTo("a\nhalf\nnext\n");
    }

    @Test
    void aPlanCallOrAJobInPlaceHasNothingToIsolateOrApply() {
        assertThat(writer.client()
                        .call("ask_cursor", "task", "Look", "isolate", true)
                        .answer())
                .contains("for mode \"write\"");
        assertThat(writer.control("apply", writer.write("echo 1 > b")).answer()).contains("wrote in place");
        assertThat(writer.write("true", "hold", true).receipt()).doesNotContain("held", "apply");
    }

    private McpClient.Result result(McpClient.Result job) {
        return writer.client().call("job_result", "job_id", job.jobId());
    }

    /** Returns a job that timed out after its agent had run the script. A slow machine gets a longer timeout. */
    private McpClient.Result timeOutAfter(String script) {
        for (int seconds = 1; seconds < Waits.PATIENCE.toSeconds(); seconds *= 2) {
            McpClient.Result job = writer.write(
                    script + "; touch ~/in-time\n" + untilGate(), "isolate", true, "timeout_seconds", seconds);
            if (Files.exists(sandbox.home().resolve("in-time"))) {
                return job;
            }
        }
        throw new AssertionError("The agent never ran its script before the timeout");
    }

    private String untilGate() {
        return StandIn.waitFor(sandbox.root().resolve("gate"));
    }

    private List<String> edits() {
        return scene.sh("grep '[a-z]' a").lines().toList();
    }
}
