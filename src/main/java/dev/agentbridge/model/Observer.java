package dev.agentbridge.model;

import java.util.Optional;
import java.util.function.Consumer;

/** A door's live view of one job. */
@FunctionalInterface
public interface Observer {
    Observer NONE = event -> {};

    /** Called in order, one event at a time, and never after the job has finished. */
    void on(AgentEvent event);

    /** Returns a way to ask a person about an agent's permission prompts, or empty if the door has none. */
    default Optional<Approver> approver() {
        return Optional.empty();
    }

    /** Returns an observer that passes each event first to the listener, and then to this observer. */
    default Observer after(Consumer<AgentEvent> listener) {
        return of(listener.andThen(this::on), approver());
    }

    static Observer of(Consumer<AgentEvent> events, Optional<Approver> approver) {
        return new Observer() {
            @Override
            public void on(AgentEvent event) {
                events.accept(event);
            }

            @Override
            public Optional<Approver> approver() {
                return approver;
            }
        };
    }

    @FunctionalInterface
    interface Approver {
        /** Blocks until the person answers. An interrupt means that the run has ended. */
        boolean allows(ToolCall call) throws InterruptedException;
    }
}
