package dev.agentbridge.mcp.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.host.HostEvent;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.HostTurn;
import dev.agentbridge.agents.host.HostTurn.Mode;
import dev.agentbridge.agents.host.HostTurn.Origin;
import dev.agentbridge.agents.host.TakenTurn;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.handoff.FailedTurn;
import dev.agentbridge.core.handoff.FailedTurn.Cause;
import dev.agentbridge.core.handoff.HandOff;
import dev.agentbridge.core.handoff.LiveConversation;
import dev.agentbridge.core.handoff.Offer;
import dev.agentbridge.core.handoff.OfferText;
import dev.agentbridge.core.handoff.UserConversation;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.mcp.tool.UnlistedTool;
import dev.agentbridge.mcp.tool.UnlistedTool.Answer;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LocalTimes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Decides who answers each prompt of one conversation: the host, or another agent while the host's plan has no room.
 *
 * <p>The host calls us from its hooks. For each prompt we either <em>let it through</em> to the host's model, or
 * <em>stop</em> it and show the user a text of ours, such as another agent's answer.
 *
 * <p>Only the hook for a prompt can show the user anything. So when a request fails at a limit, we queue a prompt of
 * our own in the host, and its hook asks the question and runs the other agent.
 *
 * <p>A wait for a reset takes two turns: one says
 * what we wait for, and the next waits, until the time has come or the user cancels it.
 */
final class HookedConversation {
    /** The prompt with which the user takes the conversation back before the reset. */
    private static final String BACK = Menu.OURS + "back";

    /** A longer prompt would not fit in the hook's context, which is the only place where a stopped prompt is saved. */
    private static final int MOST_PROMPT_BYTES = 16_000;

    /** The vendor's clock may be behind ours, so a host that still refuses at its reset is tried again a few times. */
    private static final int RETRIES = 3;

    private static final Duration RETRY_AFTER = Duration.ofMinutes(1);

    private final Bridge bridge;
    private final HostHooks hooks;
    private final String host;
    private final AtomicReference<Cancellation> latestCall = new AtomicReference<>(new Cancellation());

    /** The present turn's latest prompt. It is null if no person is watching the turn. */
    private HostEvent.@Nullable Prompt attended;

    private @Nullable Instant answeredAt;
    private @Nullable Outage outage;

    /** We offer another agent only once for each cap that is used up. This is when that cap resets. */
    private Instant offeredUntil = Instant.MIN;

    private FailedTurn.@Nullable ChosenTaker agreement;
    private boolean agreedWhileReadOnly;

    /** True while the user's prompts go to another agent. */
    private boolean diverted;

    /** True if the last turn was cut short by a limit, so that somebody has to go on with it. */
    private boolean unfinished;

    /** False if the user has just turned the offer down, so that the host's refusal in this turn doesn't repeat it. */
    private boolean mayOffer;

    private boolean hasEverQueued;
    private boolean hasQueuedInThisTurn;
    private @Nullable Wait wait;
    private int retriesLeft;

    /** The agents that have hit a limit. They are not started again until the user writes, or a wait has ended. */
    private final Set<String> ranOut = new HashSet<>();

    /** The question that the host declined to show, which the user may answer with a prompt. */
    private @Nullable Menu typedMenu;

    /** What we meant to tell the host's model in turns that the user cancelled. The host drops the answer of a cancelled
     * hook, so our next answer repeats it. */
    private String droppedContext = "";

    private record Wait(Instant until, boolean forHost) {}

    /**
     * A prompt that we are deciding about.
     *
     * @param task the user's words, or empty if the prompt only asks us to go on
     */
    private record Turn(HostEvent.Prompt prompt, String task, UnlistedTool.Call call) {}

    HookedConversation(Bridge bridge, HostHooks hooks) {
        this.bridge = bridge;
        this.hooks = hooks;
        this.host = hooks.host().title();
    }

    /** Returns the hook's answer. After a fault of ours the host gets the prompt, unless it would bill the prompt as paid
     * usage and the user has chosen to avoid that. */
    String on(HostEvent event, UnlistedTool.Call call) {
        if (event instanceof HostEvent.Prompt) {
            // The host tells us nothing when it drops a turn whose question is open, so the next prompt ends that call.
            latestCall.getAndSet(call.cancellation()).cancel();
        }
        synchronized (this) {
            try {
                return handle(event, call);
            } catch (IOException | RuntimeException fault) {
                LoggerFactory.getLogger(HookedConversation.class).warn("A hook failed", fault);
                mayOffer = false;
                unfinished = false;
                if (event instanceof HostEvent.Prompt && diverted && isPaid()) {
                    return hooks.stop(
                            "agent-bridge failed, and sent this nowhere: " + describe(fault) + " " + wayBack(), "");
                }
                return event instanceof HostEvent.Prompt && outage != null
                        ? hooks.letThrough("agent-bridge failed, so this goes to " + host + ": " + describe(fault), "")
                        : "";
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return "";
            }
        }
    }

    /** Does what an ordinary prompt needs and changes nothing, so that the first one doesn't wait for classes to load. */
    void warmUp() {
        Outage.shownBy(new HostTurn(Origin.TYPED, Mode.READ_ONLY, List.of(), List.of(), false), bridge.now());
        bridge.missedJobs().wasAway(hooks.host().name(), "");
    }

    void abandon() {
        latestCall.getAndSet(new Cancellation()).cancel();
    }

    private String handle(HostEvent event, UnlistedTool.Call call) throws IOException, InterruptedException {
        if (event instanceof HostEvent.Prompt prompt) {
            return onPrompt(prompt, call);
        }
        if (attended == null || !attended.turn().equals(event.turn())) {
            return "";
        }
        if (event instanceof HostEvent.Limit limit) {
            onLimit(limit, attended, call);
        } else if (!isPaid()) {
            answeredAt = bridge.now();
            retriesLeft = 0;
            forgetOutage();
        }
        return "";
    }

    private void onLimit(HostEvent.Limit limit, HostEvent.Prompt prompt, UnlistedTool.Call call)
            throws IOException, InterruptedException {
        outage = Outage.of(limit);
        // The reset is left out, because only the next turn can tell whether it is the whole plan's or one model's.
        Offer offer = bridge.offers()
                .after(new FailedTurn(
                        live(prompt, Mode.READ_ONLY), Cause.LIMIT, mayOffer, null, answeredAt, agreement));
        if (offer instanceof Offer.Nothing || !bridge.mayDelegate()) {
            return;
        }
        try {
            queueTurn(prompt);
        } catch (IOException failed) {
            // The host ignores this hook's answer, so a question is the only way to say something.
            String notice = host
                    + " is at its usage limit. Send any prompt to carry on. agent-bridge could not do that for you: ";
            call.user().choose("Usage limit", notice + describe(failed), List.of("OK"));
        }
    }

    private String onPrompt(HostEvent.Prompt prompt, UnlistedTool.Call call) throws IOException, InterruptedException {
        boolean joinsTurn = attended != null && attended.turn().equals(prompt.turn());
        attended = null;
        HostTurn start = hooks.turnOf(prompt);
        if (start.origin() == Origin.UNATTENDED) {
            return letThrough(new Turn(prompt, "", call), "");
        }
        attended = prompt;
        mayOffer = true;
        hasQueuedInThisTurn &= joinsTurn;
        if (outage != null && unfinished) {
            outage = outage.seenIn(start, bridge.now());
        }
        if (prompt.text().equals(HostHooks.CARRY_ON) && hasEverQueued) {
            return onOwnTurn(new Turn(prompt, "", call));
        }
        ranOut.clear();
        Optional<String> answered =
                start.origin() == Origin.TYPED ? onCommand(new Turn(prompt, "", call)) : Optional.empty();
        return answered.isPresent()
                ? answered.get()
                : onUsersPrompt(new Turn(prompt, prompt.text(), call), start, joinsTurn);
    }

    /** Returns empty unless the prompt is one of the few that are addressed to us. */
    private Optional<String> onCommand(Turn turn) throws IOException, InterruptedException {
        Optional<Menu.Item> picked = typedMenu == null
                ? Optional.empty()
                : typedMenu.pickedBy(turn.prompt().text());
        if (picked.isPresent()) {
            typedMenu = null;
            unfinished = outage != null && outage.cause() != Cause.CAP_FULL;
            return Optional.of(take(picked.get(), turn));
        }
        if (outage != null && turn.prompt().text().strip().equalsIgnoreCase(BACK)) {
            forgetOutage();
            return Optional.of(stop(turn, "Your next prompt goes to " + host + ".", ""));
        }
        return Optional.empty();
    }

    private String onUsersPrompt(Turn turn, HostTurn start, boolean joinsTurn)
            throws IOException, InterruptedException {
        HostEvent.Prompt prompt = turn.prompt();
        if (outage != null && !diverted && !unfinished && outage.isOver(bridge.now())) {
            forgetOutage();
        }
        Optional<Outage> newlyFull = outage == null && bridge.now().isAfter(offeredUntil)
                ? Outage.shownBy(start, bridge.now())
                : Optional.empty();
        Outage present = newlyFull.orElse(outage);
        if (present == null || !(diverted || unfinished || newlyFull.isPresent()) || !bridge.mayDelegate()) {
            return letThrough(turn, "");
        }
        if (prompt.hasImages() || prompt.text().getBytes(UTF_8).length > MOST_PROMPT_BYTES) {
            return onPromptForHostOnly(turn, present);
        }
        boolean isPaid = present.cause() == Cause.PAID;
        // Two kinds of prompt go to the host even so. One that was typed during a turn would stay in the host's list of
        // waiting prompts if we stopped it. And if a limit has no known end, only a request shows whether it is over.
        if ((joinsTurn && !isPaid) || (present.planIsBackAt() == null && !unfinished)) {
            return letThrough(turn, "");
        }
        outage = present;
        wait = null;
        if (!unfinished && (present.isOver(bridge.now()) || hostHasRoom())) {
            markOffered(present);
            return giveBack(turn);
        }
        return decide(turn);
    }

    /**
     * Deals with a prompt that has images or is too long, which a hook can't pass on. We let it through, because a host
     * at its limit saves it before refusing it, and the other agent then gets it with the conversation. A host on paid
     * usage would answer it instead, so it is stopped if the user has chosen another agent.
     */
    private String onPromptForHostOnly(Turn turn, Outage present) throws IOException {
        if (present.cause() != Cause.PAID || present.isOver(bridge.now())) {
            return letThrough(turn, "");
        }
        String cause = "a prompt with images or over 16 KB can't be passed on";
        if (!diverted) {
            return letThrough(turn, host + " answers this on paid usage, because " + cause + ".");
        }
        return stop(
                new Turn(turn.prompt(), "", turn.call()),
                "Nothing was sent, because " + cause + ", and " + host
                        + " would bill it as paid usage. Press Up to get it back, and name a file's path in place of the image or the long text. "
                        + wayBack(),
                "");
    }

    private String onOwnTurn(Turn turn) throws IOException, InterruptedException {
        if (!unfinished) {
            return stop(turn, "There is nothing left to carry on.", "");
        }
        if (wait == null && outage != null && outage.endsAt() == null && retriesLeft > 0) {
            retriesLeft--;
            wait = new Wait(bridge.now().plus(RETRY_AFTER), true);
        } else if (wait != null && wait.forHost()) {
            retriesLeft = RETRIES;
        }
        Wait begun = wait;
        wait = null;
        if (begun != null
                && !bridge.offers().awaitTime(begun.until(), turn.call().cancellation())) {
            // A user who cancels a wait has not agreed to pay, so their next prompts are still kept from paid usage.
            unfinished = false;
            if (!isPaid()) {
                forgetOutage();
            }
            return "";
        }
        if (begun != null) {
            ranOut.clear();
        }
        return begun != null && begun.forHost() ? giveBack(turn) : decide(turn);
    }

    /** Finds out who goes on, asking the user if need be. The mode is read afresh, since the user may have changed it. */
    private String decide(Turn turn) throws IOException, InterruptedException {
        Outage present = outage;
        if (present == null || present.isOver(bridge.now())) {
            return giveBack(turn);
        }
        markOffered(present);
        Mode mode = hooks.turnOf(turn.prompt()).mode();
        if (agreedWhileReadOnly && mode != Mode.READ_ONLY) {
            // The question could offer no edits then, so it is asked again.
            agreement = null;
            agreedWhileReadOnly = false;
        }
        Offer offer = bridge.offers()
                .after(new FailedTurn(
                        live(turn.prompt(), mode),
                        present.cause(),
                        true,
                        present.planIsBackAt(),
                        answeredAt,
                        agreement));
        String note = new OfferText(this::localTime)
                .note(offer)
                .map(Vocabulary.CHAT::of)
                .orElse("");
        if (offer instanceof Offer.CarryOn agreed) {
            return carryOn(turn, agreed, mode, note);
        }
        boolean nobodyCan = offer instanceof Offer.NobodyCan || offer instanceof Offer.HostIsBackFirst;
        if (nobodyCan && present.cause() == Cause.CAP_FULL) {
            // The host may answer yet. If it refuses, the wait is offered then.
            return giveBack(turn);
        }
        boolean wantsNoQuestion = agreement != null
                || (bridge.offers().isAnsweredBeforehand() && (!isPaid() || offer instanceof Offer.HostIsBackFirst));
        if (nobodyCan && present.endsAt() != null && wantsNoQuestion) {
            diverted |= isPaid();
            return announce(turn, new Wait(present.endsAt(), true), note + "\n" + goesOnAt(present.endsAt()));
        }
        boolean asks = offer instanceof Offer.Ask
                || nobodyCan
                || (offer instanceof Offer.Broken && turn.task().isEmpty());
        Optional<Menu> menu = asks ? Menu.of(offer, host, present, mode, this::localTime) : Optional.empty();
        if (menu.isPresent()) {
            return ask(turn, menu.get());
        }
        return diverted && !(offer instanceof Offer.Nothing)
                ? fallToHostUnlessPaid(turn, note)
                : fallToHost(turn, note);
    }

    private String ask(Turn turn, Menu menu) throws IOException, InterruptedException {
        Answer answer = turn.call().user().choose("Usage limit", menu.question(), menu.labels());
        typedMenu = answer instanceof Answer.Declined ? menu : null;
        if (answer instanceof Answer.Chosen chosen) {
            return take(menu.items().get(chosen.index()), turn);
        }
        return fallToHostUnlessPaid(turn, typedMenu == null ? "" : menu.asText());
    }

    private String take(Menu.Item item, Turn turn) throws IOException, InterruptedException {
        boolean hasWork = unfinished || !turn.task().isEmpty();
        if (item instanceof Menu.Item.Agree agree) {
            agreement = agree.agreement();
            agreedWhileReadOnly = hooks.turnOf(turn.prompt()).mode() == Mode.READ_ONLY;
            diverted = true;
            return hasWork ? decide(turn) : stop(turn, "Your next prompts go to the other agent. " + wayBack(), "");
        }
        Instant end = outage == null ? null : outage.endsAt();
        if (item instanceof Menu.Item.WaitForHost && end != null) {
            return announce(turn, new Wait(end, true), goesOnAt(end));
        }
        return fallToHost(turn, "");
    }

    private String carryOn(Turn turn, Offer.CarryOn agreed, Mode mode, String note)
            throws IOException, InterruptedException {
        Offer.Taker taker = agreed.taker();
        diverted = true;
        if (taker.backAt() != null && taker.backAt().isAfter(bridge.now())) {
            return announce(turn, new Wait(taker.backAt(), false), note);
        }
        if (ranOut.contains(taker.to().agent())) {
            return fallToHostUnlessPaid(
                    turn, OfferText.title(taker) + " has just run out, so it is not tried again by itself.");
        }
        unfinished = false;
        UserConversation conversation = bridge.handOffs().read(live(turn.prompt(), mode));
        // The file's next row will be our record of this prompt. Counting it as sent keeps the agent from getting it
        // twice.
        conversation.collected().nextRow();
        Job job = bridge.handOffs()
                .startInConversation(
                        new HandOff(conversation, taker.to(), agreed.access(), turn.task(), false), Observer.NONE);
        turn.call().cancellation().onCancel(job::cancel);
        Outcome outcome = job.await();
        String title =
                outcome.agent().equals(taker.to().agent()) ? OfferText.title(taker) : bridge.titleOf(outcome.agent());
        JobText text = new JobText(title, agreed.access(), outcome);
        // The core reports a cancelled job along with the others that the host has missed.
        return stop(
                turn,
                text.forUser() + "\n\n" + afterJob(turn, outcome, taker),
                outcome.status() == Status.CANCELLED ? "" : text.forModel());
    }

    /** Returns the reply's last line. If every agent has run out, it also starts the turn that finds out what is next. */
    private String afterJob(Turn turn, Outcome outcome, Offer.Taker taker) {
        if (outcome.status() != Status.USAGE_LIMIT || turn.call().cancellation().isCancelled()) {
            return (outcome.status().isError() ? "To carry on, ask again. Your prompt is kept. " : "") + wayBack();
        }
        ranOut.add(taker.to().agent());
        try {
            queueTurn(turn.prompt());
            return "";
        } catch (IOException failed) {
            return "Send any prompt to carry on. agent-bridge could not do that for you: " + describe(failed);
        }
    }

    private String announce(Turn turn, Wait next, String words) throws IOException {
        queueTurn(turn.prompt());
        wait = next;
        return stop(
                turn, words + " Keep this window open. Esc cancels the wait." + (isPaid() ? " " + wayBack() : ""), "");
    }

    private void queueTurn(HostEvent.Prompt prompt) throws IOException {
        unfinished = true;
        if (!hasQueuedInThisTurn) {
            hooks.queueTurn(prompt.conversation());
            hasQueuedInThisTurn = true;
            hasEverQueued = true;
        }
    }

    /** Used when no other agent takes the prompt, and the user has not chosen the host. It stops one that would be billed. */
    private String fallToHostUnlessPaid(Turn turn, String notice) throws IOException {
        if (!isPaid()) {
            return fallToHost(turn, notice);
        }
        diverted = true;
        unfinished = false;
        return stop(
                turn,
                notice + "\n\nNothing was sent to " + host + ", because it would be billed as paid usage. " + wayBack(),
                "");
    }

    private boolean isPaid() {
        return outage != null && outage.cause() == Cause.PAID;
    }

    /** Used when no other agent takes the prompt. The user's own prompt goes to the host, and one that we queued is stopped. */
    private String fallToHost(Turn turn, String notice) throws IOException {
        mayOffer = outage == null || outage.cause() != Cause.LIMIT;
        unfinished = false;
        diverted = false;
        if (turn.task().isEmpty() || turn.call().cancellation().isCancelled()) {
            return stop(
                    turn, notice.isEmpty() ? "Nobody carries on. Your next prompt goes to " + host + "." : notice, "");
        }
        return letThrough(turn, notice);
    }

    /** Tries the host again. The user's choice of another agent is kept until the host has really answered. */
    private String giveBack(Turn turn) throws IOException {
        outage = null;
        diverted = false;
        unfinished = false;
        typedMenu = null;
        boolean wasCommand = turn.task().isEmpty() && !turn.prompt().text().equals(HostHooks.CARRY_ON);
        return wasCommand ? stop(turn, host + " is back, and gets your next prompt.", "") : letThrough(turn, "");
    }

    private void forgetOutage() {
        outage = null;
        agreement = null;
        agreedWhileReadOnly = false;
        diverted = false;
        unfinished = false;
        wait = null;
        typedMenu = null;
    }

    private void markOffered(Outage present) {
        offeredUntil = Objects.requireNonNullElse(present.planIsBackAt(), offeredUntil);
    }

    /** A plan can have room before its reset, as after an upgrade. */
    private boolean hostHasRoom() {
        List<CapUse> caps = hooks.capsNow();
        return !caps.isEmpty() && caps.stream().noneMatch(CapUse::isSpent);
    }

    private String letThrough(Turn turn, String notice) throws IOException {
        HostEvent.Prompt prompt = turn.prompt();
        String name = hooks.host().name();
        String news = bridge.missedJobs().wasAway(name, prompt.conversation())
                ? bridge.missedJobs().take(name, prompt.conversation(), Folders.real(prompt.directory()))
                : "";
        String context = droppedContext.isEmpty() ? news : droppedContext + "\n" + news;
        droppedContext = turn.call().cancellation().isCancelled() ? context : "";
        return hooks.letThrough(notice, context);
    }

    private String stop(Turn turn, String shown, String reply) {
        String context = droppedContext + new TakenTurn(turn.task(), reply).text();
        droppedContext = turn.call().cancellation().isCancelled() ? context : "";
        return hooks.stop(shown.strip(), context);
    }

    private LiveConversation live(HostEvent.Prompt prompt, Mode mode) {
        return new LiveConversation(
                hooks.host().name(),
                prompt.conversation(),
                Folders.real(prompt.directory()),
                prompt.file(),
                "",
                mode == Mode.READ_ONLY);
    }

    private String goesOnAt(Instant time) {
        return "The work goes on in " + host + " at " + localTime(time) + ".";
    }

    private String wayBack() {
        Instant end = outage == null ? null : outage.planIsBackAt();
        return end == null
                ? "Each prompt tries " + host + " first."
                : host + " gets your prompts again at " + localTime(end) + ", or when you send \"" + BACK + "\".";
    }

    private String localTime(Instant time) {
        return LocalTimes.of(time, bridge.now());
    }

    private String describe(Exception fault) {
        return bridge.redaction().hide(Excerpts.oneLine(Objects.toString(fault.getMessage(), fault.toString()), 400));
    }
}
