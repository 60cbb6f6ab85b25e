package dev.agentbridge.acp;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.Job;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.store.ChatRecord.Conversation;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a turn's job in the vendor's conversation or, when that can't be resumed, in one that is told the history. */
final class Continuation {

    private final Bridge bridge;
    private final OpenChat chat;
    private final TurnStream stream;
    private final PermissionPrompts permissions;
    private final Cancellation cancellation;

    Continuation(
            Bridge bridge, OpenChat chat, TurnStream stream, PermissionPrompts permissions, Cancellation cancellation) {
        this.bridge = bridge;
        this.chat = chat;
        this.stream = stream;
        this.permissions = permissions;
        this.cancellation = cancellation;
    }

    Outcome run(Brief brief, List<Path> earlierTurns) throws InterruptedException {
        Conversation known = chat.record().conversation();
        if (known != null && isResumable(known, brief)) {
            Brief resumed = brief.withSessionId(known.id());
            Outcome outcome = runJob(known.complete() ? resumed : withRecap(resumed, Recap.of(earlierTurns)));
            if (!outcome.ending().sessionLost() || cancellation.isCancelled()) {
                return outcome;
            }
        }
        String recap = Recap.of(earlierTurns);
        if (known != null || !recap.isEmpty()) {
            stream.remark(
                    "The agent's conversation can't be resumed here, so it starts a new one",
                    recap.isEmpty()
                            ? "No earlier answer was saved, so it knows only this message."
                            : "It is given this session's messages, without tool output or attachments.");
        }
        return runJob(withRecap(brief, recap));
    }

    /** The core knows whether the conversation is still there, and this agent's, in this directory. */
    private boolean isResumable(Conversation known, Brief brief) {
        // A job that would be refused anyway is no reason to give the conversation up.
        return bridge.objection(brief.withSessionId(known.id())).isEmpty()
                || bridge.objection(brief).isPresent();
    }

    private static Brief withRecap(Brief brief, String recap) {
        return brief.withTask(recap + brief.task());
    }

    private Outcome runJob(Brief brief) throws InterruptedException {
        Watcher watcher = new Watcher(brief);
        Job job = bridge.submit(brief, watcher);
        cancellation.onCancel(job::cancel);
        Outcome outcome = job.await();
        if (outcome.agent().equals(brief.agent())) {
            watcher.named(outcome.ending().sessionId());
        } else {
            // A fallback agent answered, so our own agent has missed a turn.
            chat.change(old -> old.conversation() == null
                    ? old
                    : old.withConversation(new Conversation(old.conversation().id(), false)));
        }
        return outcome;
    }

    private final class Watcher implements Observer {
        private final Brief brief;
        private @Nullable String lastNamed;

        Watcher(Brief brief) {
            this.brief = brief;
        }

        @Override
        public void on(AgentEvent event) {
            if (event instanceof AgentEvent.Started started && !isAnotherAgents(started.sessionId())) {
                named(started.sessionId());
            }
            stream.on(event);
        }

        @Override
        public Optional<Approver> approver() {
            return Optional.of(permissions::allows);
        }

        private boolean isAnotherAgents(@Nullable String id) {
            return id != null
                    && bridge.session(id)
                            .filter(known -> !known.agent().equals(brief.agent()))
                            .isPresent();
        }

        /** Saved at once, so that the conversation survives a kill in mid-turn. A hand-over may name a second one. */
        synchronized void named(@Nullable String id) {
            if (id == null || id.equals(lastNamed)) {
                return;
            }
            lastNamed = id;
            boolean complete = brief.sessionId() == null || id.equals(brief.sessionId());
            chat.change(old -> old.withConversation(new Conversation(id, complete)));
            if (!complete) {
                stream.remark(
                        "The agent started a new conversation",
                        "It may have forgotten the earlier one, and is given this session's messages with your next prompt.");
            }
        }
    }
}
