package dev.agentbridge.workspace;

import static dev.agentbridge.workspace.Scene.JOB;
import static dev.agentbridge.workspace.Scene.summary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.recording.Recording;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.Stat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

class DiffTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void showsTheJobAloneAndLeavesNoTrace() {
        scene.sh(
                "seq 3 > a; echo b > b; printf '\\0' > c; commit; echo mine >> a; echo staged > s; git add s; echo u > u");
        Map<String, String> git = Scene.describe(sandbox.workspace().resolve(".git"));

        Changes changes = scene.roundTrip("echo agent >> a; rm b; printf '\\0\\1' > c; mkdir d; seq 2 > d/new");

        assertThat(summary(changes)).containsExactly("M a +1 -0", "D b +0 -1", "M c binary", "A d/new +2 -0");
        assertThat(changes.recorded()).isTrue();
        assertThat(changes.notes()).isEmpty();
        assertThat(changes.patch()).contains("--- a/a\n+++ b/a\n", " mine\n+agent\n");
        assertThat(scene.diff(0, 8192).text()).isEqualTo(changes.patch());
        assertThat(Scene.describe(sandbox.workspace().resolve(".git"))).isEqualTo(git);
        assertThat(Scene.describe(sandbox.state()).values()).allMatch(file -> file.startsWith("------", 3));
    }

    @Test
    void aJobThatOnlyTouchesChangedNothing() {
        scene.sh("echo a > a");

        Changes changes = scene.run("touch a; echo x > x; rm x");

        assertThat(changes).isEqualTo(Changes.NONE);
        assertThat(scene.diff(0, 100)).isEqualTo(new Page("", 0, null, 0));
        assertThat(scene.undo().result()).isEqualTo(WorkspaceReport.Result.NOTHING_TO_UNDO);
    }

    @Test
    void keepsLineEndingsUnderTextAuto() {
        scene.sh(
                "echo '* text=auto eol=lf' > .gitattributes; printf 'a\\r\\nb\\r\\n' | tee edited > converted; commit");

        Changes changes = scene.roundTrip("printf 'a\\r\\nc\\r\\n' > edited; printf 'a\\nb\\n' > converted");

        assertThat(summary(changes)).containsExactly("M converted +2 -2", "M edited +1 -1");
        assertThat(changes.patch()).contains("-b\r\n+c\r\n");
    }

    @Test
    @DisabledOnOs(value = OS.MAC, disabledReason = "APFS refuses a name that is not UTF-8")
    void takesAnyName() {
        scene.sh("""
                mkdir 'é 日本'
                for name in 'a b' 'new\nline' 'é 日本/ü+%41' -rf ':(top)*' 'git~1' "$(printf 'bad\\377')"; do
                  echo old > "./$name"
                done
                ln -s "$(printf '../\\377//é/')" link
                echo 'ignoré' > .gitignore; git init -q
                """);
        String link = scene.sh("readlink link | od -c");

        Changes changes = scene.roundTrip("""
                for name in a* new* -rf :* git* bad*; do echo new > "./$name"; done
                rm -r é* link; echo new > "$(printf 'bad\\376')"; echo x > ignoré; rm ignoré
                """);

        assertThat(changes.files())
                .extracting(Changes.File::path)
                .containsExactly(
                        "-rf", ":(top)*", "a b", "bad\uFFFD", "bad\uFFFD", "git~1", "link", "new\nline", "é 日本/ü+%41");
        assertThat(changes.files()).allMatch(file -> file.added() + file.removed() > 0);
        assertThat(scene.sh("readlink link | od -c")).isEqualTo(link);
    }

    /** Git on macOS stores accents composed, and would take such a tracked file for an untracked one without this. */
    @Test
    void leavesARepositoryItsWayOfSpellingAccents() throws IOException {
        scene.sh("commit; git config core.precomposeUnicode true");
        Git git = new Git(sandbox.environment(), sandbox.processes());

        assertThat(git.inRepository(sandbox.workspace(), sandbox.workspace())
                        .run("config", "core.precomposeUnicode")
                        .stdoutText())
                .isEqualTo("true\n");
    }

    @Test
    void seesAnEditThatKeepsSizeAndTime() throws IOException {
        Path file = sandbox.write("a", "0\n");
        FileTime time = FileTime.from(Instant.parse("2020-01-01T00:00:00Z"));
        Files.setLastModifiedTime(file, time);
        Waits.until("the file can be cached", () -> Stat.of(file).isSettledAt(Instant.now()));
        for (int edit = 1; edit < 4; edit++) {
            Recording recording = scene.workspaces().begin("job-" + edit, sandbox.workspace());
            Files.setLastModifiedTime(Files.writeString(file, edit + "\n"), time);

            assertThat(recording.finish(Footprint.UNKNOWN).patch()).endsWith("-" + (edit - 1) + "\n+" + edit + "\n");
        }
    }

    @Test
    void doesNotTrustAStampFromTheCurrentTick() {
        Instant now = Instant.ofEpochSecond(1000, 500_000_000);
        LongPredicate settled = millis -> new Stat(Entry.Kind.FILE, 0644, 1, 1, 0, millis * 1_000_000).isSettledAt(now);

        assertThat(settled.test(1_000_499)).isFalse();
        assertThat(settled.test(1_000_001)).isTrue();
        assertThat(settled.test(999_000))
                .as("a file system that counts in seconds")
                .isFalse();
    }

    @Test
    void pagesALongPatchWithoutSplittingACharacter() throws IOException {
        Changes changes = scene.run("yes 'é日😀' | head -n 1000 > a");
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        scene.workspaces().writeDiff(JOB, false, whole);

        StringBuilder paged = new StringBuilder();
        for (Long offset = 0L; offset != null; ) {
            Page page = scene.diff(offset, 257);
            paged.append(page.text());
            offset = page.next();
        }

        assertThat(changes.patch()).isNull();
        assertThat(paged.toString()).isEqualTo(whole.toString(UTF_8)).endsWith("+é日😀\n".repeat(1000));
        assertThat(scene.diff(200, 257).text())
                .as("a key that is cut in two would not be redacted")
                .endsWith("\n");
        assertThat(scene.diff(whole.size() - 11, 4).text()).isEqualTo("+é");
        assertThat(scene.diff(Long.MAX_VALUE, 10).text()).isEmpty();
    }

    @Test
    void aLookInBetweenDoesNotEndTheRecording() {
        scene.sh("echo a > a");
        Map<String, String> original = scene.files();
        Recording recording = scene.workspaces().begin(JOB, sandbox.workspace());
        assertThatThrownBy(() -> scene.diff(0, 100)).hasMessageContaining("still running");
        assertThat(scene.undo().result()).isEqualTo(WorkspaceReport.Result.REFUSED);
        scene.sh("echo b > b");
        assertThat(summary(recording.soFar(Footprint.UNKNOWN))).containsExactly("A b +1 -0");
        assertThat(scene.diff(0, 1000).text()).endsWith("+b\n");
        assertThat(scene.undo().result()).isEqualTo(WorkspaceReport.Result.REFUSED);
        scene.sh("rm a");

        assertThat(summary(recording.finish(Footprint.UNKNOWN))).containsExactly("D a +0 -1", "A b +1 -0");
        assertThat(scene.diff(0, 1000).text()).contains("-a\n", "+b\n");
        assertThat(Scene.paths(scene.undo())).containsExactly("a", "b");
        assertThat(scene.files()).isEqualTo(original);
    }

    @Test
    void anInterruptDoesNotSpoilTheSecondSnapshot() {
        Recording recording = scene.workspaces().begin(JOB, sandbox.workspace());
        sandbox.write("a", "a\n");

        Thread.currentThread().interrupt();
        Changes changes = recording.finish(Footprint.UNKNOWN);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(summary(changes)).containsExactly("A a +1 -0");
    }

    @Test
    void theUsersGitSetUpNeitherRunsNorBendsTheDiff() {
        Path ran = sandbox.root().resolve("ran");
        scene.sh("printf 'a\\r\\n' > a; commit; echo stale > .git/index.lock");
        scene.armGitConfig("--global", ran);
        scene.armGitConfig("--local", ran);
        scene.sh("""
                echo '*.mine' > ~/excludes; git config --global core.excludesFile ~/excludes
                git config --global core.autocrlf true; git config --global diff.noprefix true
                mkdir -p ~/.config/git; echo '* -diff' > ~/.config/git/attributes
                """);
        Environment inherited = sandbox.environment()
                .with("GIT_DIR", "/nowhere")
                .with("GIT_INDEX_FILE", ran.toString())
                .with("GIT_TRACE", ran.toString())
                .with("GIT_OBJECT_DIRECTORY", "/nowhere");

        Recording recording = scene.workspaces(inherited).begin(JOB, sandbox.workspace());
        scene.sh("printf 'b\\r\\n' > a; echo x > x.mine");
        Changes changes = recording.finish(Footprint.UNKNOWN);

        assertThat(summary(changes)).containsExactly("M a +1 -1");
        assertThat(changes.patch()).endsWith("--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\r\n+b\r\n");
        assertThat(ran).doesNotExist();
    }

    @Test
    void aRepositoryThatGitRefusesIsTreatedAsADirectory() {
        scene.sh("echo a > a; echo .env > .gitignore; commit; git config core.repositoryFormatVersion 99");

        assertThat(summary(scene.roundTrip("echo b > a; echo x > .env; rm .env")))
                .containsExactly("M a +1 -1");
    }

    @Test
    void saysWhyThereIsNoSnapshot() throws IOException {
        scene.sh("seq 100 > a; touch b c d e");
        Environment noGit = sandbox.environment().with("PATH", sandbox.bin().toString());
        assertNoSnapshot(scene.workspaces(noGit), "git is not on the PATH");
        scene.limit(new SnapshotLimits(1000, 1000, 3, 1000));
        assertNoSnapshot(scene.workspaces(), "more than 3 files");
        scene.limit(new SnapshotLimits(1000, 1000, 100, 100));
        assertNoSnapshot(scene.workspaces(), "MB that git doesn't ignore");
        assertThat(sandbox.state().resolve("snapshots")).isEmptyDirectory();

        PrivateFiles.deleteTree(sandbox.state());
        Files.writeString(sandbox.state(), "a home that can't be written, even by root");
        assertNoSnapshot(scene.workspaces(), ".agent-bridge");
        assertThat(scene.workspaces().lock(sandbox.workspace(), "me", new Cancellation(), holder -> {}))
                .isPresent();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDiskOnlyPutsTheUndoOff() throws IOException {
        Recording recording = scene.workspaces().begin(JOB, sandbox.workspace());
        Path draft = SnapshotStore.of(sandbox.workspace(), sandbox.state())
                .directory()
                .resolve("objects/draft");
        Files.createSymbolicLink(draft, Path.of("/dev/full"));
        sandbox.write("a", "a\n");

        Changes changes = recording.finish(Footprint.UNKNOWN);

        assertThat(changes.recorded()).isFalse();
        assertThat(changes.notes()).singleElement().asString().contains("No space left", "--all");
        assertThat(scene.undo().result()).isEqualTo(WorkspaceReport.Result.REFUSED);
        Files.deleteIfExists(draft);
        assertThat(Scene.paths(scene.ask(UndoRequest.of(JOB).withAll(true)))).containsExactly("a");
        assertThat(summary(scene.roundTrip("echo b > a"))).containsExactly("A a +1 -0");
    }

    private void assertNoSnapshot(Workspaces workspaces, String why) {
        assertThatThrownBy(() -> workspaces.begin(JOB, sandbox.workspace()))
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll(why, "--no-undo");
        Changes changes = workspaces.beginIfPossible(JOB, sandbox.workspace()).finish(Footprint.UNKNOWN);

        assertThat(changes.recorded()).isFalse();
        assertThat(changes.notes()).singleElement().asString().contains("no undo", why);
        assertThat(workspaces
                        .undo(JOB, UndoRequest.of(null), new Cancellation())
                        .result())
                .isEqualTo(WorkspaceReport.Result.REFUSED);
        assertThatThrownBy(() -> scene.diff(0, 100)).isInstanceOf(Refusal.class);
    }
}
