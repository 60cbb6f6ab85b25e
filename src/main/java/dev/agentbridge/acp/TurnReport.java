package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.core.job.NextStep;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.job.ReceiptReader;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Usage;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Reports a finished job to the user and to the client. */
final class TurnReport {
    /** These are the remark's title, the commands to undo and to see the diff, a blank line and the fences. */
    private static final int LINES_AROUND_RECEIPT = 6;

    private TurnReport() {}

    static ObjectNode cancelled() {
        return Json.object().put("stopReason", "cancelled");
    }

    /** Shows the receipt if there is something to report: changes, denied tool calls, notes, ended processes or a limit. */
    static void showReceipt(Outcome outcome, TurnStream stream) {
        Changes changes = outcome.changes();
        int nextStep = NextStep.inChat(outcome).isPresent() ? 1 : 0;
        String receipt = Updates.verbatim(
                Receipt.of(Vocabulary.CHAT.of(outcome), ReceiptReader.atTerminal(), LINES_AROUND_RECEIPT + nextStep));
        String job = " (job " + outcome.jobId() + ")";
        if (changes != null && !changes.files().isEmpty()) {
            int count = changes.files().size();
            String what = count == 1 ? Excerpts.oneLine(changes.files().get(0).path(), 80) : count + " files";
            String undo = outcome.canUndo() ? "Undo: `" + Receipt.undoCommand(outcome) + "`\n" : "";
            String command = Receipt.diffCommand(outcome);
            String diff = receipt.contains(command) ? "" : "Diff: `" + command + "`\n";
            stream.remark("Changed " + what + job, undo + diff + "\n" + receipt);
        } else if (changes != null && !changes.recorded()) {
            stream.remark("Changes were not recorded" + job, receipt);
        } else if (!outcome.ending().denied().isEmpty()) {
            stream.remark("Some tool calls were not allowed" + job, receipt);
        } else if (!outcome.ending().notes().isEmpty()
                || (outcome.status() == Status.USAGE_LIMIT
                        && !outcome.ending().limitMessages().isEmpty())
                || !outcome.ending().endedProcesses().isEmpty()) {
            stream.remark("Notes on this turn" + job, receipt);
        }
    }

    /** A cancelled turn is never an error, however its job ended. */
    static boolean isError(Outcome outcome, boolean cancelled) {
        return !cancelled
                && outcome.status() != Status.CANCELLED
                && outcome.status().isError();
    }

    static String cause(Outcome outcome) {
        return Objects.requireNonNullElse(
                        Vocabulary.CHAT.of(outcome).ending().error(),
                        "The turn ended as " + outcome.status().wireName() + ".")
                + NextStep.inChat(outcome).map(step -> "\n" + step).orElse("");
    }

    /** Returns the result of {@code session/prompt}, or throws an {@link RpcError} if the turn failed. */
    static ObjectNode response(Outcome outcome, boolean cancelled, Redaction redaction) {
        ObjectNode facts =
                Json.object().put("status", outcome.status().wireName()).put("jobId", outcome.jobId());
        if (isError(outcome, cancelled)) {
            int code = outcome.status() == Status.AUTH_REQUIRED ? RpcError.LOGIN_NEEDED : RpcError.INTERNAL;
            throw new RpcError(code, redaction.hide(cause(outcome)), facts);
        }
        ObjectNode response = cancelled || outcome.status() == Status.CANCELLED
                ? cancelled()
                : Json.object().put("stopReason", "end_turn");
        tokens(outcome.usage()).ifPresent(tokens -> response.set("usage", tokens));
        return response.set("_meta", facts);
    }

    /**
     * Builds the {@code usage} field, which is still a draft in the protocol. It is the only way to report the token
     * counts of an agent that does not give the size of its context window.
     */
    private static Optional<ObjectNode> tokens(Usage usage) {
        if (usage.inputTokens() == null || usage.outputTokens() == null) {
            return Optional.empty();
        }
        long total = Stream.of(
                        usage.inputTokens(), usage.outputTokens(), usage.cacheReadTokens(), usage.cacheWriteTokens())
                .mapToLong(count -> count == null ? 0 : count)
                .sum();
        return Optional.of(Json.object()
                .put("totalTokens", total)
                .put("inputTokens", usage.inputTokens())
                .put("outputTokens", usage.outputTokens())
                .put("cachedReadTokens", usage.cacheReadTokens())
                .put("cachedWriteTokens", usage.cacheWriteTokens()));
    }
}
