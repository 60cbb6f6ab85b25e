package dev.agentbridge.agents.stream;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.Started;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.EndingBuilder;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.Status;
import dev.agentbridge.secret.Redaction;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Collects what a run has reported so far. It passes events on, and keeps a bounded amount of them for the run's {@link
 * Ending}.
 */
public final class Transcript {

    private static final Logger LOG = LoggerFactory.getLogger(Transcript.class);
    private static final int MOST_SOURCES = 50;

    private final NoticeFilter events;
    private final AnswerBuffer answer = new AnswerBuffer(this::emit, AnswerBuffer.limitForHeap());
    private final ToolCalls tools = new ToolCalls(this::emit, this::withoutSecrets);
    private final EndingBuilder ending = Ending.builder(Status.OK);
    private final Map<String, Source> sources = new LinkedHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private Redaction redaction = Redaction.KEYS_ONLY;
    private Redaction answerRedaction = Redaction.KEYS_ONLY;
    private boolean started;
    private @Nullable String lastRetry;
    private @Nullable String exactAnswer;

    public Transcript(Observer observer) {
        this.events = new NoticeFilter(event -> deliver(event, observer));
    }

    public AnswerBuffer answer() {
        return answer;
    }

    public ToolCalls tools() {
        return tools;
    }

    /**
     * Returns the builder of the run's ending, on which a decoder sets the figures that only its vendor reports, such
     * as caps.
     */
    public EndingBuilder ending() {
        return ending;
    }

    /** Records that the run has started. Only the first call counts, since a CLI may announce itself again. */
    public void start(@Nullable String sessionId, @Nullable String model) {
        if (!started) {
            started = true;
            ending.sessionId(sessionId).model(model);
            emit(new Started(sessionId, model));
        }
    }

    public boolean hasStarted() {
        return started;
    }

    public void emit(AgentEvent event) {
        events.accept(event);
    }

    /**
     * Keeps out of the events any text that the CLI prints as if the model had written it. That is a first message that
     * equals one of the {@code notices}, or starts with one of the {@code openings}.
     */
    public void holdBackNotices(List<String> notices, List<String> openings) {
        events.watchFor(notices, openings);
    }

    /** Drops the last message, because the CLI wrote it and not the model. */
    public void dropNotice() {
        answer.dropAnswer();
        events.discard();
    }

    public void retry(String description) {
        lastRetry = description;
        emit(new AgentEvent.Notice("Retrying: " + description));
    }

    public void source(Source source) {
        if (sources.size() < MOST_SOURCES) {
            sources.putIfAbsent(source.url(), source);
        } else if (!sources.containsKey(source.url())) {
            note("Only the first " + MOST_SOURCES + " sources are listed.");
        }
    }

    public void note(String sentence) {
        notes.add(sentence);
    }

    /** Makes this the answer, in place of the last message. */
    public void answerWith(String text) {
        exactAnswer = text;
    }

    /** Hides this value even in the answer, which is otherwise left as the model wrote it. */
    public void hideInAnswer(String secret) {
        answerRedaction = new Redaction(List.of(secret));
    }

    /** Sets the secrets to hide in errors and tool calls. */
    public void hide(Redaction redaction) {
        this.redaction = redaction;
    }

    public @Nullable String lastRetry() {
        return lastRetry;
    }

    public boolean hasAnswer() {
        return exactAnswer != null || answer.hasAnswer();
    }

    public EndingBuilder success() {
        events.release();
        return exactAnswer != null ? finish(exactAnswer, false) : finish(answer.text(), answer.answerWasCut());
    }

    public EndingBuilder failure(CliReport.Failed failure) {
        if (failure.status() != Status.USAGE_LIMIT) {
            events.release();
        }
        return finish(answer.everything(), answer.anythingWasCut())
                .status(failure.status())
                .error(withoutSecrets(failure.error()));
    }

    private EndingBuilder finish(String text, boolean cut) {
        if (cut) {
            note("The agent wrote more text than this server keeps, so the answer was cut.");
        }
        if (tools.hasUnlistedDenials()) {
            note("More tool calls were denied than are listed.");
        }
        return ending.answer(answerRedaction.hideValues(text))
                .denied(tools.denied())
                .sources(List.copyOf(sources.values()))
                .notes(List.copyOf(notes));
    }

    public String withoutSecrets(String text) {
        return redaction.hideValues(text);
    }

    private static void deliver(AgentEvent event, Observer observer) {
        try {
            observer.on(event);
        } catch (RuntimeException e) {
            LOG.warn("An observer failed", e);
        }
    }
}
