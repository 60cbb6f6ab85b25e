package dev.agentbridge.core.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.ToolCall;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class StepsSoFarTest {
    @Test
    void aBackgroundTaskOutlastsTheCallWhoseIdItShares() {
        StepsSoFar steps = new StepsSoFar();
        ToolCall call = new ToolCall("1", ToolCall.Kind.EXECUTE, "npm start", null, null);

        steps.hear(new AgentEvent.ToolStarted(call));
        steps.hear(new AgentEvent.BackgroundTask("1", "npm start", AgentEvent.Progress.IN_PROGRESS));
        steps.hear(new AgentEvent.ToolFinished(call, ToolCall.Result.OK, ""));

        Footprint.Period later = new Footprint.Period(
                Instant.now().plusSeconds(60), Instant.now().plusSeconds(61));
        assertThat(steps.footprint().periods()).anyMatch(later::overlaps);
    }
}
