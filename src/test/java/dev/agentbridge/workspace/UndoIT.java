package dev.agentbridge.workspace;

import static dev.agentbridge.workspace.ScriptedWriter.step;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An undo never loses data, and stays available for as long as only our snapshots hold that data. */
class UndoIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);
    private ScriptedWriter writer;

    @BeforeEach
    void startServer() {
        writer = ScriptedWriter.here(sandbox);
    }

    @Test
    void whatTheUserSavesDuringAJobIsListedApartAndLeft() {
        scene.sh("mkdir docs; echo 0 | tee a.txt > docs/index.md; commit");
        Path gate = sandbox.root().resolve("gate");
        int call = writer.send(step("read", "path", "docs/index.md", "true")
                + step("edit", "path", "a.txt", "echo agent > a.txt")
                + StandIn.waitFor(gate));
        writer.client().progress("a.txt");
        scene.sh("echo mine | tee NOTES.md > docs/index.md; touch ../gate");
        McpClient.Result job = writer.client().result(call);
        Map<String, String> edited = scene.files();

        assertThat(job.receipt())
                .containsSubsequence(
                        "1 file changed", "modified a.txt", "someone else", "added NOTES.md", "modified docs/index.md")
                .doesNotContain("+mine");
        assertThat(writer.diff(job).answer()).contains("+agent").doesNotContain("mine");
        writer.client().call("ask_cursor", "task", "Look", "continue_from", "last");
        assertThat(scene.sh("cat ../calls/cursor-agent/2/stdin"))
                .contains("+agent")
                .doesNotContain("+mine");

        assertThat(writer.control("undo", job).text())
                .contains("restored a.txt", "left NOTES.md (someone else", "action redo");
        assertThat(scene.sh("cat a.txt NOTES.md docs/index.md")).isEqualTo("0\nmine\nmine\n");
        assertThat(writer.control("undo", job, "paths", List.of("NOTES.md")).answer())
                .contains("removed NOTES.md");
        assertThat(printed("undo", job.jobId(), "--all"))
                .contains("restored docs/index.md", "agent-bridge redo " + job.jobId());
        assertThat(printed("redo")).contains("3 files");
        assertThat(scene.files()).isEqualTo(edited);
    }

    @Test
    void whatACommandChangesIsTheAgentsEvenUnderTheUsersEditOrAfterItsStep() {
        scene.sh("""
                printf '#!/bin/sh\\necho "$*" >> ~/calls; exec %s "$@"\\n' $(command -v git) > ../bin/git; chmod +x ../bin/git
                echo 0 | tee both > gone
                """);
        // A look asks git for the ignored paths only if it meets a new file.
        int call = writer.send(step("shell", "command", "make", "echo agent | tee made > both; rm gone")
                + step("shell", "command", "true", "true")
                + StandIn.waitFor(sandbox.root().resolve("gate")));
        Waits.until(
                "the second look begins",
                () -> Files.readString(sandbox.home().resolve("calls")).split("ls-files", -1).length > 3);
        Scene.letClockTick();
        scene.sh("echo mine | tee -a both > notes; touch ../gate");
        assertThat(writer.client().result(call).receipt())
                .containsSubsequence(
                        "3 files changed",
                        "modified both",
                        "deleted gone",
                        "added made",
                        "someone else",
                        "added notes");

        McpClient.Result detached =
                writer.write(step("shell", "command", "watch &", "true") + "sleep 0.4; echo late > late");
        assertThat(detached.receipt()).contains("1 file changed", "added late");
    }

    @Test
    void anAddedFileStaysWhenTheJobRemovedWhatCannotBeRestored() {
        scene.sh("echo /data > .gitignore; commit; mkdir data; echo row > data/rows; echo 0 > a");
        McpClient.Result job = writer.write("tar cf data.tar data; rm -r data; mv a b");

        assertThat(job.receipt()).contains("were ignored or too large: data.");
        assertThat(writer.control("undo", job).text())
                .contains("can't restore data", "left data.tar (it may hold what was in data", "removed b");
        assertThat(sandbox.workspace().resolve("data.tar")).exists();
        assertThat(printed("jobs")).contains("partly undone");
        assertThat(printed("undo", "data.tar")).contains("removed data.tar");
    }

    @Test
    void undoNamesWhatItRemovesAndRedoBringsItBack() {
        scene.sh("echo only copy > ../plan.md; commit");
        McpClient.Result job = writer.write("cat ../plan.md > plan.md; rm ../plan.md");
        int rows = sandbox.logRows().size();

        assertThat(writer.control("undo", job, "dry_run", true).text())
                .contains("would remove plan.md")
                .doesNotContain("next:");
        assertThat(sandbox.logRows()).hasSize(rows);
        assertThat(writer.control("undo", job).answer()).contains("removed plan.md");
        assertThat(sandbox.workspace().resolve("plan.md")).doesNotExist();
        assertThat(printed("jobs")).contains(" undone ");
        assertThat(sandbox.runHere("jobs", "last").stderr())
                .contains("since then: undone", "agent-bridge redo")
                .doesNotContain("agent-bridge undo");
        assertThat(writes()).isEqualTo("{\"kept\":0,\"undone\":1,\"not_landed\":0,\"failed_check\":0,\"total\":1}");

        assertThat(writer.control("redo", job).isError()).isFalse();
        assertThat(sandbox.workspace().resolve("plan.md")).hasContent("only copy");
        assertThat(printed("jobs")).doesNotContain("undone");
        assertThat(writes()).isEqualTo("{\"kept\":1,\"undone\":0,\"not_landed\":0,\"failed_check\":0,\"total\":1}");
    }

    @Test
    void whatGitNeverHadComesBackAfterAReset() {
        scene.sh("echo 1 > a; commit; echo 2 > a; commit; echo unsaved >> a; printf '\\0' > image.png");
        Map<String, String> original = scene.files();
        McpClient.Result job = writer.write("git reset -q --hard HEAD~1; git clean -qfd");
        String head = sandbox.git("rev-parse", "HEAD");

        assertThat(job.receipt()).contains("HEAD moved from main", "action undo");
        assertThat(writer.control("undo", job).answer())
                .contains("leaves HEAD and the index alone", "uncommitted changes: a.");
        assertThat(scene.files()).isEqualTo(original);
        assertThat(sandbox.git("rev-parse", "HEAD")).isEqualTo(head);
    }

    @Test
    void thePipedPatchAppliesInReverseWithABinaryFile() {
        scene.sh("printf '\\0old' > logo; printf 'a\\r\\n' > text; commit");
        Map<String, String> original = scene.files();
        McpClient.Result job = writer.write("printf '\\0new' > logo; printf 'b\\r\\n' > text");

        sandbox.write("../patch", printed("jobs", job.jobId().substring(0, 11), "--diff"));
        sandbox.git("apply", "-R", "../patch");

        assertThat(scene.files()).isEqualTo(original);
        assertThat(writer.diff(job).answer()).contains("Binary files").doesNotContain("literal");
    }

    @Test
    void undoNeedsNoPatchAndAskingForOneKeepsToTheWait() {
        scene.sh("""
                cat > ../bin/git <<SCRIPT
                #!/bin/sh
                case "\\$*" in *' diff-tree '*)
                  [ -e $HOME/broken ] && exit 3
                  while [ ! -e $HOME/gate ] && [ -d $HOME ]; do sleep 0.05; done ;;
                esac
                exec $(command -v git) "\\$@"
                SCRIPT
                chmod +x ../bin/git; echo 0 > a; touch ~/broken
                """);
        McpClient.Result job = writer.write("echo agent > a");
        scene.sh("rm ~/broken");
        sandbox.set("AGENT_BRIDGE_WAIT_SECONDS", "1");
        ScriptedWriter impatient = ScriptedWriter.here(sandbox);

        assertThat(job.receipt()).contains("1 file changed during the job\n  modified a\n", "patch could not be made");
        assertThat(impatient.diff(job).status()).isEqualTo("running");
        assertThat(writer.control("undo", job).answer()).contains("restored a");
        scene.sh("touch ~/gate");
        assertThat(writer.diff(job).answer()).contains("-0\n+agent");
    }

    @Test
    void whatTheCheckWritesIsPartOfTheJob() {
        McpClient.Result job =
                writer.write(step("edit", "path", "new", "echo agent > new"), "verify", "echo tidy | tee new > other");

        assertThat(job.receipt()).contains("2 files changed", "+tidy").doesNotContain("+agent");
        assertThat(writer.control("undo", job).answer()).contains("removed new", "removed other");
    }

    @Test
    void aFileComesBackWhereTheJobLeftAnIgnoredFolder() {
        scene.sh("echo __pycache__ > .gitignore; echo script > tool; commit");
        Map<String, String> original = scene.files();
        McpClient.Result job = writer.write("rm tool; mkdir -p tool/__pycache__; echo cached > tool/__pycache__/a");
        Map<String, String> edited = scene.files();

        assertThat(writer.control("undo", job).answer()).contains("restored tool", "removed tool/__pycache__/a");
        assertThat(scene.files()).isEqualTo(original);
        writer.control("redo", job);
        assertThat(scene.files()).isEqualTo(edited);
    }

    @Test
    void anUndoBesideAStashSpendsNothing() {
        scene.sh("echo 0 > a.txt; commit");
        writer.write("echo agent | tee a.txt > new.txt");

        scene.sh("git stash -q");
        assertThat(printed("undo")).contains("removed new.txt").doesNotContain("a.txt");
        scene.sh("git stash pop -q");
        assertThat(printed("undo")).contains("restored a.txt");
        assertThat(writes()).contains("\"undone\":1");

        printed("redo");
        assertThat(scene.sh("cat a.txt new.txt")).isEqualTo("agent\nagent\n");
    }

    @Test
    void aWorkspaceThatIsGoneIsRefused() {
        scene.sh("mkdir repo; cd repo; echo 0 > a; commit");
        McpClient.Result job = writer.write("rm a", "cwd", "repo");
        scene.sh("mv repo renamed");

        assertThat(writer.control("undo", job).answer()).contains("is gone", "Nothing was written");
        assertThat(sandbox.workspace().resolve("repo")).doesNotExist();
    }

    @Test
    void whatWasMovedAlongWithItsFolderIsMovedBack() {
        scene.sh(
                "mkdir -p services app/deps; printf '.env\\ndeps\\n' > app/.gitignore; echo key | tee app/deps/a > app/.env; commit");
        Map<String, String> original = scene.files();
        McpClient.Result job = writer.write("mv app services/");

        assertThat(job.receipt())
                .contains("moved app/deps to services/app/deps")
                .doesNotContain("key");
        assertThat(writer.control("undo", job).answer()).contains("moved back app/deps", "restored app/.env");
        assertThat(scene.files()).isEqualTo(original);
    }

    @Test
    void aConflictWithALaterJobNamesIt() {
        scene.sh("mkdir sub; echo 0 | tee sub/a > a; commit");
        McpClient.Result first = writer.write("echo 1 | tee sub/a > a");
        McpClient.Result second = writer.write("echo 2 > a");

        McpClient.Result refused = writer.control("undo", first);

        assertThat(refused.isError()).isTrue();
        assertThat(refused.answer())
                .contains("Undo job " + second.jobId() + " first", "conflict in a (job " + second.jobId());
        Sandbox.Finished narrowed = sandbox.run(
                sandbox.jar("undo", first.jobId(), "a")
                        .directory(sandbox.workspace().resolve("sub").toFile()),
                "");
        assertThat(narrowed.stdout()).as("%s", narrowed).contains("restored sub/a");
    }

    @Test
    void withoutAnIdItIsTheNewestWriteAndAWordThatIsNoJobIsAPath() {
        scene.sh("echo 0 | tee tool > a");
        writer.write("rm tool a");
        assertThat(printed("undo", "tool")).contains("restored tool");

        writer.write("true");

        assertThat(printed("undo")).contains("nothing to undo");
        assertThat(sandbox.workspace().resolve("a")).doesNotExist();
    }

    private String writes() {
        return Jsons.parse(printed("stats", "--json"))
                .at("/by_agent/cursor/writes")
                .toString();
    }

    private String printed(String... arguments) {
        Sandbox.Finished command = sandbox.runHere(arguments);
        assertThat(command.exitCode()).as("%s", command).isZero();
        return command.stdout();
    }
}
