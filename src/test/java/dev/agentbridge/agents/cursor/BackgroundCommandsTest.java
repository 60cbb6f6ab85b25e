package dev.agentbridge.agents.cursor;

import static dev.agentbridge.testing.CursorStream.event;
import static dev.agentbridge.testing.CursorStream.finishes;
import static dev.agentbridge.testing.CursorStream.init;
import static dev.agentbridge.testing.CursorStream.toolCompleted;
import static dev.agentbridge.testing.CursorStream.toolStarted;
import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.StandIn.print;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackgroundCommandsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"success\":{\"shellId\":1},\"isBackground\":true}",
                "{\"success\":{\"shellId\":1}}",
                "{\"success\":{},\"isBackground\":true}"
            })
    void whatACommandWritesAfterItsCallHasCompletedIsTheJobs(String result) throws InterruptedException {
        Path gate = sandbox.root().resolve("gate");
        JsonNode command = object("command", "make");
        sandbox.cursor(print(
                        init(),
                        toolStarted("1", "shellToolCall", command),
                        toolCompleted("1", "shellToolCall", command, Jsons.parse(result)),
                        toolStarted("2", "readToolCall", object("path", "log")))
                + StandIn.waitFor(gate)
                + print(event("system", "subtype", "task_notification", "task_id", "1", "status", "success"))
                + finishes("Built."));
        try (Bridge bridge = new Bridge(sandbox.environment(), new Vendors(Wiring.VENDORS), () -> 1)) {
            Job job = bridge.submit(Rig.request("Build").access(Access.FULL).build(), Observer.NONE);
            Waits.until("the call has completed", () -> job.activity().equals("Read log"));
            // Shortly after a step, a change still counts as that step's.
            Instant later = Instant.now().plusMillis(400);
            Waits.until("the step is long over", () -> Instant.now().isAfter(later));
            sandbox.write("built", "x");
            sandbox.write(gate, "");

            assertThat(job.await().changedPaths()).containsExactly("built");
        }
    }

    @Test
    void theNotificationEndsTheCommand() {
        sandbox.cursor(print(
                        init(),
                        toolCompleted(
                                "a",
                                "shellToolCall",
                                object("command", "make"),
                                object("success", object("shellId", 71))),
                        event("system", "subtype", "task_notification", "task_id", "71", "status", "success"))
                + finishes("Built."));
        Trial trial = new Trial(sandbox, Cursor.VENDOR);

        trial.run(brief -> brief.access(Access.FULL));

        assertThat(trial.events(AgentEvent.BackgroundTask.class))
                .extracting(task -> task.title() + " " + task.progress())
                .containsExactly("Shell make IN_PROGRESS", "Shell make COMPLETED");
    }

    @Test
    void aCommandThatIsNeverSeenToEndIsNamed() {
        JsonNode command = object("command", "npm start", "workingDirectory", "/web");
        sandbox.cursor(print(
                        init(), toolCompleted("a", "shellToolCall", command, object("success", object("shellId", 7))))
                + finishes("Running."));

        assertThat(new Trial(sandbox, Cursor.VENDOR)
                        .run(brief -> brief.access(Access.FULL))
                        .endedProcesses())
                .containsExactly(
                        new EndedProcess("npm start", new ShellCommand("/web", List.of(), List.of("npm", "start"))));
    }
}
