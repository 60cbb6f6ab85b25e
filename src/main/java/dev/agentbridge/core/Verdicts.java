package dev.agentbridge.core;

import dev.agentbridge.model.Ending;
import dev.agentbridge.model.EndingBuilder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.Usage;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Joins reviewers' outcomes into one ending, which succeeds when any of them answered. */
final class Verdicts {
    private Verdicts() {}

    static Ending gather(List<Target> reviewers, List<Outcome> outcomes, boolean cancelled) {
        List<String> sections = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        List<String> denied = new ArrayList<>();
        Usage usage = Usage.UNKNOWN;
        for (int i = 0; i < reviewers.size(); i++) {
            Target reviewer = reviewers.get(i);
            Outcome outcome = outcomes.get(i);
            Ending ending = outcome.ending();
            sections.add(section(reviewer, ending));
            notes.add(reviewer + ": " + ending.status().wireName() + " in " + Excerpts.duration(outcome.duration())
                    + ", job " + outcome.jobId() + (ending.sessionId() == null ? "" : ", session " + ending.sessionId())
                    + ".");
            notes.addAll(ending.notes());
            ending.denied().forEach(call -> denied.add(reviewer + ": " + call));
            usage = usage.plus(ending.usage());
        }
        Status status = cancelled ? Status.CANCELLED : overall(outcomes);
        String text = String.join("\n\n", sections);
        EndingBuilder joined = Ending.builder(status)
                .usage(usage)
                .denied(denied)
                .notes(notes.stream().distinct().toList());
        return switch (status) {
            case OK -> joined.answer(text).build();
            case CANCELLED ->
                joined.answer(text).error("The job was cancelled.").build();
            default -> joined.error("No reviewer answered.\n\n" + text).build();
        };
    }

    private static Status overall(List<Outcome> outcomes) {
        Set<Status> statuses = outcomes.stream().map(Outcome::status).collect(Collectors.toSet());
        if (statuses.contains(Status.OK)) {
            return Status.OK;
        }
        return statuses.size() == 1 ? statuses.iterator().next() : Status.FAILED;
    }

    private static String section(Target reviewer, Ending ending) {
        if (ending.status() == Status.OK) {
            return "## " + reviewer + "\n\n" + ending.answer();
        }
        String partial =
                ending.answer().isBlank() ? "" : "\n\nIts answer so far:\n" + Excerpts.head(ending.answer(), 4000);
        return "## " + reviewer + " (" + ending.status().wireName() + ")\n\n" + ending.error() + partial;
    }
}
