package dev.agentbridge.cli.plugin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.cli.jobs.BackgroundJob;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.handoff.HandOffs;
import dev.agentbridge.core.handoff.UserConversation;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.text.Excerpts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

/** The jar's half of a host's plugin. Each operation reads one {@link PluginRequest}; all but {@code run} and {@code work} print JSON. */
@Command(name = "plugin", hidden = true, description = "Called by the plugin, and not for people.")
public final class PluginCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "OPERATION", description = "limit, run, work, ended, news or pace.")
    private String operation = "";

    public PluginCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        switch (operation) {
            case "limit" -> invocation.out().println(limit(invocation.bridge(), request()));
            case "news" -> invocation.out().println(news(invocation.bridge(), request()));
            case "pace" -> invocation.out().println(pace(invocation.bridge(), request()));
            case "ended" ->
                invocation
                        .out()
                        .println(Json.mapper()
                                .writeValueAsString(new BackgroundJob(invocation)
                                        .news(request().realDirectory())));
            case "work" -> work(invocation.bridge(), request());
            case "run" -> run(invocation.terminal().in().readAllBytes());
            default -> throw new WrongUsage("The operations are limit, run, work, ended, news and pace.");
        }
        return ExitCode.OK;
    }

    private PluginRequest request() throws IOException {
        return RecordFiles.read(invocation.terminal().in(), "The plugin's request", PluginRequest.class);
    }

    private ObjectNode limit(Bridge bridge, PluginRequest request) throws IOException, InterruptedException {
        HandOffs handOffs = bridge.handOffs();
        UserConversation conversation = request.read(handOffs);
        if (!request.certain() && !conversation.collected().isAtLimit()) {
            return LimitOffer.none();
        }
        if (request.resetsAt() != null) {
            bridge.rememberLimit(request.host(), request.resetsAt());
        }
        handOffs.catchUp().markAway(conversation, Objects.requireNonNullElseGet(request.answeredAt(), invocation::now));
        try {
            return new LimitOffer(invocation, handOffs, conversation, request)
                    .make()
                    .put("isLimit", true);
        } catch (Refusal refusal) {
            return LimitOffer.none()
                    .put("isLimit", true)
                    .put("note", "No other agent can carry on: " + Excerpts.oneLine(refusal.getMessage(), 500));
        }
    }

    private void run(byte[] sent) throws IOException, InterruptedException {
        PluginRequest request =
                RecordFiles.read(new ByteArrayInputStream(sent), "The plugin's request", PluginRequest.class);
        if (!request.background()) {
            run(invocation.bridge(), request);
            return;
        }
        Outcome job = new BackgroundJob(invocation).start(List.of("plugin", "work"), sent);
        invocation
                .out()
                .println(TerminalText.plain(
                        job.status().isError()
                                ? String.valueOf(job.ending().error())
                                : "Job " + job.jobId()
                                        + " runs in the background, also when you close this window. /bridge cancel "
                                        + job.jobId() + " stops it."));
    }

    /** In a session of its own, so that the conversation's next hand-off needn't wait for it. */
    private void work(Bridge bridge, PluginRequest request) throws IOException, InterruptedException {
        HandOffs handOffs = bridge.handOffs();
        new BackgroundJob(invocation)
                .work(handOffs.submit(
                        request.read(handOffs),
                        request.target(),
                        request.access(),
                        Objects.toString(request.task(), ""),
                        false,
                        Observer.NONE));
    }

    /** The host sends SIGTERM when its user presses Esc. */
    private void run(Bridge bridge, PluginRequest request) throws IOException, InterruptedException {
        HandOffs handOffs = bridge.handOffs();
        UserConversation conversation = request.read(handOffs);
        Target to = request.target();
        Access access = request.access();
        LiveReply reply = new LiveReply(invocation.out(), bridge.redaction().forStream());
        reply.begin(handOffs.title(to.agent()), access);
        Outcome outcome = ProgressLine.follow(invocation, "TERM", progress -> {
            Job job = handOffs.submit(
                    conversation, to, access, Objects.toString(request.task(), ""), true, progress.after(reply));
            // A host that is killed sends no signal.
            Object unused =
                    ProcessHandle.current().parent().map(host -> host.onExit().thenRun(job::cancel));
            return job;
        });
        reply.end(handOffs.finish(conversation, outcome));
        if (outcome.status() != Status.CANCELLED) {
            handOffs.catchUp().markTold(conversation, outcome);
        }
    }

    private static ObjectNode news(Bridge bridge, PluginRequest request) throws IOException {
        return Json.object()
                .put(
                        "text",
                        bridge.handOffs()
                                .catchUp()
                                .take(request.host(), request.conversation(), request.realDirectory()));
    }

    /** A line for the user and a sentence for the model, or nothing when delegating more would not help. */
    private ObjectNode pace(Bridge bridge, PluginRequest request) {
        HandOffs handOffs = bridge.handOffs();
        try {
            Target to = handOffs.taker(
                    request.host(), target -> handOffs.objection(request.realDirectory(), target, Access.READ));
            Optional<Descriptor> other = Vendors.named(invocation.vendors().askable(), to.agent());
            for (CapUse cap : bridge.state().caps().getOrDefault(request.host(), List.of())) {
                Instant reset = cap.resetsAt();
                if (handOffs.settings().pace()
                        && other.isPresent()
                        && reset != null
                        && cap.runsOutAt(invocation.now()).isPresent()) {
                    String warning = "the " + cap.title() + " cap is running out before its reset at "
                            + invocation.localTime(reset);
                    return Json.object()
                            .put("line", warning + "; /bridge shows more")
                            .put(
                                    "text",
                                    "agent-bridge: " + warning
                                            + ", so give more of the implementation, bulk edits and wide reading to "
                                            + other.get().title() + " with "
                                            + other.get().askTool() + ".")
                            .put(
                                    "lastsMs",
                                    Duration.between(invocation.now(), reset).toMillis());
                }
            }
        } catch (Refusal nobody) {
            // The rules forbid the other agent, or it is at a limit itself.
        }
        return Json.object();
    }
}
