package dev.agentbridge.proxy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.Daemons;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code POST /v1/messages}: admits a request, finds its job, and stays with it until the job or the client ends. A
 * message that ends well always has text.
 */
record MessagesRoute(
        Bridge bridge,
        JobRequests jobRequests,
        SharedJobs jobs,
        ClientConnection connection,
        Console console,
        Timing timing) {
    static final String JOB_HEADER = "X-Agent-Bridge-Job-Id";

    /** How often a request without streaming looks whether its client is still there. */
    private static final Duration CLIENT_CHECK = Duration.ofMillis(100);

    void serve(HttpExchange exchange, HttpReply reply) throws IOException, InterruptedException {
        Headers headers = exchange.getRequestHeaders();
        // Claude Code joins a refused message to the next, which would be refused in turn.
        boolean strict = !Caller.isClaudeCode(headers);
        MessageRequest request = admit(reply, 0, () -> MessageRequest.parse(Guard.jsonBody(exchange), strict));
        MessageWriter writer = new MessageWriter(reply, request);
        if (request.probe()) {
            console.line("max_tokens allows no answer, so no agent was started for " + request.model());
            writer.cutShort();
            return;
        }

        Caller caller = Caller.of(headers, request);
        JobRequest jobRequest = admit(
                reply, request.conversation().prompt().length(), () -> jobRequests.from(request, caller, headers));
        Console.RequestLines steps = console.request();
        TextFeed feed = new TextFeed(bridge.redaction().forStream(), request.stream());
        SharedJobs.Hold hold = jobs.enter(jobRequest, request, caller, feed.after(steps::on));
        boolean sawEnding = false;
        try (feed) {
            steps.begin(jobRequest, request.model(), hold);
            Daemons.thread("proxy-job", () -> watch(hold.job(), feed, steps)).start();
            reply.header(JOB_HEADER, hold.job().id());
            if (request.stream()) {
                stream(hold, feed, writer);
            } else {
                whole(exchange, hold, writer);
            }
            sawEnding = true;
        } finally {
            jobs.leave(hold, sawEnding);
            if (!sawEnding) {
                steps.say("the client has gone");
            }
        }
    }

    /** Logs the step's refusal. */
    private <T> T admit(HttpReply reply, int taskChars, IOSupplier<T> step) throws IOException {
        try {
            return step.get();
        } catch (ApiError | Refusal refused) {
            Outcome logged = bridge.refuse(
                    JobRequests.TOOL, JobRequests.AGENT, null, taskChars, String.valueOf(refused.getMessage()));
            reply.header(JOB_HEADER, logged.jobId());
            throw refused;
        }
    }

    /** On a thread of its own, because the request's thread waits for text, and may leave before the job ends. */
    private static void watch(Job job, TextFeed feed, Console.RequestLines steps) {
        try {
            steps.end(job.await());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            feed.finish();
        }
    }

    private void whole(HttpExchange exchange, SharedJobs.Hold hold, MessageWriter writer)
            throws IOException, InterruptedException {
        long began = System.nanoTime();
        Outcome outcome;
        do {
            outcome = hold.job().await(CLIENT_CHECK);
            try {
                // Also after the job has ended, because writing to a client that has just left can still succeed.
                connection.requireOpen(exchange);
            } catch (IOException left) {
                hold.job()
                        .await(Caller.timeToComeBack(
                                exchange.getRequestHeaders(), Duration.ofNanos(System.nanoTime() - began)));
                throw left;
            }
        } while (outcome.status() == Status.RUNNING);
        String answer = answer(outcome);
        if (answer.isBlank()) {
            writer.fail(failure(hold, outcome));
        } else {
            writer.whole(answer);
        }
    }

    private void stream(SharedJobs.Hold hold, TextFeed feed, MessageWriter writer)
            throws IOException, InterruptedException {
        TextFeed.Batch batch = firstOutput(feed);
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
            writer.end();
        } else {
            writer.fail(failure(hold, outcome));
        }
    }

    /** Sends nothing while a refusal, a limit or a login error could still become an HTTP status. */
    private TextFeed.Batch firstOutput(TextFeed feed) throws InterruptedException {
        TextFeed.Batch batch = feed.take(timing.hold());
        return batch.phase() == TextFeed.Phase.STARTED ? feed.take(timing.holdAfterStart()) : batch;
    }

    private static String answer(Outcome outcome) {
        return outcome.status() == Status.OK ? outcome.ending().answer() : "";
    }

    private ApiError failure(SharedJobs.Hold hold, Outcome outcome) {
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
            return bridge.state().planOf(JobRequests.AGENT).limits().stream()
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
                && (limited.model() == null
                        || limited.model().equals(Objects.toString(outcome.model(), ActiveLimit.DEFAULT_MODEL)));
    }
}
