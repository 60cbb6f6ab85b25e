package dev.agentbridge.core.handoff;

import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.util.Optional;

/**
 * A plan that a host's model has written and its user has approved, as Markdown.
 *
 * @param remark what the user wrote with their approval, or an empty string
 */
public record ApprovedPlan(String text, String remark) {
    /** The plan is never cut, and the rest of the brief needs room too. */
    private static final int MAX_BYTES = 60_000;

    /** Returns the command that checks the finished work, if the plan names one and the remark allows it. */
    public Optional<String> check() {
        return Reservations.inRemark(remark) ? Optional.empty() : PlanCheck.in(text);
    }

    /** Returns the plan's first line, which is usually its heading. */
    String title() {
        return "Build: " + Excerpts.firstLine(text.strip().replaceFirst("(?i)^#*\\s*(plan:\\s*)?", ""), 200);
    }

    /** Throws a {@link Refusal} if no agent could be given this plan whole. */
    void requireFit() {
        if (text.isBlank()) {
            throw new Refusal("The plan is empty.");
        }
        if (HandOffBrief.bytes(text + remark) > MAX_BYTES) {
            throw new Refusal("The plan is over the limit of 60 KB for another agent.");
        }
    }

    /** Returns what the builder is told to do. */
    String asTask() {
        requireFit();
        return "The user has approved the plan below. Build all of it now. Nobody can answer questions while you work,"
                + " so make the small decisions yourself. Run the plan's checks, and mend what fails. Don't commit or"
                + " push unless the plan says so. Another agent reviews your changes, so end with a few lines only: what"
                + " you left undone, and where you departed from the plan.\n\n" + text
                + (remark.isBlank() ? "" : "\n\n## With their approval, the user wrote\n\n" + remark);
    }
}
