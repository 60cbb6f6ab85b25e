package dev.agentbridge.core.handoff;

import static dev.agentbridge.testing.ClaudeFile.reply;
import static dev.agentbridge.testing.ClaudeFile.user;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.ClaudeFile;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OffersTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final OfferText WORDS =
            new OfferText(time -> "+" + Duration.between(START, time).toHours() + "h");
    private static final FailedTurn.ChosenTaker CURSOR_READS =
            new FailedTurn.ChosenTaker(Target.parse("cursor"), Access.READ);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    /** The hour at which each agent that is out of room will be back. */
    private final Map<String, Integer> backAt = new ConcurrentHashMap<>();

    private StandIn cursor;
    private Rig rig;

    @BeforeEach
    void converse() throws IOException {
        cursor = sandbox.cursor("");
        sandbox.claude("");
        sandbox.standIn("codex", "");
        sandbox.write("a.txt", "one\n");
        sandbox.commitAll();
        ClaudeFile.write(sandbox, "talk", 0, user("Build the parser."), reply("I began."));
        configure("{'fallback': ['claude', 'cursor', 'codex']}");
        rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            if (brief.access().mayWrite()) {
                sandbox.write(agent.name() + ".txt", "by " + agent.name() + "\n");
            }
            Integer hour = backAt.get(agent.name());
            String session = agent.name().equals("codex") ? "00000000-0000-7000-8000-000000000000" : "s";
            return hour == null
                    ? Rig.ok().withSessionId(session)
                    : Ending.error(Status.USAGE_LIMIT, "limit").withLimitResetsAt(hour(hour));
        });
    }

    @Test
    void theQuestionOffersEveryPlanWithItsRoom() throws Exception {
        new LimitStore(sandbox.state(), Account.usual("codex"))
                .saveCaps(List.of(new CapUse("five_hour", 0.93, hour(2))), START);

        Offer.Ask ask = (Offer.Ask) offer(null);

        assertThat(ask.takers())
                .flatMap(taker -> taker.accesses().stream()
                        .map(access -> WORDS.label(taker, access))
                        .toList())
                .containsExactly(
                        "Carry on in Cursor, with edits",
                        "Carry on in Cursor, read-only",
                        "Carry on in Codex, with edits",
                        "Carry on in Codex, read-only");
        assertThat(WORDS.question(ask))
                .contains(
                        "until +4h",
                        "Cursor: no known limit",
                        "Codex: 7% of its 5-hour cap left",
                        "the next on your list goes on");
    }

    @Test
    void whenAllAreCappedTheOneThatIsBackFirstIsOffered() throws Exception {
        backAt.putAll(Map.of("cursor", 500, "codex", 2));
        assertThat(handOff("cursor", Access.READ).status()).isEqualTo(Status.USAGE_LIMIT);

        assertThat(WORDS.question((Offer.Ask) offer(null))).contains("Codex is back first, at +2h.", "by itself");
        Offer.CarryOn wait = (Offer.CarryOn) offer(CURSOR_READS);
        assertThat(WORDS.label(wait.taker(), wait.access())).isEqualTo("Carry on in Codex at +2h, read-only");
        assertThat(WORDS.note(offer(FailedTurn.Cause.LIMIT, hour(1), null)))
                .get()
                .asString()
                .contains("Claude Code is back first, at +1h", "codex is at its usage limit until +2h");
        assertThat(offer(FailedTurn.Cause.PAID, hour(4), null)).isInstanceOf(Offer.NobodyCan.class);
        assertThat(offer(FailedTurn.Cause.PAID, hour(4), CURSOR_READS)).isEqualTo(wait);
        assertThat(offer(FailedTurn.Cause.PAID, hour(1), CURSOR_READS)).isInstanceOf(Offer.HostIsBackFirst.class);
    }

    @Test
    void theWaitEndsAtItsTimeOfDayOrWhenCancelled() {
        Cancellation escape = new Cancellation();
        assertThat(rig.bridge.offers().awaitTime(START, escape)).isTrue();
        escape.cancel();
        assertThat(rig.bridge.offers().awaitTime(hour(1), escape)).isFalse();
    }

    @Test
    void anAgentThatIsNotOnTheListGetsNothingWithoutAQuestion() throws Exception {
        configure("{'on_cap': 'write'}");
        assertThat(((Offer.CarryOn) offer(null)).taker().to()).hasToString("cursor");

        backAt.put("cursor", 2);
        handOff("cursor", Access.FULL);
        assertThat(rig.startedTargets()).containsExactly("cursor");
        assertThat(((Offer.Ask) offer(CURSOR_READS)).takers())
                .map(taker -> taker.agent().name())
                .containsExactly("codex");

        Files.delete(cursor.executable());
        assertThat(offer(null)).isInstanceOf(Offer.Ask.class);
    }

    @Test
    void theNextOnTheListGoesOnWithTheEditsAndTheWholeConversationAndThenKeepsIt() throws Exception {
        handOff("cursor", Access.READ);
        ClaudeFile.write(sandbox, "talk", 0, user("Build the parser."), reply("I began."), user("Add tests."));
        backAt.put("cursor", 500);

        Outcome job = handOff("cursor", Access.FULL);

        assertThat(rig.startedTargets()).containsExactly("cursor", "cursor", "codex");
        assertThat(rig.started.get(1).task()).contains("Add tests.").doesNotContain("Build the parser.");
        assertThat(rig.started.get(2).task()).contains("Build the parser.", "Add tests.", "+by cursor");
        assertThat(rig.started.get(2).sessionId()).isNull();
        assertThat(job.changedPaths()).containsExactly("codex.txt", "cursor.txt");
        rig.now = START.plus(Duration.ofMinutes(20));
        Offer.CarryOn next = (Offer.CarryOn) offer(CURSOR_READS);
        assertThat(WORDS.label(next.taker(), next.access())).isEqualTo("Carry on in Codex, read-only");
    }

    @Test
    void theSuccessorIsNotShownWhatOnlyTheFirstAgentMaySee() throws Exception {
        configure("{'fallback': ['codex', 'cursor']}");
        sandbox.write(
                sandbox.home().resolve(".cursor/cli-config.json"), "{\"permissions\": {\"deny\": [\"Read(a.txt)\"]}}");
        sandbox.write("a.txt", "the salaries of everyone\n");
        backAt.put("codex", 2);

        handOff("codex", Access.READ);

        assertThat(rig.startedTargets()).containsExactly("codex", "cursor");
        assertThat(rig.started.get(0).task()).contains("the salaries");
        assertThat(rig.started.get(1).task()).contains("Build the parser.").doesNotContain("the salaries");
        assertThat(rig.started.get(1).access()).isEqualTo(Access.READ);
    }

    @Test
    void aRepositoryThatTheConversationTouchedKeepsItsForbiddenAgentOutOfTheLine() throws Exception {
        Path other = sandbox.write(
                        sandbox.root().resolve("other/.agent-bridge.json"),
                        "{\"allowed_agents\": [\"claude\", \"cursor\"]}")
                .resolveSibling("x.txt");
        ClaudeFile.write(
                sandbox,
                "talk",
                0,
                user("Look."),
                ClaudeFile.call("1", "Read", "file_path", other.toString()),
                reply("Seen."));
        backAt.put("cursor", 500);

        assertThat(handOff("cursor", Access.READ).status()).isEqualTo(Status.USAGE_LIMIT);
        assertThat(rig.startedTargets()).containsExactly("cursor");
    }

    @Test
    void autoNeverHandsAConversationToItsOwnHost() throws Exception {
        assertThat(Receipt.of(handOff("auto", Access.READ))).contains("agent: cursor", "auto chose cursor");
    }

    @Test
    void paidUsageIsNotRememberedAsARefusal() throws Exception {
        new LimitStore(sandbox.state(), Account.usual("claude"))
                .saveCaps(List.of(new CapUse("five_hour", 1, hour(4))), START);

        assertThat(WORDS.question((Offer.Ask) offer(FailedTurn.Cause.PAID, hour(4), null)))
                .contains("billed as paid usage until +4h");
        assertThat(rig.submit(Rig.request("Go.").agent("claude").mayFallBack(false))
                        .await()
                        .ending()
                        .error())
                .contains("paid_usage");
    }

    private Outcome handOff(String to, Access access) throws Exception {
        HandOffs handOffs = rig.bridge.handOffs();
        return handOffs.startInConversation(
                        new HandOff(handOffs.read(live()), Target.parse(to), access, "", false), Observer.NONE)
                .await();
    }

    private Offer offer(FailedTurn.ChosenTaker agreed) throws Exception {
        return offer(FailedTurn.Cause.LIMIT, hour(4), agreed);
    }

    private Offer offer(FailedTurn.Cause cause, Instant resetsAt, FailedTurn.ChosenTaker agreed) throws Exception {
        return rig.bridge.offers().after(new FailedTurn(live(), cause, true, resetsAt, START.minusSeconds(60), agreed));
    }

    private LiveConversation live() {
        return new LiveConversation("claude", "talk", sandbox.workspace(), ClaudeFile.path(sandbox, "talk"), "", null);
    }

    private static Instant hour(int number) {
        return START.plus(Duration.ofHours(number));
    }

    private void configure(String json) {
        sandbox.write(sandbox.state().resolve("config.json"), json.replace('\'', '"'));
    }
}
