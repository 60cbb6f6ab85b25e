package dev.agentbridge.mcp.hooks;

import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.core.handoff.OfferText;
import dev.agentbridge.core.job.Decisions;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.job.ReceiptReader;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.text.Excerpts;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words the job that took a turn, for the user and for the host's model. */
record JobText(String agent, Access access, Outcome outcome) {
    /** A hook's context has a limit. The host's model can fetch the whole answer with {@code job_result}. */
    private static final int CONTEXT_CHARS = 4000;

    String forUser() {
        Outcome worded = Vocabulary.CHAT.of(outcome);
        return TerminalText.plain(paragraphs(
                outcome.ending().answer(),
                worded.ending().error(),
                Receipt.of(worded) + Decisions.asCommands(outcome, "agent-bridge")));
    }

    String forModel() {
        Changes changes = outcome.changes();
        return paragraphs(
                Excerpts.tail(outcome.ending().answer(), CONTEXT_CHARS),
                outcome.ending().error(),
                Excerpts.head(
                        Receipt.of(
                                changes == null ? outcome : outcome.withChanges(changes.withPatch(null)),
                                new ReceiptReader.Model()),
                        CONTEXT_CHARS));
    }

    private String paragraphs(String answer, @Nullable String error, String receipt) {
        return Stream.of(
                        agent + " (" + OfferText.rights(access) + ")",
                        answer.strip(),
                        error == null ? "" : Excerpts.head(error, CONTEXT_CHARS / 2),
                        receipt.strip())
                .filter(paragraph -> !paragraph.isEmpty())
                .collect(Collectors.joining("\n\n"));
    }
}
