package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What only shows from inside, or needs no server of its own. */
class BridgeTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Wiring wiring = new Wiring(Wiring.VENDORS);

    @AfterEach
    void endJobs() {
        wiring.close();
    }

    @Test
    void editsThatAPersonWasToApproveGoToNoAgentThatCannotAsk() throws Exception {
        new LimitStore(sandbox.state(), Account.usual("claude"))
                .save(new ActiveLimit(new Target("claude", null), Instant.now().plusSeconds(600), null, false));
        StandIn cursor = sandbox.cursor(CursorStream.answers("done"));
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"cursor\"]}");
        JobRequest edit =
                JobRequest.builder("acp", "claude", "a").access(Access.EDIT).build();
        Observer person = new Observer() {
            @Override
            public void on(AgentEvent event) {}

            @Override
            public Optional<Approver> approver() {
                return Optional.of(call -> false);
            }
        };

        Outcome outcome = bridge().submit(edit, person).await();

        assertThat(cursor.calls()).isEmpty();
        assertThat(Receipt.of(outcome)).contains("usage_limit", "cursor was passed over", "can't ask");
        assertThat(bridge().submit(edit, Observer.NONE).await().status()).isEqualTo(Status.OK);
    }

    @Test
    void theRulesOfARepositoryBelowBindTheCall() {
        sandbox.write("closed/.agent-bridge.json", "{\"allowed_agents\": [\"cursor\"], \"read_only\": true}");
        sandbox.write("closed/src/a.txt", "a");
        JobRequestBuilder request = JobRequest.builder("ask", "claude", "a").files(List.of("closed/src/a.txt"));

        assertThat(bridge().admit(request.build()).refusal().orElseThrow()).hasMessageContaining("allowed_agents");
        assertThat(bridge().admit(request.agent("cursor").build()).refusal()).isEmpty();
        assertThat(bridge().admit(request.access(Access.FULL).build()).refusal().orElseThrow())
                .hasMessageContaining("read_only");
    }

    @Test
    void aFileInAnotherEncodingGoesByItsPathWithANote() throws Exception {
        StandIn cursor = sandbox.cursor(CursorStream.answers("done"));
        Files.write(sandbox.workspace().resolve("old.txt"), new byte[] {'c', 'a', 'f', (byte) 0xE9});
        sandbox.write("new.txt", "café");

        Outcome outcome = bridge().submit(
                        JobRequest.builder("ask", "cursor", "a")
                                .files(List.of("old.txt", "new.txt"))
                                .build(),
                        Observer.NONE)
                .await();

        assertThat(outcome.ending().notes()).singleElement().asString().contains("old.txt", "its path");
        assertThat(cursor.call(1).stdin()).contains("read it yourself: old.txt").containsOnlyOnce("caf");
    }

    @Test
    void aLogThatCannotEvenBeNamedCostsAWarning() {
        Bridge bridge = wiring.bridge(sandbox.environment().with("AGENT_BRIDGE_LOG", "a\uD800b"));

        Outcome outcome = bridge.refuse("ask", "cursor", null, 1, "the reason");

        assertThat(outcome.ending().error()).isEqualTo("the reason");
        assertThat(Receipt.of(outcome)).contains("Could not write the log");
    }

    @Test
    void reviewersAreInterruptedWithTheirServer() {
        StandIn cursor = sandbox.cursor(StandIn.waitFor(sandbox.root().resolve("never")));
        List<Target> reviewers = IntStream.range(0, 8)
                .mapToObj(i -> new Target("cursor", "m" + i))
                .toList();
        Bridge bridge = bridge();
        bridge.secondOpinion(
                new Review("second_opinion", "q", reviewers, null, null, null, Vocabulary.TOOLS), Observer.NONE);
        Waits.until(
                "all are asked", () -> bridge.state().running() + bridge.state().queued() == 8);
        cursor.call(1);

        bridge.close();

        assertThat(sandbox.logRows())
                .extracting(row -> row.get("status").asText())
                .containsOnly("interrupted");
    }

    @Test
    void aFaultOfOursAfterTheAgentWroteStillLeavesAnUndo() throws InterruptedException {
        sandbox.cursor("echo new > a.txt\n" + CursorStream.hitsLimit());
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"cursor:small\"]}");
        Bridge bridge = bridge();
        Observer faulty = event -> {
            if (event instanceof AgentEvent.Notice notice && notice.kind() == AgentEvent.Notice.Kind.HAND_OVER) {
                throw new AssertionError("a fault");
            }
        };

        Outcome outcome = bridge.submit(
                        JobRequest.builder("ask", "cursor", "a")
                                .access(Access.FULL)
                                .build(),
                        faulty)
                .await();

        assertThat(Receipt.of(outcome)).contains("status: failed", "added a.txt");
        assertThat(bridge.undo(UndoRequest.of(outcome.jobId()), new Cancellation())
                        .items())
                .extracting(WorkspaceReport.Item::path)
                .containsExactly("a.txt");
    }

    private Bridge bridge() {
        return wiring.bridge(sandbox.environment());
    }
}
