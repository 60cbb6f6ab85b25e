package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An isolated job's result holds what its agent made and nothing else, and its receipt says what happened. */
class TrueResultIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void theAgentsChangeOfBranchDoesNotLandAsDeletions() {
        scene.sh("echo a > a; commit; git branch base; git checkout -qb feature; echo f > feature.c; commit");

        McpClient.Result job =
                ScriptedWriter.here(sandbox).write("git checkout -qb fix base; echo 1 > new", "isolate", true);

        assertThat(job.text()).contains("status: conflict", "changed branch");
        assertThat(scene.sh("ls")).isEqualTo("a\nfeature.c\n");
    }

    @Test
    void aCommitOnASideBranchOutlivesTheRetryOfAConflict() {
        scene.sh(
                "echo a > a; commit; git config --global user.name User; git config --global user.email user@example.invalid");
        sandbox.cursor(StandIn.print(CursorStream.init()) + """
                if [ $N = 1 ]; then
                  git checkout -qb aside; echo side-work > s; git add s; git commit -qm Aside; git checkout -q -
                  echo mine > "$HOME/../workspace/a"
                fi
                echo agent > a
                """ + CursorStream.finishes("Done."));

        String receipt = sandbox.runHere("ask", "cursor", "--write", "--isolate", "--retries", "1", "Edit")
                .stderr();

        Matcher patch = Pattern.compile("/\\S+\\.patch").matcher(receipt);
        assertThat(patch.find()).as(receipt).isTrue();
        assertThat(Path.of(patch.group())).content().contains("+side-work");
        assertThat(sandbox.workspace().resolve("a")).hasContent("agent");
    }

    @Test
    void aSyntaxErrorDoesNotPassByAnEnvironmentOutsideTheWorkspace() {
        scene.sh("""
                mkdir src; echo 'a = 1' > src/sums.py; commit; python3 -m venv --without-pip ../env
                echo "$PWD/src" > "$(echo ../env/lib/*/site-packages)/sums.pth"
                """);
        String check = sandbox.root().resolve("env/bin/python") + " -B -c 'import sums'";

        McpClient.Result job =
                ScriptedWriter.here(sandbox).write("echo 'def (' > src/sums.py", "isolate", true, "verify", check);

        assertThat(job.text()).containsAnyOf("SyntaxError", "could test the original");
        assertThat(sandbox.workspace().resolve("src/sums.py")).hasContent("a = 1");
    }

    @Test
    void aSearchForTheWorkspacesPathFindsItInTheCopy() {
        scene.sh("echo \"cat $PWD/data\" > run.sh; commit");

        McpClient.Result job = ScriptedWriter.here(sandbox)
                .write("echo 1 > new", "isolate", true, "verify", "! grep -q " + sandbox.workspace() + " run.sh");

        assertThat(job.status()).isEqualTo("verify_failed");
    }

    @Test
    void aHeldResultThatAnotherWindowWaitedForDoesNotReadAsLanded() {
        Path gate = sandbox.root().resolve("gate");
        ScriptedWriter writer = ScriptedWriter.here(sandbox);
        writer.send("echo 1 > new\n" + StandIn.waitFor(gate), "hold", true);
        writer.agent().call(1);
        McpClient otherWindow = McpClient.startHere(sandbox);
        int waiting = otherWindow.send("job_result", "job_id", "last");
        // The server has taken the first call by the time that it answers the second.
        otherWindow.call("bridge_status");
        sandbox.write(gate, "");

        McpClient.Result read = otherWindow.result(waiting);

        assertThat(read.meta().path("landed")).hasToString("false");
        assertThat(read.receipt()).contains("action apply").doesNotContain("action undo");
    }

    @Test
    void theAnswerIsNotEditedAndOutlivesARetryThatDiesAtItsStart() {
        sandbox.cursor("[ $N = 1 ] || exit 1\necho 1 > new\n" + CursorStream.answers("Done. The changes are kept."));

        Sandbox.Finished ask = sandbox.runHere(
                "ask",
                "cursor",
                "--write",
                "--isolate",
                "--verify",
                "echo broken-$((1 + 1)); false",
                "--retries",
                "1",
                "Edit");

        assertThat(ask.stdout() + ask.stderr())
                .contains("Done. The changes are kept.", CursorStream.SESSION, "broken-2");
    }

    @Test
    void theAnswerOfAJobWhoseCheckFailedIsWhole() {
        sandbox.cursor("echo 1 > new\n" + CursorStream.answers("Done. The changes are kept."));

        Sandbox.Finished ask = sandbox.runHere("ask", "cursor", "--write", "--isolate", "--verify", "false", "Edit");

        assertThat(ask.stdout() + ask.stderr()).contains("Done. The changes are kept.");
    }

    @Test
    void statusCountsTheUntrackedFilesThatACopyCommits() {
        scene.sh("commit; head -c 3000000 /dev/urandom > untracked");
        ScriptedWriter.here(sandbox).write("echo 1 > new", "isolate", true);

        JsonNode status = Jsons.parse(sandbox.runHere("status", "--json").stdout());

        // The file is in the copy's folder, in its git repository and in its snapshot.
        assertThat(status.findValue("bytes").asLong()).isBetween(9_000_000L, 10_000_000L);
    }

    @Test
    void theCopysPathDoesNotLandInALargeOrALatin1File() {
        ScriptedWriter.here(sandbox)
                .write("(seq 300000; pwd) > large; printf 'caf\\351\\n%s\\n' \"$PWD\" > latin", "isolate", true);

        assertThat(scene.sh("tail -qn 1 large latin").lines())
                .containsExactly(
                        sandbox.workspace().toString(), sandbox.workspace().toString());
    }

    @Test
    void aLinkOutOfTheWorkspaceCanBeDeleted() {
        scene.sh("mkdir ../shared; ln -s ../shared shared; commit");

        assertThat(ScriptedWriter.here(sandbox)
                        .write("git rm -q shared", "isolate", true)
                        .status())
                .isEqualTo("ok");
        assertThat(scene.sh("ls")).isEmpty();
    }

    @Test
    void aConversationIsRememberedInACopyAndAfterIt() {
        // Like Cursor, the stand-in finds a conversation by its folder.
        StandIn agent = sandbox.cursor("""
                chat="$HOME/chat-$(pwd | cksum | cut -d ' ' -f 1)"
                case " $* " in *' --resume '*) cat "$CALL/stdin" >> "$chat" ;; *) cat "$CALL/stdin" > "$chat" ;; esac
                cp "$chat" "$CALL/known"
                """
                + StandIn.print(CursorStream.init(), CursorStream.result("Done."))
                        .replace(CursorStream.SESSION, "s'$N'"));
        McpClient client = McpClient.startHere(sandbox);

        McpClient.Result plan = client.call("ask_cursor", "task", "task one");
        McpClient.Result write = client.call(
                "ask_cursor", "task", "task two", "mode", "write", "isolate", true, "session_id", sessionOf(plan));
        client.call("ask_cursor", "task", "task three", "session_id", sessionOf(write));

        assertThat(agent.call(3).read("known")).containsSubsequence("task one", "task two", "task three");
    }

    private static String sessionOf(McpClient.Result job) {
        return job.meta().path("sessionId").asText();
    }
}
