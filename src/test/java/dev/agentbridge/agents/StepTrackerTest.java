package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.process.Exit;
import dev.agentbridge.process.SeenProcess;
import dev.agentbridge.testing.Waits;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StepTrackerTest {
    private static final Exit CLEAN = new Exit(Exit.Cause.EXITED, 0, "");
    private static final ToolCall COMMAND =
            new ToolCall("c", ToolCall.Kind.EXECUTE, "Shell grep '&mut' 2>&1 && true", null, null);

    private final Instant began = Instant.now();
    private final StepTracker steps = new StepTracker();

    @Test
    void onlyStepsThatWriteNameAPathAndADeniedCommandNeverRan() {
        assertThat(steps.footprint(CLEAN).known()).isFalse();
        run(new ToolCall("r", ToolCall.Kind.READ, "Read", "read", null), ToolCall.Result.OK);
        run(new ToolCall("e", ToolCall.Kind.EDIT, "Edit", "edited", null), ToolCall.Result.OK);
        run(COMMAND, ToolCall.Result.DENIED);

        assertThat(steps.footprint(CLEAN)).isEqualTo(new Footprint(true, Set.of("edited"), List.of()));
    }

    @Test
    void aCommandsPeriodEndsWithItUnlessSomethingWasLeftRunning() {
        run(COMMAND, ToolCall.Result.FAILED);
        Footprint.Period afterwards = later();

        assertThat(steps.footprint(CLEAN).periods()).hasSize(1).noneMatch(afterwards::overlaps);
        assertThat(steps.footprint(new Exit(
                                Exit.Cause.EXITED, 0, "", List.of(new SeenProcess(2, 1, false, "server", null))))
                        .periods())
                .anyMatch(afterwards::overlaps);
        assertThat(steps.footprint(new Exit(Exit.Cause.TIMED_OUT, null, "")).periods())
                .anyMatch(afterwards::overlaps);
    }

    @Test
    void aBackgroundTaskAndAnUnknownToolCountWhileTheyRun() {
        line(new AgentEvent.BackgroundTask("t", "Task", AgentEvent.Progress.IN_PROGRESS));
        Footprint.Period meanwhile = later();
        line(new AgentEvent.BackgroundTask("t", "Task", AgentEvent.Progress.COMPLETED));
        line(new AgentEvent.ToolStarted(new ToolCall("m", ToolCall.Kind.OTHER, "MCP", "a", null)));

        assertThat(steps.footprint(CLEAN).periods()).hasSize(2).first().matches(meanwhile::overlaps);
    }

    @Test
    void aLineThatWaitedBehindOthersDatesFromTheFirstOfThem() {
        steps.busy();
        Waits.until("the first line has taken long", () -> Instant.now().isAfter(began.plusMillis(600)));
        steps.idle();
        run(COMMAND, ToolCall.Result.OK);

        assertThat(steps.footprint(CLEAN).periods().get(0).from()).isBefore(began.plusMillis(200));
    }

    private static Footprint.Period later() {
        Instant moment = Instant.now().plusMillis(2);
        Waits.until("time has passed", () -> Instant.now().isAfter(moment));
        return new Footprint.Period(moment, moment);
    }

    private void run(ToolCall call, ToolCall.Result result) {
        line(new AgentEvent.ToolStarted(call));
        line(new AgentEvent.ToolFinished(call, result, ""));
    }

    private void line(AgentEvent event) {
        steps.busy();
        steps.accept(event);
        steps.idle();
    }
}
