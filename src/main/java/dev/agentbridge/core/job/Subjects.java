package dev.agentbridge.core.job;

import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.text.Excerpts;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Describes what a new job is about, for lists and receipts. Keys are hidden, because the description is stored. */
final class Subjects {
    private final JobStore store;
    private final JobRedaction redaction;

    Subjects(JobStore store, JobRedaction redaction) {
        this.store = store;
        this.redaction = redaction;
    }

    Outcome.Subject of(JobRequest request) {
        String opening = openingOf(request.task());
        String given = givenTitle(request);
        // The task of an ask_* tool starts with the caller's own words. Other doors put context before those, and pass
        // the words themselves as the title.
        String firstLine = given.isEmpty() || request.tool().startsWith("ask_")
                ? Excerpts.firstLine(opening, Titles.MOST_CHARS)
                : given;
        String verify = request.verify() == null ? null : redaction.of(request.verify());
        return new Outcome.Subject(
                given.isEmpty() ? defaultTitle(opening, request.continueFrom()) : given,
                firstLine,
                request.role(),
                verify,
                request.continueFrom(),
                request.isolation(),
                request.host(),
                request.sources(),
                verify == null ? null : request.timeout());
    }

    private String givenTitle(JobRequest request) {
        return request.title() == null ? "" : Titles.shown(openingOf(request.title()));
    }

    /** Keys are hidden before a title is cut from the text, because half of a key would no longer be recognised. */
    private String openingOf(String text) {
        return redaction.of(Excerpts.head(text.stripLeading(), Redaction.LONGEST_KEY));
    }

    /** A job that is only told to carry on keeps the title of the job that it takes over. */
    private String defaultTitle(String task, @Nullable String continued) {
        return Optional.ofNullable(continued)
                .filter(id -> JobStore.isId(id) && task.strip().matches("(?i)(carry on|continue|go on)\\.?"))
                .flatMap(store::summary)
                .map(earlier -> earlier.outcome().subject().title())
                .orElseGet(() -> Titles.of(task));
    }
}
