package dev.agentbridge.core.plans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.NextStep;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.text.LocalTimes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AutoTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Map<String, Ending> endings = new ConcurrentHashMap<>();
    private final CountDownLatch gate = new CountDownLatch(1);
    private StandIn codex;
    private Rig rig;

    @BeforeEach
    void installThreeAgents() {
        sandbox.cursor("");
        sandbox.claude("");
        codex = sandbox.standIn("codex", "");
        configure("{'fallback': ['claude', 'codex', 'cursor']}");
        rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            if (brief.task().equals("Block.")) {
                Waits.until("the gate opens", () -> gate.getCount() == 0);
            }
            return endings.getOrDefault(agent.name(), Rig.ok());
        });
    }

    /** Each reading is of a five-hour cap with one hour to go, so that 80% is exactly on pace. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0.5 | 0.5 | 'claude', 'codex' | claude | auto chose claude, the first on your list.",
                "0.9 | 0.5 | 'claude', 'codex' | codex | claude: 90% of its 5-hour cap is used, and the last 10% is your reserve.",
                "0.85 | 0.5 | 'claude', 'codex' | codex | claude: its 5-hour cap is 85% used, and is running out before its reset.",
                "0.85 | 0.86 | 'claude', 'codex' | claude | auto chose claude, since no plan will last longer.",
                "0.95 | 0.86 | 'claude', 'codex' | codex | auto chose codex, since no plan will last longer.",
                "1 | 0.85 | 'claude', 'codex', 'cursor' | cursor | claude is at its usage limit until RESET."
            },
            quoteCharacter = '`')
    void itTakesTheFirstPlanThatWillLastAndSaysWhy(
            double claude, double other, String list, String chosen, String reason)
            throws InterruptedException, IOException {
        configure("{'fallback': [" + list + "]}");
        read("claude", claude);
        read("codex", other);

        Outcome job = auto();

        assertThat(rig.startedTargets()).containsExactly(chosen);
        assertThat(job.ending().notes())
                .singleElement()
                .asString()
                .contains(reason.replace("RESET", LocalTimes.withDay(rig.now.plusSeconds(3600))));
        assertThat(codex.calls()).isEmpty();
    }

    @Test
    void theReserveIsKeptFromAutoAndItsSuccessorsButNotFromTheUser() throws InterruptedException, IOException {
        configure("{'fallback': ['cursor', 'claude'], 'reserve': 30}");
        read("claude", 0.7);
        endings.put("cursor", Ending.error(Status.USAGE_LIMIT, "limit"));

        assertThat(auto().status()).isEqualTo(Status.USAGE_LIMIT);
        assertThat(auto().ending().error())
                .contains("cursor is at its usage limit.", "last 30% is your reserve", "name its agent");
        assertThat(rig.submit(Rig.request("Go.")).await().agent()).isEqualTo("claude");
    }

    @Test
    void withNoListItMeansTheOnlyAgentOrIsRefused() throws InterruptedException, IOException {
        configure("{}");
        assertThat(auto().ending().error()).contains("cursor, claude or codex", "install --agents cursor,claude,codex");

        Files.delete(codex.executable());
        assertThat(auto().status()).isEqualTo(Status.REFUSED);
        assertThat(rig.started).isEmpty();
        assertThat(rig.submit(Rig.request("Go.").agent("auto").host("claude"))
                        .await()
                        .agent())
                .isEqualTo("cursor");
    }

    @Test
    void anAgentThatIsForbiddenOrLoggedOutIsPassedOverUntilItLogsIn() throws InterruptedException {
        configure("{'fallback': ['claude', 'codex', 'cursor'], 'allowed_agents': ['codex', 'cursor']}");
        sandbox.standIn("codex", "echo 'Not logged in' >&2");
        assertThat(auto().ending().notes().get(0))
                .contains("auto chose cursor", "allowed_agents", "codex: it is not logged in. Run `codex login`.");

        sandbox.standIn("codex", "echo 'Logged in using ChatGPT' >&2");
        assertThat(auto().agent()).isEqualTo("codex");
    }

    @Test
    void aRunThatFindsItsAgentLoggedOutMovesOn() throws InterruptedException {
        configure("{'fallback': ['cursor', 'claude']}");
        endings.put("cursor", Ending.error(Status.AUTH_REQUIRED, "Log in."));

        assertThat(auto().agent()).isEqualTo("claude");
        assertThat(rig.submit(Rig.request("Go.")).await().status()).isEqualTo(Status.AUTH_REQUIRED);
    }

    @Test
    void aJobThatWaitedInLineIsGivenToThePlanThatHasRoomWhenItStarts() throws InterruptedException, IOException {
        read("claude", 0.5);
        read("codex", 0.5);
        rig.submit(Rig.request("Block."));
        Job waiting = rig.submit(Rig.request("Go.").agent("auto"));
        Waits.until("the job waits", () -> waiting.current().activity().queued());

        read("claude", 0.95);
        gate.countDown();

        assertThat(Receipt.of(waiting.await()))
                .contains("agent: codex", "auto chose codex")
                .doesNotContain("auto chose claude", "handed over");
        assertThat(rig.startedTargets()).containsExactly("cursor", "codex");
    }

    @Test
    void aStaleReadingIsRenewedOnlyWhenTheChoiceDependsOnIt() throws InterruptedException, IOException {
        Path asked = silenceCodex();
        configure("{'fallback': ['cursor', 'codex'], 'paid_usage': true}");
        read("codex", 0.5);
        rig.now = rig.now.plus(Duration.ofMinutes(6));
        auto();
        assertThat(asked).doesNotExist();

        configure("{'fallback': ['codex', 'cursor'], 'paid_usage': true}");
        assertThat(auto().agent()).isEqualTo("codex");
        assertThat(asked).content().contains("app-server");
    }

    @Test
    void aModelsOwnCapCountsForTheEntryThatNamesThatModel() throws InterruptedException, IOException {
        configure("{'fallback': ['claude:opus', 'claude:sonnet']}");
        new LimitStore(sandbox.state(), Account.usual("claude"))
                .saveCaps(List.of(new CapUse("seven_day_opus", 0.95, rig.now.plus(Duration.ofHours(1)))), rig.now);

        assertThat(auto().model()).isEqualTo("sonnet");
    }

    @Test
    void withNoRoomAnywhereNoAgentIsNamedAndAnEditorStillStarts() throws InterruptedException, IOException {
        configure("{'fallback': ['claude', 'codex']}");
        read("claude", 1);
        read("codex", 1);

        Outcome job = auto();

        assertThat(Receipt.of(job)).contains("usage_limit").doesNotContain("agent:");
        assertThat(NextStep.asCommand(job)).isEmpty();
        assertThat(rig.bridge.meantBy(Target.parse("auto")).agent()).isEqualTo("claude");
    }

    @Test
    void onlyAReportThatInsistsAsksASilentCliAgain() {
        Path asked = silenceCodex();

        rig.bridge.refreshCaps(false);
        rig.bridge.refreshCaps(false);
        assertThat(asked).hasContent("app-server");

        rig.bridge.refreshCaps(true);
        assertThat(asked).hasContent("app-server\napp-server");
    }

    /** Makes Codex end without an answer, and returns the file that lists what it was asked. */
    private Path silenceCodex() {
        Path asked = sandbox.root().resolve("asked");
        sandbox.write(codex.executable(), "#!/bin/sh\necho \"$1\" >> '" + asked + "'\n");
        return asked;
    }

    private Outcome auto() throws InterruptedException {
        return rig.submit(Rig.request("Go.").agent("auto")).await();
    }

    private void read(String vendor, double share) throws IOException {
        new LimitStore(sandbox.state(), Account.usual(vendor))
                .saveCaps(List.of(new CapUse("five_hour", share, rig.now.plus(Duration.ofHours(1)))), rig.now);
    }

    private void configure(String json) {
        sandbox.write(sandbox.state().resolve("config.json"), json.replace('\'', '"'));
    }
}
