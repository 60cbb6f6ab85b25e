package dev.agentbridge.cli.setup.selftest;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.ToolCall;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One job of the live check, with every event that it reported. */
record Trial(Outcome outcome, List<AgentEvent> events) {
    boolean succeeded() {
        return outcome.status() == Status.OK;
    }

    boolean answerHas(String word) {
        return outcome.ending().answer().contains(word);
    }

    <T extends AgentEvent> Stream<T> events(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast);
    }

    Optional<AgentEvent.Started> start() {
        return events(AgentEvent.Started.class).findFirst();
    }

    /** Returns the calls of this kind that were seen both to start and to succeed. */
    Stream<ToolCall> calls(ToolCall.Kind kind) {
        return events(AgentEvent.ToolFinished.class)
                .filter(end -> end.result() == ToolCall.Result.OK && end.call().kind() == kind)
                .map(AgentEvent.ToolFinished::call)
                .filter(call -> events(AgentEvent.ToolStarted.class)
                        .anyMatch(start -> start.call().id().equals(call.id())));
    }

    /** Reports a job that didn't succeed. Its error is left out, because that quotes the CLI and names paths. */
    Finding failure(String subject) {
        if (outcome.status() == Status.REFUSED) {
            return Finding.skipped(subject, "not tried, because agent-bridge refused the job", null);
        }
        Integer exitCode = outcome.ending().exitCode();
        return Finding.failed(
                subject,
                "the job ended as " + outcome.status().wireName()
                        + (exitCode == null ? "" : ", with exit code " + exitCode),
                null);
    }
}
