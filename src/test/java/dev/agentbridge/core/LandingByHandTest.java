package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.core.job.Decisions;
import dev.agentbridge.core.job.NextStep;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.job.ReportText;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.OpenFolder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.workspace.Scene;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.copy.Copies;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which a person lands a held result, through the whole core. */
class LandingByHandTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);
    private final Map<String, String> scripts = new HashMap<>();
    private String nextScript;
    private Rig rig;

    @BeforeEach
    void start() {
        scene.sh("mkdir src; seq 9 | tee a b > src/c; echo deps > .gitignore; commit;"
                + " git config user.name User; git config user.email user@example.invalid");
        rig = new Rig(sandbox, 2, (agent, brief, directory, observer, cancellation) -> {
            in(directory, scripts.getOrDefault(brief.task().lines().findFirst().orElseThrow(), nextScript));
            return Rig.ok();
        });
        rig.now = Instant.now();
    }

    @Test
    void aPartLandsAndTheRestStaysHeldUntilItIsApplied() throws InterruptedException {
        String id = hold("echo job | tee -a a b >> src/c; mkdir new; echo 1 | tee new/x > new/y");
        String before = files();

        assertThat(apply(id, paths("src", "new/x"))).contains("Landed the changes to 2 files", "still held: a");
        assertThat(scene.sh("git status --short -uall")).isEqualTo(" M src/c\n?? new/x\n");
        assertThat(job(id).hold().orElseThrow().landedPaths()).containsExactly("new/x", "src/c");
        assertThat(diff(id)).contains("b/a", "b/src/c");
        assertThat(rig.bridge.heldResults().waiting())
                .extracting(Outcome::jobId)
                .containsExactly(id);

        apply(id, ApplyRequest.WHOLE);
        assertThat(scene.sh("grep -c job a b src/c; ls new")).isEqualTo("a:1\nb:1\nsrc/c:1\nx\ny\n");
        assertThat(rig.bridge.heldResults().waiting()).isEmpty();
        undo(id);
        assertThat(files()).isEqualTo(before);
    }

    @Test
    void aLandedPartThatTheUserHasRewrittenIsNotLandedAgain() throws InterruptedException {
        String id = hold("echo job | tee -a a >> b");
        apply(id, paths("a"));
        scene.sh("echo mine > a");

        assertThat(apply(id, ApplyRequest.WHOLE)).contains("Landed the changes to 1 file");
        assertThat(scene.sh("cat a")).isEqualTo("mine\n");
    }

    @Test
    void anUndonePartIsHeldAgainAndADiscardedRestLeavesThePart() throws InterruptedException {
        String id = hold("echo job | tee -a a b >> src/c");
        apply(id, paths("a", "b"));
        rig.bridge.undo(UndoRequest.of(id).withPaths(List.of("b")), new Cancellation());
        assertThat(job(id).hold().orElseThrow().landedPaths()).containsExactly("a");
        undo(id);
        assertThat(job(id).standing()).isEqualTo(Changes.Standing.HELD);

        apply(id, paths("b"));
        rig.bridge.heldResults().discard(job(id));

        assertThat(job(id).changedPaths()).containsExactly("b");
        assertThat(diff(id)).contains("b/b").doesNotContain("b/a");
        undo(id);
        assertThat(scene.sh("git status --short")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            main       |      | already exists
            main/below |      | already exists
            a..b       |      | not a valid name
            -D         |      | not a valid name
            HEAD       |      | not a valid name
                       | b    | not among the changed paths
                       | ../x | not among the changed paths
            """)
    void aBadBranchOrPathIsRefusedAndTheResultStaysHeld(String branch, String path, String cause)
            throws InterruptedException {
        String id = hold("echo job >> a");

        assertThat(apply(id, (path == null ? ApplyRequest.WHOLE : paths(path)).withBranch(branch)))
                .contains("refused", cause);
        assertThat(job(id).standing()).isEqualTo(Changes.Standing.HELD);
        assertThat(scene.sh("git status --short; git branch")).isEqualTo("* main\n");
    }

    @Test
    void aBranchHasOnlyTheJobsChangesAsGitWouldCommitThem() throws InterruptedException {
        scene.sh("""
                git config filter.cipher.clean 'tr a-z n-za-m'; git config filter.cipher.smudge 'tr a-z n-za-m'
                echo 'vault filter=cipher' > .gitattributes; echo plain > vault; commit
                sed -i 1s/1/mine/ a; chmod 600 b; echo staged >> src/c; git add src/c; echo loose > untracked
                """);
        String id = hold("echo job >> a; rm b; echo more >> vault; echo 1 > run; chmod +x run; ln -s a link");
        String before = files() + scene.sh("cksum .git/index .git/HEAD");

        assertThat(apply(id, ApplyRequest.WHOLE.withBranch("fix/it"))).contains("ok", "new branch fix/it");

        assertThat(files() + scene.sh("cksum .git/index .git/HEAD")).isEqualTo(before);
        assertThat(scene.sh("git log --format='%an %cn %s' --name-status main..fix/it"))
                .isEqualTo("User User task 0\n\nM\ta\nD\tb\nA\tlink\nA\trun\nM\tvault\n");
        assertThat(scene.sh("git cat-file -p fix/it:a | sed -n '1p;$p'; git cat-file -p fix/it:vault; git fsck"))
                .isEqualTo("1\njob\ncynva\nzber\n");
        assertThat(scene.sh("git ls-tree fix/it run link")).contains("100755", "120000");
        assertThat(Receipt.of(job(id))).contains("fix/it").doesNotContain("held");
        assertThat(ReportText.of(undo(id), 9)).contains("delete the branch fix/it");
    }

    @Test
    void aBranchIsCheckedWithoutTheUsersUncommittedWork() throws InterruptedException {
        scene.sh("echo 1 > uncommitted");
        String id = hold("echo job >> a", "test -e uncommitted");

        assertThat(apply(id, ApplyRequest.WHOLE.withBranch("work"))).contains("verify_failed");
        assertThat(scene.sh("git branch")).isEqualTo("* main\n");
        assertThat(apply(id, ApplyRequest.WHOLE)).contains("Landed");
    }

    @Test
    void aBranchOfAPartLeavesTheRestHeldAndOneThatNeedsUncommittedWorkConflicts() throws InterruptedException {
        scene.sh("echo 1 > uncommitted");
        String id = hold("echo job | tee -a a >> uncommitted");

        assertThat(apply(id, ApplyRequest.WHOLE.withBranch("work"))).contains("conflict in uncommitted", "HEAD");
        assertThat(apply(id, paths("a").withBranch("work"))).contains("still held: uncommitted");
        apply(id, ApplyRequest.WHOLE);

        assertThat(scene.sh("git diff --name-only main work; grep -l job a uncommitted"))
                .isEqualTo("a\nuncommitted\n");
    }

    @Test
    void markersShowEveryConflictOfTextAndOtherConflictsStayHeld() throws InterruptedException {
        String id = hold("echo job | tee -a a b > added; rm src/c; printf 'job\\0' > image; echo 1 > clean");
        scene.sh("echo user | tee -a a src/c > added; rm b; printf 'user\\0' > image");
        String before = files();

        assertThat(apply(id, ApplyRequest.WHOLE.withMarkers(true))).contains("still held: image");

        assertThat(scene.sh("grep -rl '^>>>>>>> job' * | sort; cat clean; tr -d '\\0' < image"))
                .isEqualTo("a\nadded\nb\nsrc/c\n1\nuser");
        assertThat(Decisions.asCommands(job(id), "ab")).contains("open").doesNotContain("ab apply");
        assertThat(in(open(id), "tr -d '\\0' < image")).isEqualTo("job");
        undo(id);
        assertThat(files()).isEqualTo(before);
    }

    @Test
    void aConflictBlamesTheJobOnlyIfItsOwnLinesCollide() throws InterruptedException {
        String id = hold("echo job | tee -a a >> b");
        String rival = hold("echo rival >> a; sed -i 1s/1/rival/ b");
        apply(rival, ApplyRequest.WHOLE);
        scene.sh("echo user >> b");

        assertThat(apply(id, ApplyRequest.WHOLE))
                .contains("a (job " + rival + " has changed it since)", "b (it has been edited since)", "task 1")
                .contains("a, from line 7:", "    rival\n    =======\n    job\n");
    }

    @Test
    void aConflictShowsNoLineOfAWithheldFile() throws InterruptedException {
        scene.sh("echo A=1 > .env; commit");
        String id = hold("echo B=from-the-job >> .env");
        scene.sh("echo C=the-users-password >> .env");

        assertThat(apply(id, ApplyRequest.WHOLE)).contains("conflict in .env").doesNotContain("users-password");
    }

    @Test
    void aCheckRunsOnThePartThatLandsAndMarkersDoNotHideAFailure() throws InterruptedException {
        String id = hold("echo job | tee -a a >> b", "cmp a b");
        assertThat(apply(id, paths("a"))).contains("verify_failed");

        String failed = hold("echo job >> a", "false");
        scene.sh("echo user >> a");
        assertThat(apply(failed, ApplyRequest.WHOLE.withMarkers(true))).contains("only a forced apply");
        assertThat(Decisions.asCommands(job(failed), "ab")).contains("--force");
        assertThat(apply(failed, ApplyRequest.WHOLE.withMarkers(true).withForce(true)))
                .contains("markers to resolve in a");
    }

    @Test
    void aPassedCheckRunsAgainOnlyIfSomethingHasChangedAndWithTheJobsTimeout() throws InterruptedException {
        Path runs = sandbox.root().resolve("runs");
        apply(hold("echo job >> a", "echo >> " + runs), ApplyRequest.WHOLE);
        assertThat(runs).hasContent("\n");

        scripts.put("slow", "echo job >> b");
        String id = rig.submit(
                        held("slow").verify("test ! -e hang || sleep 100").timeout(Duration.ofSeconds(2)))
                .await()
                .jobId();
        scene.sh("touch hang");
        assertThat(apply(id, ApplyRequest.WHOLE)).contains("timed out after 2");
    }

    @Test
    void aFileThatIsSavedDuringEveryCheckKeepsTheResultHeld() throws InterruptedException {
        String id = hold("echo job >> a", "cd \"$(dirname \"$HOME\")/workspace\"; sed -i 1s/$/x/ a");

        assertThat(apply(id, ApplyRequest.WHOLE)).contains("kept being saved");
        assertThat(scene.sh("cat a")).doesNotContain("job");
    }

    @Test
    void anOpenFolderHasTheUsersAndTheJobsDependenciesEvenAfterTheCopyIsReused() throws InterruptedException {
        scene.sh("mkdir deps; echo users > deps/old");
        String id = hold("echo job >> a; echo jobs > deps/new", "test -e deps/new");
        hold("echo other > other");
        scene.sh("echo user >> b");

        Path folder = open(id);

        assertThat(in(folder, "cat deps/old deps/new; tail -qn1 a b; ls"))
                .isEqualTo("users\njobs\njob\nuser\na\nb\ndeps\nsrc\n");
        assertThat(open(id)).isEqualTo(folder);
        assertThat(apply(id, ApplyRequest.WHOLE)).contains("Landed", "no longer lands");
        assertThat(scene.sh("ls deps")).isEqualTo("old\n");
    }

    @Test
    void editsInTheOpenFolderAreCheckedListedAndLanded() throws InterruptedException {
        String id = hold("echo bug >> a; echo job >> b; mkdir new; echo 1 > new/x", "! grep bug a");
        scene.sh("sed -i 1s/1/user/ a");

        in(open(id), "sed -i s/bug/fix/ a; seq 9 > b; rm -r new; echo mine > added");
        assertThat(apply(id, ApplyRequest.WHOLE)).contains("Landed the changes to 2 files");

        assertThat(scene.sh("git status --short; sed -n '1p;$p' a; ls"))
                .isEqualTo(" M a\n?? added\nuser\nfix\na\nadded\nb\nsrc\n");
        assertThat(job(id).changedPaths()).containsExactly("a", "added");
    }

    @Test
    void aConflictCanBeResolvedInTheOpenFolderAndItsMarkersNeverLandUnasked() throws InterruptedException {
        String id = hold("echo job >> a");
        scene.sh("echo user >> a");
        Path folder = open(id);
        assertThat(apply(id, ApplyRequest.WHOLE)).contains("conflict in a");

        in(folder, "sed -i 1s/1/edited/ a");
        assertThat(apply(id, ApplyRequest.WHOLE)).contains("still has conflict markers");
        in(folder, "sed -i '/^[<=>]/d' a");
        apply(id, ApplyRequest.WHOLE);

        assertThat(scene.sh("sed 2,9d a")).isEqualTo("edited\nuser\njob\n");
    }

    @Test
    void anEditToAPartThatHasLandedLandsWithTheRest() throws InterruptedException {
        String id = hold("echo job | tee -a a >> b");
        String before = files();
        apply(id, paths("a"));

        in(open(id), "echo mine >> a");
        apply(id, ApplyRequest.WHOLE);

        assertThat(scene.sh("sed 1,9d a; tail -n1 b")).isEqualTo("job\nmine\njob\n");
        undo(id);
        assertThat(files()).isEqualTo(before);
    }

    @Test
    void anOpenFolderIsKeptWhileItsResultWaitsAndDeletingItLosesNothing() throws Exception {
        String id = hold("echo job >> a");
        Path folder = open(id);
        in(folder, "echo mine > added");
        Copies copies = new Workspaces(sandbox.environment(), sandbox.processes()).copies();

        copies.prune(Instant.MAX);
        assertThat(folder).exists();
        PrivateFiles.deleteTree(folder);
        assertThat(in(open(id), "cat added; tail -n1 a")).isEqualTo("mine\njob\n");

        rig.bridge.heldResults().discard(job(id));
        assertThatThrownBy(() -> open(id)).hasMessageContaining("has been discarded");
        copies.prune(Instant.MAX);
        assertThat(folder).doesNotExist();
        assertThat(NextStep.asCommand(job(id))).isEmpty();
    }

    @Test
    void noJobGoesOnFromAResultThatStillHasMarkersEvenInANewFolder() throws InterruptedException {
        String id = hold("echo job >> a");
        scene.sh("echo user >> a");
        Path folder = open(id);
        in(folder, "sed -i 1s/1/edited/ a");
        apply(id, ApplyRequest.WHOLE);
        assertThat(Decisions.asCommands(job(id), "ab")).contains("--markers");
        scene.sh("rm -rf " + StandIn.quote(folder));
        open(id);

        assertThat(goOn(id, "echo later >> b").ending().error()).contains("still has conflict markers in a");
        assertThat(apply(id, ApplyRequest.WHOLE)).contains("still has conflict markers");
    }

    @Test
    void aResultThatHasChangedSinceAJobWentOnFromItStaysHeld() throws InterruptedException {
        String first = hold("echo job >> a");
        Path folder = open(first);
        String second = goOn(first, "echo later >> src/c").jobId();
        in(folder, "echo mine >> b");

        assertThat(apply(second, ApplyRequest.WHOLE)).contains("Landed", first + " has changed since");
        apply(first, ApplyRequest.WHOLE);

        assertThat(scene.sh("sed -s 1,9d a b src/c")).isEqualTo("job\nmine\nlater\n");
    }

    @Test
    void aDiscardedRestCanStillBeRead() throws InterruptedException {
        String id = hold("echo job | tee -a a >> b");
        apply(id, paths("a"));

        String note = rig.bridge.heldResults().discard(job(id)).notes().get(0);

        assertThat(Receipt.of(job(id))).contains(note);
        assertThat(scene.sh("git apply " + note.replaceAll(".* in |\\.$", "") + "; tail -n1 b"))
                .isEqualTo("job\n");
    }

    @Test
    void whatIsUndoneByItsPathNoLongerCountsAsLanded() throws InterruptedException {
        String all = hold("echo job | tee -a a >> b");
        apply(all, paths("a"));
        rig.bridge.undo(UndoRequest.of(all).withPaths(List.of("a")), new Cancellation());
        assertThat(job(all).standing()).isEqualTo(Changes.Standing.HELD);

        String some = hold("echo job | tee -a a b >> src/c");
        apply(some, paths("a", "b"));
        rig.bridge.undo(UndoRequest.of(some).withPaths(List.of("b")), new Cancellation());
        rig.bridge.heldResults().discard(job(some));
        assertThat(job(some).changedPaths()).containsExactly("a");
        undo(some);
        assertThat(scene.sh("git status --short")).isEmpty();
    }

    @Test
    void inTheOpenFolderLastAndPathsMeanItsJobAndTheReceiptFollowsEdits() throws InterruptedException {
        scene.sh("echo .env >> .gitignore; echo old > .env");
        String id = hold("echo job | tee -a a >> src/c");
        Path folder = open(id);
        in(folder, "echo new > .env");
        assertThat(Receipt.of(job(id))).contains("only in the copy", ".env");
        in(folder, "echo mine > added");

        assertThat(rig.bridge.lastJobIn(folder.resolve("src")).current().changedPaths())
                .contains("added");
        assertThat(apply(id, paths("c", folder + "/added").withTypedIn(folder.resolve("src"))))
                .contains("Landed the changes to 2 files", "only in the copy", ".env");
    }

    @Test
    void aChangeOfBranchInTheOpenFolderTakesNothingFromTheWorkspace() throws InterruptedException {
        scene.sh("git checkout -qb feature; mkdir more; echo mine | tee more/x >> b; commit");
        String id = hold("echo job >> a");
        in(open(id), "git checkout -q main");

        assertThat(apply(id, ApplyRequest.WHOLE)).contains("Landed the changes to 1 file", "don't land: b, more/x");
        assertThat(scene.sh("git status --short")).isEqualTo(" M a\n");
    }

    @Test
    void anEditedFileThatWentToABranchDoesNotLandAsWell() throws InterruptedException {
        String id = hold("echo job | tee -a a >> b");
        in(open(id), "echo mine >> a");
        apply(id, paths("a").withBranch("part"));

        apply(id, ApplyRequest.WHOLE);

        assertThat(scene.sh("git status --short; git show part:a | sed 1,9d")).isEqualTo(" M b\njob\nmine\n");
    }

    @Test
    void anOpenFolderSaysWhenItIsBehindAndWhichMarkersAreLeft() throws InterruptedException {
        String id = hold("echo job >> a");
        scene.sh("echo user >> a");
        OpenFolder fresh = rig.bridge.heldResults().open(job(id), new Cancellation());
        in(fresh.path(), "sed -i '/^[<=>]/d' a");
        scene.sh("echo user >> b");

        OpenFolder later = rig.bridge.heldResults().open(job(id), new Cancellation());

        assertThat(fresh).isEqualTo(new OpenFolder(later.path(), later.top(), List.of("a"), false));
        assertThat(later).isEqualTo(new OpenFolder(fresh.path(), fresh.top(), List.of(), true));
    }

    @Test
    void theReceiptSaysHowTheCheckWentLaterAndHowTheResultLanded() throws InterruptedException {
        String id = hold("echo job >> a", "test ! -e broken");
        scene.sh("touch broken");
        apply(id, ApplyRequest.WHOLE);
        assertThat(Receipt.of(job(id))).contains("At a later apply, verify exited with 1");

        scene.sh("echo user >> a");
        apply(id, ApplyRequest.WHOLE.withMarkers(true));
        assertThat(Decisions.asCommands(job(id), "ab")).contains("--force --markers");
        apply(id, ApplyRequest.WHOLE.withMarkers(true).withForce(true));
        assertThat(Receipt.of(job(id)))
                .contains("the landing was forced", "with conflict markers, for you to resolve: a");
    }

    @Test
    void aCheckThatRewritesTheResultHasNotPassedOnIt() throws InterruptedException {
        String id = hold("echo job >> a", "test ! -e strict || sed -i s/job/fixed/ a");
        scene.sh("touch strict");

        assertThat(apply(id, ApplyRequest.WHOLE)).contains("rewrote a as it ran");
        assertThat(Decisions.asCommands(job(id), "ab")).contains("--force");
        in(open(id), "sed -i s/job/fixed/ a");
        apply(id, ApplyRequest.WHOLE);

        assertThat(scene.sh("tail -n1 a")).isEqualTo("fixed\n");
        assertThat(Receipt.of(job(id))).contains("At a later apply, verify passed");
    }

    private Outcome goOn(String id, String script) throws InterruptedException {
        // The task begins with the account of the earlier job, so the script can't be found by its first line.
        nextScript = script;
        return rig.submit(held("Go on.").continueFrom(id)).await();
    }

    private String hold(String script) throws InterruptedException {
        return hold(script, null);
    }

    private String hold(String script, String verify) throws InterruptedException {
        String task = "task " + scripts.size();
        scripts.put(task, script);
        Outcome job = rig.submit(held(task).verify(verify)).await();
        assertThat(job.standing()).as(Receipt.of(job)).isEqualTo(Changes.Standing.HELD);
        return job.jobId();
    }

    private static JobRequestBuilder held(String task) {
        return Rig.request(task).access(Access.FULL).isolation(Isolation.HOLD);
    }

    /** Returns the status and the report. */
    private String apply(String id, ApplyRequest request) throws InterruptedException {
        Ending ending = rig.apply(id, request);
        return ending.status().wireName() + ": " + ending.answer() + Objects.toString(ending.error(), "") + "\n";
    }

    private static ApplyRequest paths(String... paths) {
        return ApplyRequest.WHOLE.withPaths(List.of(paths));
    }

    private WorkspaceReport undo(String id) {
        return rig.bridge.undo(UndoRequest.of(id), new Cancellation());
    }

    private Path open(String id) {
        return rig.bridge.heldResults().open(job(id), new Cancellation()).path();
    }

    private Outcome job(String id) {
        return rig.bridge.job(id).current();
    }

    private String diff(String id) {
        return rig.bridge
                .diff(job(id), new DiffRequest(List.of(), 0, 9999, Waits.PATIENCE), null)
                .orElseThrow()
                .text();
    }

    private String in(Path folder, String script) {
        return scene.sh("cd " + StandIn.quote(folder) + "\n" + script);
    }

    private String files() {
        return scene.sh("find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort");
    }
}
