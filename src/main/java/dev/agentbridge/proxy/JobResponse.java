package dev.agentbridge.proxy;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Tells a client what its job says and how it ends. A message that ends well always has text. */
record JobResponse(Bridge bridge, SharedJobs.Hold hold, MessageWriter writer) {

    void whole() throws IOException, InterruptedException {
        Outcome outcome = hold.job().await();
        String answer = answer(outcome);
        if (answer.isBlank()) {
            writer.fail(failure(outcome));
        } else {
            writer.whole(answer, outcome.ending().usage());
        }
    }

    void stream(TextFeed feed, Timing timing) throws IOException, InterruptedException {
        TextFeed.Batch batch = firstOutput(feed, timing);
        for (; batch.phase() != TextFeed.Phase.FINISHED; batch = feed.take(timing.ping())) {
            if (batch.text().isEmpty()) {
                writer.ping();
            } else {
                writer.text(batch.text());
            }
        }
        Outcome outcome = hold.job().await();
        writer.text(batch.text() + feed.rest(answer(outcome)));
        if (outcome.status() == Status.OK && writer.hasText()) {
            writer.end(outcome.ending().usage());
        } else {
            writer.fail(failure(outcome));
        }
    }

    /** Sends nothing while a refusal, a limit or a login error could still become an HTTP status. */
    private static TextFeed.Batch firstOutput(TextFeed feed, Timing timing) throws InterruptedException {
        TextFeed.Batch batch = feed.take(timing.hold());
        return batch.phase() == TextFeed.Phase.STARTED ? feed.take(timing.holdAfterStart()) : batch;
    }

    private static String answer(Outcome outcome) {
        return outcome.status() == Status.OK ? outcome.ending().answer() : "";
    }

    private ApiError failure(Outcome outcome) {
        ApiError error = ApiError.of(outcome, outcome.status() == Status.USAGE_LIMIT ? retryAt(outcome) : null);
        if (!hold.repeated()) {
            return error;
        }
        // A 400, because no client retries one.
        return ApiError.invalid("This request repeats job " + outcome.jobId() + ", which may have written files, so"
                + " it was not run again. To run it anyway, reword it, give it a new Idempotency-Key header, or send it anew after a minute. That job ended with: "
                + error.reason());
    }

    /** The limit's reset or, when the agent named none, the time from which the core tries the agent again. */
    private @Nullable Instant retryAt(Outcome outcome) {
        if (outcome.ending().limitResetsAt() != null) {
            return outcome.ending().limitResetsAt();
        }
        try {
            return bridge.state().limits().stream()
                    .filter(limit -> covers(limit.target(), outcome))
                    .map(ActiveLimit::until)
                    .max(Comparator.naturalOrder())
                    .orElse(null);
        } catch (Refusal brokenSince) {
            return null;
        }
    }

    private static boolean covers(Target limited, Outcome outcome) {
        return limited.agent().equals(outcome.agent())
                && (limited.model() == null || limited.model().equals(outcome.model()));
    }
}
