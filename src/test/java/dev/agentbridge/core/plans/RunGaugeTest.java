package dev.agentbridge.core.plans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.store.stats.Takeovers;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is measured around a run, seen through the statistics. Each run takes an hour. */
class RunGaugeTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Function<String, Ending> agents = agent -> Rig.ok();
    private Rig rig;
    private Instant start;

    @BeforeEach
    void startTheCore() {
        sandbox.claude("");
        sandbox.cursor("");
        rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            rig.now = rig.now.plus(Duration.ofHours(1));
            return agents.apply(agent.name());
        });
        start = rig.now;
    }

    /** Times are in minutes from the job's start. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a fresh reading            | -1 | 0.10 | 200 | 0.14 | 200 | 4
            a rounded reset            | -1 | 0.10 | 200 | 0.14 | 201 | 4
            a window not yet begun     | -1 | 0    |     | 0.03 | 300 | 3
            a stale reading            | -6 | 0.10 | 200 | 0.14 | 200 |
            a reset during the run     | -1 | 0.10 | 30  | 0.14 | 330 |
            an unused window that ends | -1 | 0    | 30  | 0.14 | 330 |
            another window             | -1 | 0.10 | 200 | 0.14 | 300 |
            a share that fell          | -1 | 0.50 | 200 | 0.14 | 200 |
            no reset afterwards        | -1 | 0.10 | 200 | 0.14 |     |
            """)
    void pointsNeedTwoReadingsOfOneWindow(
            String why, int readAt, double before, Integer reset, double after, Integer resetAfter, Double points)
            throws Exception {
        store("claude").saveCaps(List.of(fiveHour(before, reset)), minute(readAt));
        agents = agent -> Rig.ok().withCaps(List.of(fiveHour(after, resetAfter)));

        assertThat(run("claude").points().values())
                .as(why)
                .extracting(cap -> cap.points())
                .isEqualTo(points == null ? List.of() : List.of(points));
    }

    @Test
    void aFigureThatAFreshReportLeftOutIsStillStale() throws Exception {
        store("claude").saveCaps(List.of(new CapUse("seven_day", 0.2, minute(5000))), minute(-600));
        store("claude").saveCaps(List.of(fiveHour(0.1, 200)), minute(-1));
        agents = agent -> Rig.ok().withCaps(List.of(fiveHour(0.2, 200), new CapUse("seven_day", 0.6, minute(5000))));

        assertThat(run("claude").points()).containsOnlyKeys("five_hour");
    }

    @Test
    void anotherPlanIsCappedOnlyUntilItsReset() throws Exception {
        store("claude").saveCaps(List.of(fiveHour(1, 20)), minute(-100));

        Takeovers cursor = run("cursor");

        assertThat(cursor.whileOthersCapped()).hasMinutes(20);
        assertThat(cursor.cappedPlans()).containsExactly("claude");
    }

    @Test
    void aCapThatFillsDuringTheRunCountsFromThatReading() throws Exception {
        agents = agent -> {
            try {
                store("claude").saveCaps(List.of(fiveHour(1, 200)), minute(45));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return Rig.ok();
        };

        assertThat(run("cursor").whileOthersCapped()).hasMinutes(15);
    }

    @Test
    void neitherALimitOnOneModelNorThePlansOwnCapCounts() throws Exception {
        store("claude").save(new ActiveLimit(new Target("claude", "opus"), minute(15), minute(200), false));
        store("cursor").saveCaps(List.of(fiveHour(1, 200)), minute(-1));
        sandbox.write(sandbox.state().resolve("config.json"), "{\"paid_usage\": true}");

        Takeovers cursor = run("cursor");

        assertThat(cursor.jobsCheckedForCappedPlans()).isOne();
        assertThat(cursor.whileOthersCapped()).isZero();
    }

    @Test
    void aHandOverCountsForThePlanThatWentOn() throws Exception {
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\", \"cursor\"]}");
        agents = agent -> agent.equals("cursor")
                ? Rig.ok()
                : Ending.error(Status.USAGE_LIMIT, "You've hit your limit").withLimitResetsAt(minute(300));

        assertThat(run("claude").jobs()).isZero();

        assertThat(statsOf("cursor").jobs(Takeovers.Kind.HAND_OVER)).isOne();
        assertThat(statsOf("cursor").whileOthersCapped()).hasHours(1);
    }

    private Takeovers run(String agent) throws InterruptedException, IOException {
        rig.submit(Rig.request("Work").agent(agent)).await();
        return statsOf(agent);
    }

    private Takeovers statsOf(String agent) throws IOException {
        return rig.bridge
                .stats(Instant.MIN, ZoneOffset.UTC)
                .byAgent()
                .get(agent)
                .takeovers();
    }

    private LimitStore store(String vendor) {
        return new LimitStore(sandbox.state(), Account.usual(vendor));
    }

    private CapUse fiveHour(double share, Integer reset) {
        return new CapUse("five_hour", share, reset == null ? null : minute(reset));
    }

    private Instant minute(int minutes) {
        return start.plus(Duration.ofMinutes(minutes));
    }
}
