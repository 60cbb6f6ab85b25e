package dev.agentbridge.mcp.standard;

import dev.agentbridge.core.job.Decisions;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.NextStep;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.job.ReceiptReader;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Status;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats a job for the calling model: first the error and the answer, and last a receipt with the next steps. */
final class JobReply {
    static final int PAGE_CHARS = 20_000;
    static final ReceiptReader READER = new ReceiptReader.Model();

    private JobReply() {}

    static Reply of(Job job, Outcome outcome, long offset) {
        if (outcome.status() == Status.RUNNING) {
            return Reply.about(outcome, List.of("Still running: " + job.activity(), receipt(outcome)));
        }
        Ending ending = outcome.ending();
        boolean whole = outcome.structured() && !outcome.status().isError();
        Page page = Excerpts.page(ending.answer(), offset, whole ? Integer.MAX_VALUE : PAGE_CHARS);

        List<String> blocks = new ArrayList<>();
        if (ending.error() != null) {
            blocks.add(Excerpts.head(ending.error(), PAGE_CHARS));
        }
        if (!page.text().isEmpty()) {
            blocks.add(page.text());
        } else if (blocks.isEmpty()) {
            blocks.add(nothingAt(page, "answer"));
        }

        String paging = rest(page, outcome.jobId(), "answer");
        blocks.add(offset == 0 ? receipt(outcome, paging) : heading(outcome) + paging);
        return Reply.about(outcome, blocks);
    }

    static String receipt(Outcome outcome) {
        return receipt(outcome, "");
    }

    /** {@code paging} is the line on how to get the answer's next page, or is empty. */
    private static String receipt(Outcome outcome, String paging) {
        String steps = Stream.concat(NextStep.asToolCall(outcome).stream(), Decisions.asToolCalls(outcome).stream())
                        .map(step -> "\nnext: " + step)
                        .collect(Collectors.joining())
                + paging;
        return Receipt.of(outcome, READER, (int) steps.strip().lines().count()) + steps;
    }

    /** Returns the job's id and status, for replies that need not repeat the whole receipt. */
    static String heading(Outcome outcome) {
        return "job_id: " + outcome.jobId() + " (" + outcome.status().wireName() + ")";
    }

    /** Returns the receipt's line on how to get the next page, or an empty string on the last page. */
    static String rest(Page page, String jobId, String view) {
        return page.next() == null
                ? ""
                : "\nnext: the text is cut at " + page.next() + " of " + page.total()
                        + ". For more, call job_result with job_id " + jobId + ", view " + view + " and offset "
                        + page.next() + ".";
    }

    /** Returns a placeholder for an empty page, since some model APIs reject an empty text block. */
    static String nothingAt(Page page, String what) {
        return page.total() == 0 ? "(no " + what + ")" : "(nothing at this offset; the end is at " + page.total() + ")";
    }
}
