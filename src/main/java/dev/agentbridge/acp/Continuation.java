package dev.agentbridge.acp;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.store.ChatRecord.Conversation;
import dev.agentbridge.vendor.Descriptor;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a turn's job in the vendor's conversation or, when that can't be resumed, in one that is told the history. */
record Continuation(
        Bridge bridge,
        Descriptor agent,
        OpenChat chat,
        TurnStream stream,
        PermissionPrompts permissions,
        Cancellation cancellation) {

    /** Empty when the turn is cancelled before its job starts. */
    Optional<Outcome> run(Brief asked, List<Path> earlierTurns) throws InterruptedException {
        Conversation known = chat.record().conversation();
        boolean resumes = known != null && isResumable(known, asked);
        String recap = known != null && resumes && known.complete() ? "" : Recap.of(earlierTurns);
        Admission admission = permitted(
                asked.withTask(recap + asked.task()).withSessionId(known != null && resumes ? known.id() : null));
        if (cancellation.isCancelled()) {
            return Optional.empty();
        }
        if (!resumes && (known != null || !recap.isEmpty())) {
            announceNewConversation(recap);
        }
        Outcome outcome = runJob(admission);
        if (resumes && outcome.ending().sessionLost() && !cancellation.isCancelled()) {
            recap = Recap.of(earlierTurns);
            announceNewConversation(recap);
            outcome = runJob(bridge.admit(
                    admission.asked().withTask(recap + asked.task()).withSessionId(null)));
        }
        return Optional.of(outcome);
    }

    private boolean isResumable(Conversation known, Brief brief) {
        return bridge.session(known.id())
                .filter(session -> session.agent().equals(brief.agent()))
                .filter(session ->
                        session.directory().equals(Folders.real(chat.record().cwd())))
                .isPresent();
    }

    /** Lowers a write to what the user allows. Nobody is asked about a job that would be refused. */
    private Admission permitted(Brief brief) throws InterruptedException {
        Admission admission = bridge.admit(brief);
        boolean mustAsk = brief.access() == Access.EDIT
                && !agent.has(Descriptor.Trait.FORWARDS_PERMISSIONS)
                && admission.refusal().isEmpty();
        return mustAsk && !permissions.allowsEdits() ? bridge.admit(brief.withAccess(Access.READ)) : admission;
    }

    private void announceNewConversation(String recap) {
        stream.remark(
                "The agent's conversation can't be resumed here, so it starts a new one",
                recap.isEmpty()
                        ? "No earlier answer was saved, so it knows only this message."
                        : "It is given this session's messages, without tool output or attachments.");
    }

    private Outcome runJob(Admission admission) throws InterruptedException {
        Brief brief = admission.asked();
        Watcher watcher = new Watcher(brief);
        Job job = bridge.submit(admission, watcher);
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
