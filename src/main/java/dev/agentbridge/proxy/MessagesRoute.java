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
 * Serves {@code POST /v1/messages}. It admits the request, starts or joins its job, and waits until the job ends or the
 * client leaves. A successful response always contains text.
 */
final class MessagesRoute {
    static final String JOB_HEADER = "X-Agent-Bridge-Job-Id";

    /** How often a non-streaming request checks whether its client is still connected. */
    private static final Duration CLIENT_CHECK = Duration.ofMillis(100);

    private final Bridge bridge;
    private final JobRequests jobRequests;
    private final SharedJobs jobs;
    private final ClientConnection connection;
    private final Console console;
    private final Timing timing;

    MessagesRoute(
            Bridge bridge,
            JobRequests jobRequests,
            SharedJobs jobs,
            ClientConnection connection,
            Console console,
            Timing timing) {
        this.bridge = bridge;
        this.jobRequests = jobRequests;
        this.jobs = jobs;
        this.connection = connection;
        this.console = console;
        this.timing = timing;
    }

    void serve(HttpExchange exchange, HttpReply reply) throws IOException, InterruptedException {
        Headers headers = exchange.getRequestHeaders();
        // Claude Code adds a refused message to its next one, which would be refused too. So we are lenient with it.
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
        SharedJobs.Ticket ticket = jobs.enter(jobRequest, request, caller, feed.after(steps::on));
        boolean sawEnding = false;
        try (feed) {
            steps.begin(jobRequest, request.model(), ticket);
            Daemons.thread("proxy-job", () -> watch(ticket.job(), feed, steps)).start();
            reply.header(JOB_HEADER, ticket.job().id());
            if (request.stream()) {
                stream(ticket, feed, writer);
            } else {
                whole(exchange, ticket, writer);
            }
            sawEnding = true;
        } finally {
            jobs.leave(ticket, sawEnding);
            if (!sawEnding) {
                steps.say("the client has gone");
            }
        }
    }

    /** Runs one step of reading a request. If the step refuses the request, the refusal is logged and thrown on. */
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

    /**
     * Waits for the job and reports its end. This needs its own thread, because the request's thread is waiting for
     * text and may return before the job ends.
     */
    private static void watch(Job job, TextFeed feed, Console.RequestLines steps) {
        try {
            steps.end(job.await());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            feed.finish();
        }
    }

    private void whole(HttpExchange exchange, SharedJobs.Ticket ticket, MessageWriter writer)
            throws IOException, InterruptedException {
        long began = System.nanoTime();
        Outcome outcome;
        do {
            outcome = ticket.job().await(CLIENT_CHECK);
            try {
                // A write to a client that has just left can still succeed, so we check even after the job has ended.
                connection.requireOpen(exchange);
            } catch (IOException left) {
                ticket.job()
                        .await(Caller.timeToComeBack(
                                exchange.getRequestHeaders(), Duration.ofNanos(System.nanoTime() - began)));
                throw left;
            }
        } while (outcome.status() == Status.RUNNING);
        String answer = answer(outcome);
        if (answer.isBlank()) {
            writer.fail(failure(ticket, outcome));
        } else {
            writer.whole(answer);
        }
    }

    private void stream(SharedJobs.Ticket ticket, TextFeed feed, MessageWriter writer)
            throws IOException, InterruptedException {
        TextFeed.Batch batch = firstOutput(feed);
        for (; batch.phase() != TextFeed.Phase.FINISHED; batch = feed.take(timing.ping())) {
            if (batch.text().isEmpty()) {
                writer.ping();
            } else {
                writer.text(batch.text());
            }
        }
        Outcome outcome = ticket.job().await();
        writer.text(batch.text() + feed.rest(answer(outcome)));
        if (outcome.status() == Status.OK && writer.hasText()) {
            writer.end();
        } else {
            writer.fail(failure(ticket, outcome));
        }
    }

    /**
     * Waits for the first output. Nothing is sent meanwhile, so that a refusal, a usage limit or a login error can
     * still be reported as an HTTP status.
     */
    private TextFeed.Batch firstOutput(TextFeed feed) throws InterruptedException {
        TextFeed.Batch batch = feed.take(timing.hold());
        return batch.phase() == TextFeed.Phase.STARTED ? feed.take(timing.holdAfterStart()) : batch;
    }

    private static String answer(Outcome outcome) {
        return outcome.status() == Status.OK ? outcome.ending().answer() : "";
    }

    private ApiError failure(SharedJobs.Ticket ticket, Outcome outcome) {
        ApiError error = ApiError.of(outcome, outcome.status() == Status.USAGE_LIMIT ? retryAt(outcome) : null);
        if (!ticket.repeated()) {
            return error;
        }
        // The status is 400 because no client retries that.
        return ApiError.invalid("This request repeats job " + outcome.jobId() + ", which may have written files, so"
                + " it was not run again. To run it anyway, reword it, give it a new Idempotency-Key header, or send it as a new request after a minute. That job ended with: "
                + error.reason());
    }

    /** Returns when the limit resets or, if the agent did not say, when the core will next try the agent. */
    private @Nullable Instant retryAt(Outcome outcome) {
        if (outcome.ending().limitResetsAt() != null) {
            return outcome.ending().limitResetsAt();
        }
        try {
            return bridge.state().plansOf(JobRequests.AGENT).get(0).limits().stream()
                    .filter(limit -> covers(limit.target(), outcome))
                    .map(ActiveLimit::until)
                    .max(Comparator.naturalOrder())
                    .orElse(null);
        } catch (Refusal brokenRules) {
            return null;
        }
    }

    private static boolean covers(Target limited, Outcome outcome) {
        return limited.agent().equals(outcome.agent())
                && (limited.model() == null
                        || limited.model().equals(Objects.toString(outcome.model(), ActiveLimit.DEFAULT_MODEL)));
    }
}
