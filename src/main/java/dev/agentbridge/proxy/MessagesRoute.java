package dev.agentbridge.proxy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Daemons;
import java.io.IOException;

/** {@code POST /v1/messages}: admits a request, finds its job, and stays with it until the job or the client ends. */
record MessagesRoute(Bridge bridge, Briefs briefs, SharedJobs jobs, Console console, Timing timing) {
    static final String JOB_HEADER = "X-Agent-Bridge-Job-Id";

    void serve(HttpExchange exchange, HttpReply reply) throws IOException, InterruptedException {
        Accepted accepted = admit(exchange, reply);
        MessageRequest request = accepted.request();
        Console.RequestLines steps = console.request();
        TextFeed feed = new TextFeed(new LiveText(bridge.redaction().forStream()), request.stream());
        SharedJobs.Hold hold = jobs.enter(accepted.brief(), request, accepted.caller(), event -> {
            steps.on(event);
            feed.on(event);
        });
        boolean sawEnding = false;
        try (feed) {
            steps.begin(accepted.brief(), request.model(), hold);
            watch(hold.job(), feed, steps);
            reply.header(JOB_HEADER, hold.job().id());
            JobResponse response = new JobResponse(bridge, hold, new MessageWriter(reply, request));
            if (request.stream()) {
                response.stream(feed, timing);
            } else {
                response.whole();
            }
            sawEnding = true;
        } finally {
            jobs.leave(hold, sawEnding);
            if (!sawEnding) {
                steps.say("the client has gone");
            }
        }
    }

    private Accepted admit(HttpExchange exchange, HttpReply reply) throws IOException {
        int taskChars = 0;
        try {
            MessageRequest request = MessageRequest.parse(Guard.jsonBody(exchange));
            taskChars = request.conversation().prompt().length();
            Headers headers = exchange.getRequestHeaders();
            Caller caller = Caller.of(headers, request);
            return new Accepted(request, caller, briefs.from(request, caller, headers));
        } catch (ApiError | Refusal refused) {
            Outcome logged =
                    bridge.refuse(Briefs.TOOL, Briefs.AGENT, null, taskChars, String.valueOf(refused.getMessage()));
            reply.header(JOB_HEADER, logged.jobId());
            throw refused;
        }
    }

    /** On a thread of its own, because the request's thread waits for text, and may leave before the job ends. */
    private static void watch(Job job, TextFeed feed, Console.RequestLines steps) {
        Daemons.named("proxy-job")
                .newThread(() -> {
                    try {
                        steps.end(job.await());
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    } finally {
                        feed.finish();
                    }
                })
                .start();
    }

    private record Accepted(MessageRequest request, Caller caller, Brief brief) {}
}
