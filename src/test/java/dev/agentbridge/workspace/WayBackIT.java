package dev.agentbridge.workspace;

import static dev.agentbridge.workspace.ScriptedWriter.step;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Whatever an agent does in the user's own files can be undone, or is refused or named as a loss. */
class WayBackIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void aLargeFileComesBackAndOneInAnIgnoredFolderIsANamedLoss() {
        scene.sh(
                "yes | head -c 11000000 | tee ../original > big; echo data > .gitignore; mkdir data; echo rows > data/x");
        ScriptedWriter writer = ScriptedWriter.here(sandbox);

        McpClient.Result undo = writer.control("undo", writer.write("rm big data/x"));

        scene.sh("cmp big ../original");
        assertThat(undo.isError()).isTrue();
        assertThat(undo.text()).contains("can't restore data/x");
    }

    @Test
    void withoutGitAWriteIsRefusedBeforeItsAgentStarts() {
        sandbox.write(sandbox.bin().resolve("git"), "#!/bin/sh\nexit 127\n")
                .toFile()
                .setExecutable(true);
        ScriptedWriter writer = ScriptedWriter.here(sandbox);

        assertThat(writer.write("echo 1 > a").text()).contains("status: refused", "git", "--no-undo");
        assertThat(writer.agent().calls()).isEmpty();
    }

    @Test
    void whatAReadOnlyCursorWritesIsReportedAndCanBeUndone() {
        scene.sh("commit; echo mine > a");
        sandbox.cursor(StandIn.print(CursorStream.init())
                + step("shell", "command", "make", "echo agent > a")
                + CursorStream.finishes("Done."));

        assertThat(sandbox.runHere("ask", "cursor", "Look").stderr()).contains("modified a", "was read-only");
        assertThat(sandbox.runHere("undo").exitCode()).isZero();
        assertThat(sandbox.workspace().resolve("a")).hasContent("mine");
    }

    @Test
    void aFileThatAppearedDuringACommandIsListedApart() {
        ScriptedWriter writer = ScriptedWriter.here(sandbox);
        McpClient.Result job = writer.write(
                step("edit", "path", "z", "echo agent > z") + step("shell", "command", "make", "echo mine > notes"));

        assertThat(writer.control("undo", job).answer())
                .containsPattern("removed z\n +removed notes \\(.*may be yours");
    }

    @Test
    void whatABackgroundCommandWritesIsUndone() {
        Path started = sandbox.root().resolve("started");
        Path gate = sandbox.root().resolve("gate");
        JsonNode command = Jsons.object("command", "make");
        JsonNode inBackground = Jsons.object("success", Jsons.object("shellId", 1), "isBackground", true);
        ScriptedWriter writer = ScriptedWriter.here(sandbox);
        int call = writer.send(StandIn.print(
                        CursorStream.toolStarted("call", "shellToolCall", command),
                        CursorStream.toolCompleted("call", "shellToolCall", command, inBackground))
                + "touch " + StandIn.quote(started) + "\n" + StandIn.waitFor(gate) + "echo 1 > built\n"
                + StandIn.print(CursorStream.event(
                        "system", "subtype", "task_notification", "task_id", "1", "status", "success")));
        Waits.untilExists(started);
        // Shortly after a step, a change still counts as that step's.
        Instant later = Instant.now().plusMillis(600);
        Waits.until("the step is long over", () -> Instant.now().isAfter(later));
        sandbox.write(gate, "");

        assertThat(writer.control("undo", writer.client().result(call)).answer())
                .contains("removed built");
    }
}
