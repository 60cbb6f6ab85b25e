package dev.agentbridge.cli.plugin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.handoff.HandOff;
import dev.agentbridge.core.handoff.HandOffs;
import dev.agentbridge.core.handoff.Offer;
import dev.agentbridge.core.handoff.Offers;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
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
 * core and prints the answer. The operations {@code run} and {@code wait} take long, so they write each step to stderr as "> STEP", and then "= STATUS". The others print JSON.
 */
@Command(name = "plugin", hidden = true, description = "Called by the plugin. For internal use.")
public final class PluginCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "OPERATION", description = "limit, run, wait, ended, news or pace.")
    private String operation = "";

    public PluginCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        PrintStream out = invocation.out();
        switch (operation) {
            case "limit" -> out.println(limit(request()));
            case "news" -> out.println(news(request()));
            case "pace" -> out.println(pace(request()));
            case "ended" -> out.println(ended(request()));
            case "run" -> report(run(request()));
            case "wait" -> report(await(request()));
            default -> throw new WrongUsage("The operations are limit, run, wait, ended, news and pace.");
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
    private ObjectNode news(PluginRequest request) throws IOException {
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
        reply.begin(titleOf(handOff.to()));
        // The host sends SIGTERM when its user presses Esc. A host that is killed sends nothing, so we also watch for
        // its exit.
        Outcome outcome = ProgressLine.follow(invocation, "TERM", progress -> {
            Job job = handOffs.startInConversation(handOff, progress.after(reply));
            ParentExit.then(job::cancel);
            return job;
        });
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

    private String titleOf(Target to) {
        return to.isAuto()
                ? "No agent"
                : invocation.bridge().titleOf(to.agent()) + (to.account() == null ? "" : " (" + to.account() + ")");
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

    private void report(Status status) {
        invocation.terminal().err().println("= " + status.wireName());
    }

    private static String announcement(Outcome job) {
        return job.status().isError()
                ? String.valueOf(job.ending().error())
                : "Job " + job.jobId() + " runs in the background on "
                        + job.target().plan() + ", even if you close this window. /bridge cancel " + job.jobId()
                        + " stops it.";
    }
}
