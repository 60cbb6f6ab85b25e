package dev.agentbridge.cli.plugin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.handoff.EarlyOffer;
import dev.agentbridge.core.handoff.HandOff;
import dev.agentbridge.core.handoff.Offer;
import dev.agentbridge.core.handoff.OfferText;
import dev.agentbridge.core.handoff.PlanReview;
import dev.agentbridge.core.handoff.Subagents;
import dev.agentbridge.install.PlanAnswer;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The plugin's operations for the work that moves before the host is capped: approved plans and reading subagents. */
final class EarlyWork {
    private static final Duration DIFF_PATIENCE = Duration.ofSeconds(60);

    private final Invocation invocation;
    private final Bridge bridge;
    private final PluginChannel channel;
    private final EarlyOfferReply words;

    EarlyWork(Invocation invocation) {
        this.invocation = invocation;
        this.bridge = invocation.bridge();
        this.channel = new PluginChannel(invocation);
        this.words = new EarlyOfferReply(invocation::localTime);
    }

    ObjectNode offerForPlan(PluginRequest request) throws IOException, InterruptedException {
        EarlyOffer offer = bridge.earlyOffers().forPlan(request.live(), request.approvedPlan(), request.mayAsk());
        return words.ofPlan(offer, request.approvedPlan());
    }

    /** Saves the user's answer about who builds plans. If that fails they only get a note, so that the build still runs. */
    ObjectNode remember(PluginRequest request) {
        Target builder = request.target();
        try {
            Path file = PlanAnswer.save(
                    invocation.vendors(),
                    invocation.layout(),
                    request.host(),
                    builder == null ? null : builder.agent());
            return Json.object().put("note", "Saved. To be asked again, remove \"on_plan\" from " + file + ".");
        } catch (IOException | Refusal e) {
            return Json.object()
                    .put("note", "Your answer could not be saved, so you will be asked again: " + e.getMessage());
        }
    }

    /** Has the plan built, prints the reply, and tells the plugin if there is anything to review. */
    Status build(PluginRequest request) throws IOException, InterruptedException {
        HandOff handOff =
                request.asHandOff(bridge.handOffs().read(request.live())).building(request.approvedPlan());
        BuildReply reply = new BuildReply(channel::tellUser, bridge.redaction().forStream());
        Outcome ended =
                channel.follow(progress -> bridge.handOffs().startInConversation(handOff, progress.after(reply)));
        Outcome build = bridge.asShownTo(request.host(), ended);
        invocation
                .out()
                .print(reply.end(build, LiveReply.titleOf(build.target(), bridge), bridge.titleOf(request.host())));
        if (PlanReview.isDue(build)) {
            channel.send("toReview", build.jobId());
        }
        return build.status();
    }

    /** Returns what the host's model needs for its review, or an empty object if the build has been undone meanwhile. */
    ObjectNode review(PluginRequest request) {
        Outcome build = bridge.asShownTo(
                request.host(), bridge.job(request.requireJob(), request.host()).current());
        return PlanReview.isDue(build)
                ? Json.object().put("text", TerminalText.plain(PlanReview.of(build, diff(build, request.host()))))
                : Json.object();
    }

    ObjectNode offerForSubagent(PluginRequest request) throws IOException, InterruptedException {
        return words.ofSubagent(bridge.subagents()
                .offer(request.live(), request.requireSubagent(), request.target(), request.mayAsk()));
    }

    /** Prints another agent's answer for a subagent. With any status but {@code ok}, the host's own subagent runs. */
    Status answer(PluginRequest request) throws IOException, InterruptedException {
        Subagents subagents = bridge.subagents();
        EarlyOffer offer = subagents.offer(request.live(), request.requireSubagent(), request.target(), false);
        String stays = bridge.titleOf(request.host()) + " runs this subagent itself. ";
        if (!(offer instanceof EarlyOffer.Go go)) {
            words.obstacle(offer).ifPresent(why -> channel.send("note", stays + why));
            return Status.REFUSED;
        }
        Offer.Taker taker = go.taker();
        JobRequest asked = subagents.request(request.live(), request.requireSubagent(), taker.to());
        Outcome job = channel.followQuietly(observer -> bridge.submit(asked, observer));
        Optional<String> objection = subagents.objectionTo(job, request.live());
        if (objection.isPresent()) {
            channel.send(
                    "note",
                    stays + OfferText.title(taker) + " gave no answer (/bridge jobs " + job.jobId() + "). "
                            + Excerpts.oneLine(Vocabulary.SLASH_COMMANDS.of(objection.get()), 200));
            return job.status() == Status.OK ? Status.FAILED : job.status();
        }
        Optional.ofNullable(job.ending().sessionId()).ifPresent(session -> channel.send("sessionId", session));
        invocation
                .out()
                .print(TerminalText.plain(LiveReply.heading(OfferText.title(taker), job.access())
                        + " answered in this subagent's place:\n\n"
                        + job.ending().answer().strip() + "\n\n"
                        + LiveReply.receipt(bridge.asShownTo(request.host(), job), "")));
        return Status.OK;
    }

    private Optional<Page> diff(Outcome build, String host) {
        try {
            return bridge.diff(build, new DiffRequest(List.of(), 0, PlanReview.MAX_DIFF_BYTES, DIFF_PATIENCE), host);
        } catch (Refusal notRecorded) {
            return Optional.empty();
        }
    }
}
