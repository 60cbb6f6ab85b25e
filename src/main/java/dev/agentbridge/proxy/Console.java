package dev.agentbridge.proxy;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.io.PrintStream;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Shows requests and the agents' steps on the proxy's terminal. If the output backs up, old lines are dropped. */
final class Console implements AutoCloseable {
    private static final int WAITING_LINES = 1000;
    private static final int LINE_CHARS = 400;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT);

    private final PrintStream terminal;
    private final AtomicInteger requests = new AtomicInteger();
    private final ThreadPoolExecutor printer = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(WAITING_LINES),
            Daemons.named("proxy-console"),
            new ThreadPoolExecutor.DiscardOldestPolicy());

    Console(PrintStream terminal) {
        this.terminal = terminal;
    }

    void line(String text) {
        Instant at = Instant.now();
        String shown = Excerpts.oneLine(Redaction.hideKeys(text), LINE_CHARS);
        printer.execute(() -> terminal.println(TIME.format(at.atZone(ZoneId.systemDefault())) + " " + shown));
    }

    /** Gives a request a number to label its lines with, since the lines of parallel requests are interleaved. */
    RequestLines request() {
        return new RequestLines("#" + requests.incrementAndGet() + " ");
    }

    @Override
    public void close() {
        printer.shutdown();
    }

    /** The lines of one request. */
    final class RequestLines implements Observer {
        private final String label;

        private RequestLines(String label) {
            this.label = label;
        }

        void say(String text) {
            line(label + text);
        }

        void begin(JobRequest jobRequest, String requestedModel, SharedJobs.Ticket ticket) {
            if (ticket.repeated()) {
                say("is a retry, and gets the result of job " + ticket.job().id());
                return;
            }
            String model = requestedModel.equals(jobRequest.model())
                    ? requestedModel
                    : Objects.requireNonNullElse(jobRequest.model(), "the default model") + " for " + requestedModel;
            say("job " + ticket.job().id() + ": " + (jobRequest.access().mayWrite() ? "may write" : "read-only")
                    + " in " + Objects.toString(jobRequest.directory(), "an empty directory") + ", " + model);
        }

        @Override
        public void on(AgentEvent event) {
            if (event instanceof AgentEvent.Started started) {
                say("started" + (started.model() == null ? "" : " on " + started.model()));
            } else if (event instanceof AgentEvent.ToolStarted tool) {
                say(tool.call().title());
            } else if (event instanceof AgentEvent.ToolFinished tool && tool.result() != ToolCall.Result.OK) {
                say((tool.result() == ToolCall.Result.DENIED ? "denied: " : "failed: ")
                        + tool.call().title());
            } else if (event instanceof AgentEvent.Notice notice) {
                say(notice.text());
            }
        }

        void end(Outcome job) {
            Outcome outcome = Vocabulary.CHAT.of(job);
            String changed = outcome.changedFiles()
                    .map(files -> ", " + Excerpts.count(files, "file") + " changed")
                    .orElse("");
            say(outcome.status().wireName() + " after " + Excerpts.duration(outcome.duration())
                    + changed
                    + (outcome.ending().error() == null
                            ? ""
                            : ": " + outcome.ending().error()));
            outcome.ending().notes().forEach(this::say);
        }
    }
}
