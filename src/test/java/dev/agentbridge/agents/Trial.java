package dev.agentbridge.agents;

import dev.agentbridge.Wiring;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentOptionsBuilder;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.BriefBuilder;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Runs one agent in a sandbox, with no core or door, and records its events. */
public final class Trial implements Observer {
    private final Sandbox sandbox;
    private final Vendor vendor;
    private final List<AgentEvent> events = Collections.synchronizedList(new ArrayList<>());
    private final Cancellation cancellation = new Cancellation();
    private Optional<Approver> approver = Optional.empty();
    private Predicate<AgentEvent> cancelsAt = event -> false;

    public Trial(Sandbox sandbox, Vendor vendor) {
        this.sandbox = sandbox;
        this.vendor = vendor;
    }

    public Trial approver(Approver approver) {
        this.approver = Optional.of(approver);
        return this;
    }

    public Trial cancelsAt(Predicate<AgentEvent> cancelsAt) {
        this.cancelsAt = cancelsAt;
        return this;
    }

    public Agent agent() {
        return agents(sandbox.processes()).named(vendor.descriptor().name());
    }

    public Ending run() {
        return run(UnaryOperator.identity());
    }

    public Ending run(AgentOptionsBuilder options) {
        return run(brief -> brief.options(options.build()));
    }

    public Ending run(UnaryOperator<BriefBuilder> change) {
        events.clear();
        Environment environment = sandbox.environment();
        try (ProcessRunner processes = new ProcessRunner(environment)) {
            Agents agents = agents(processes);
            Agent agent = agents.named(vendor.descriptor().name());
            BriefBuilder brief = Brief.builder(agent.name(), "Do the task.", sandbox.workspace())
                    .timeout(Waits.PATIENCE);
            Brief changed = change.apply(brief).build();
            agents.check(changed);
            return new AgentRunner(processes, environment).run(agent, changed, changed.origin(), this, cancellation);
        } catch (Refusal refusal) {
            return Ending.refused(refusal);
        }
    }

    /** The latest run's events of one type. */
    public <T extends AgentEvent> List<T> events(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The text events, put together into messages. */
    public List<String> messages() {
        List<StringBuilder> messages = new ArrayList<>();
        for (AgentEvent.Text text : events(AgentEvent.Text.class)) {
            if (text.startsMessage()) {
                messages.add(new StringBuilder());
            }
            messages.get(messages.size() - 1).append(text.text());
        }
        return messages.stream().map(StringBuilder::toString).toList();
    }

    public String thoughts() {
        return events(AgentEvent.Thought.class).stream()
                .map(AgentEvent.Thought::text)
                .collect(Collectors.joining());
    }

    @Override
    public void on(AgentEvent event) {
        events.add(event);
        if (cancelsAt.test(event)) {
            cancellation.cancel();
        }
    }

    @Override
    public Optional<Approver> approver() {
        return approver;
    }

    private Agents agents(ProcessRunner processes) {
        return new Agents(new Vendors(Wiring.VENDORS), sandbox.environment(), processes);
    }
}
