package dev.agentbridge.mcp.tool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CallPatienceTest {
    @Test
    void aCallerCantAskToWaitLongerThanItsClientDoes() {
        Duration longest = Duration.ofSeconds(280);
        List<Duration> waits = new ArrayList<>();
        Tool tool = new Tool() {
            @Override
            public Definition definition() {
                return new Definition("wait", "Waits.", true, List.of());
            }

            @Override
            public Pending start(Arguments arguments, Call call) {
                Stream.of(Duration.ZERO, Duration.ofHours(1), Call.UNLIMITED)
                        .forEach(asked -> waits.add(call.withPatience(asked).patience()));
                return progress -> Reply.of(Status.OK, "");
            }
        };
        Toolbox toolbox = new Toolbox(
                List.of(tool),
                client -> Duration.ZERO,
                client -> Optional.of(new ClientLimits(longest, false, meta -> false)),
                (name, asked, reason) -> "job");

        toolbox.start(tool, Map.of(), "client", Map.of(), new CallContext(new Cancellation(), null));

        assertThat(waits).containsExactly(Duration.ZERO, longest, Tool.Call.UNLIMITED);
    }
}
