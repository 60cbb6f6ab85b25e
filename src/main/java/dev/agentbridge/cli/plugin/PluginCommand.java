package dev.agentbridge.cli.plugin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.handoff.HandOff;
import dev.agentbridge.core.handoff.HandOffs;
import dev.agentbridge.core.handoff.Offer;
import dev.agentbridge.core.handoff.Offers;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

/**
 * The command that a host's plugin calls. It only translates: each operation reads one {@link PluginRequest}, calls the
 * core and prints the answer. Most print JSON. Those that run a job or wait print a reply as text, and
 * report through the {@link PluginChannel} meanwhile.
 */
@Command(name = "plugin", hidden = true, description = "Called by the plugin. For internal use.")
public final class PluginCommand implements Callable<Integer> {
    private static final Duration ENDING_PATIENCE = Duration.ofSeconds(60);

    private final Invocation invocation;
    private final PluginChannel channel;

    @Parameters(paramLabel = "OPERATION", description = "What the plugin needs.")
    private String operation = "";

    public PluginCommand(Invocation invocation) {
        this.invocation = invocation;
        this.channel = new PluginChannel(invocation);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        PrintStream out = invocation.out();
        switch (operation) {
            case "limit" -> out.println(limit(request()));
            case "news" -> out.println(news(request()));
            case "pace" -> out.println(pace(request()));
            case "ended" -> out.println(ended(request()));
            case "paused" -> out.println(paused(request()));
            case "plan" -> out.println(new EarlyWork(invocation).offerForPlan(request()));
            case "remember" -> out.println(new EarlyWork(invocation).remember(request()));
            case "review" -> out.println(new EarlyWork(invocation).review(request()));
            case "subagent" -> out.println(new EarlyWork(invocation).offerForSubagent(request()));
            case "run" -> channel.end(run(request()));
            case "wait" -> channel.end(await(request()));
            case "build" -> channel.end(new EarlyWork(invocation).build(request()));
            case "answer" -> channel.end(new EarlyWork(invocation).answer(request()));
            default ->
                throw new WrongUsage("There is no such operation. Run `agent-bridge install` to update the plugin.");
        }
        return ExitCode.OK;
    }

    private PluginRequest request() throws IOException {
        return RecordFiles.read(invocation.terminal().in(), "The plugin's request", PluginRequest.class);
    }

    /** Returns what to offer the user now that a request to the host's own model has failed, or has used up a cap. */
    private ObjectNode limit(PluginRequest request) throws IOException, InterruptedException {
        Offer offer = invocation.bridge().offers().after(request.asFailedTurn());
        return OfferReply.of(offer, request, invocation::localTime);
    }

    /** Returns what to tell the host's model about the jobs that ended while it could not answer. */
    private ObjectNode news(PluginRequest request) throws IOException, InterruptedException {
        if (request.job() != null) {
            // A job that was stopped a moment ago is still recording its changes.
            Outcome unused = invocation.bridge().job(request.job()).await(ENDING_PATIENCE);
        }
        return Json.object()
                .put(
                        "text",
                        invocation
                                .bridge()
                                .missedJobs()
                                .take(request.host(), request.conversation(), request.realDirectory()));
    }

    /**
     * Warns that a cap is being used too fast to last until its reset. Returns a line for the user and a sentence for
     * the model, or an empty object if there is nothing to warn of.
     */
    private ObjectNode pace(PluginRequest request) {
        Offers.PaceAdvice advice = invocation
                .bridge()
                .offers()
                .paceOf(request.host(), request.realDirectory())
                .orElse(null);
        if (advice == null) {
            return Json.object();
        }
        String warning = "the " + advice.cap().title() + " cap is running out before its reset at "
                + invocation.localTime(advice.resetsAt());
        return Json.object()
                .put("line", warning + "; /bridge shows more")
                .put(
                        "text",
                        "agent-bridge: " + warning
                                + ", so give more of the implementation, bulk edits and wide reading to "
                                + advice.other().title() + " with "
                                + advice.other().askTool() + ".")
                .put(
                        "lastsMs",
                        Duration.between(invocation.now(), advice.resetsAt()).toMillis());
    }

    /** Returns a line for each background job that has ended. */
    private ArrayNode ended(PluginRequest request) throws IOException {
        ArrayNode lines = Json.array();
        for (Outcome job : invocation.bridge().background().takeEnded(request.realDirectory())) {
            lines.add("The background job \"" + Excerpts.oneLine(job.subject().title(), 60) + "\" has ended: "
                    + Receipt.state(job) + ". See /bridge jobs " + job.jobId());
        }
        return lines;
    }

    /** Returns the line that tells a new window of a paused queue, or an empty object if it isn't paused. */
    private ObjectNode paused(PluginRequest request) throws IOException {
        ObjectNode reply = Json.object();
        invocation
                .bridge()
                .backlog()
                .state(request.host())
                .pausedNotice("/bridge")
                .ifPresent(line -> reply.put("line", line));
        return reply;
    }

    /** Hands the conversation off, and prints the reply that the plugin puts into it. */
    private Status run(PluginRequest request) throws IOException, InterruptedException {
        Bridge bridge = invocation.bridge();
        HandOffs handOffs = bridge.handOffs();
        HandOff asked = request.asHandOff(handOffs.read(request.live()));
        if (request.background()) {
            Outcome job = handOffs.startInBackground(asked);
            invocation.out().println(TerminalText.plain(announcement(job)));
            return job.status();
        }
        HandOff handOff = withAgentChosen(asked);
        LiveReply reply = new LiveReply(invocation.out(), bridge.redaction().forStream(), handOff.access());
        reply.begin(LiveReply.titleOf(handOff.to(), bridge));
        Outcome outcome = channel.follow(progress -> handOffs.startInConversation(handOff, progress.after(reply)));
        reply.end(outcome);
        return outcome.status();
    }

    /** If {@code auto} means nobody, the job is started anyway, so that it is refused with a receipt like any other. */
    private HandOff withAgentChosen(HandOff handOff) {
        try {
            return invocation.bridge().handOffs().withAgentChosen(handOff);
        } catch (Refusal nobody) {
            return handOff;
        }
    }

    /** Waits for a plan's reset, which the plugin may not do itself. Esc ends this process. */
    private Status await(PluginRequest request) {
        Instant reset = request.resetsAt();
        if (reset == null) {
            throw new WrongUsage("The operation wait needs resetsAt.");
        }
        invocation
                .terminal()
                .err()
                .println("> Waiting for " + request.title() + " until " + invocation.localTime(reset)
                        + ". Esc cancels the wait.");
        Cancellation hostGone = new Cancellation();
        ParentExit.then(hostGone::cancel);
        return invocation.bridge().offers().awaitTime(reset, hostGone) ? Status.OK : Status.CANCELLED;
    }

    private static String announcement(Outcome job) {
        return job.status().isError()
                ? Vocabulary.SLASH_COMMANDS.of(String.valueOf(job.ending().error()))
                : "Job " + job.jobId() + " runs in the background on "
                        + job.target().plan() + ", even if you close this window. /bridge cancel " + job.jobId()
                        + " stops it.";
    }
}
