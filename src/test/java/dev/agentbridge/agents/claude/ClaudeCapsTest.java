package dev.agentbridge.agents.claude;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClaudeCapsTest {
    private static final String ONLY_THE_QUESTION = "grep -q get_usage \"$CALL/stdin\" || exit 1\n";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void onlyTheWindowsThatARunReportsAreRead() {
        answers("""
                {"five_hour":{"utilization":104,"resets_at":"2030-01-01T14:00:00.123456+02:00"},\
                "seven_day":{"utilization":0,"resets_at":null},"seven_day_opus":null,\
                "seven_day_sonnet":{"utilization":12.5,"resets_at":"soon"},\
                "extra_usage":{"utilization":100},"seven_day_oauth_apps":{"utilization":100}}""");

        assertThat(caps(Waits.PATIENCE))
                .containsExactly(
                        new CapUse("five_hour", 1, Instant.parse("2030-01-01T12:00:00Z")),
                        new CapUse("seven_day", 0, null),
                        new CapUse("seven_day_sonnet", 0.125, null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "[1]", "{\"five_hour\":{\"utilization\":\"high\"}}", "{\"five_hour\":"})
    void anEmptyOrOddAnswerGivesNoCaps(String limits) {
        StandIn cli = answers(limits);

        assertThat(caps(Waits.PATIENCE)).isEmpty();
        assertThat(cli.calls()).hasSize(1);
    }

    @Test
    void aClaudeThatFailsGivesNoCaps() {
        StandIn cli = sandbox.claude(ONLY_THE_QUESTION + "echo 'unknown option' >&2; exit 1");

        assertThat(caps(Waits.PATIENCE)).isEmpty();
        assertThat(cli.calls()).hasSize(1);
    }

    @Test
    void aClaudeThatNeverAnswersIsEndedWithItsChildren() {
        StandIn cli = sandbox.claude(ONLY_THE_QUESTION + "trap '' TERM\nsleep 600 &\necho $! > \"$CALL/child\"\nwait");

        // A busy machine may end the first tries before they have started their child.
        Waits.until(
                "a try has started its child",
                () -> caps(Duration.ofMillis(1500)).isEmpty()
                        && cli.calls().stream().anyMatch(call -> hasChild(call)));

        assertThat(cli.calls()).filteredOn(call -> hasChild(call)).allSatisfy(call -> {
            assertThat(Waits.isRunning(call.pid())).isFalse();
            assertThat(Waits.isRunning(Long.parseLong(call.read("child").strip())))
                    .isFalse();
        });
        assertThat(sandbox.temp()).isEmptyDirectory();
    }

    @Test
    void nothingStartsWithoutTimeToEndIt() {
        StandIn cli = answers("null");

        assertThat(caps(Duration.ofMillis(900))).isEmpty();
        assertThat(cli.calls()).isEmpty();
    }

    /** The last row is a gateway that would get the plan's login in place of its key, for which a run is refused. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ANTHROPIC_API_KEY=dummy CLAUDE_BRIDGE_USE_API_KEY=1",
                "CLAUDE_CODE_USE_BEDROCK=1",
                "CLAUDE_CODE_OAUTH_TOKEN=dummy",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
                "ANTHROPIC_API_KEY=dummy ANTHROPIC_BASE_URL=http://127.0.0.1:1"
            })
    void claudeIsNotAskedWhereItCantOrMustNotAnswer(String variables) {
        StandIn cli = answers("{\"five_hour\":{\"utilization\":1}}");
        Stream.of(variables.split(" ", -1))
                .map(pair -> pair.split("=", 2))
                .forEach(pair -> sandbox.set(pair[0], pair[1]));

        assertThat(caps(Waits.PATIENCE)).isEmpty();
        assertThat(cli.calls()).isEmpty();
    }

    @Test
    void claudeGetsTheVariablesAndSettingsOfARun() {
        sandbox.set("ANTHROPIC_API_KEY", "dummy").set("OTHER_TOKEN", "dummy");
        sandbox.write(
                sandbox.home().resolve(".claude/settings.json"),
                "{\"env\":{\"DISABLE_TELEMETRY\":\"1\"},\"cleanupPeriodDays\":999,\"hooks\":{}}");
        StandIn cli = sandbox.claude(
                ONLY_THE_QUESTION + "for last; do :; done\ncp \"${last#--settings=}\" \"$CALL/settings\"");

        caps(Waits.PATIENCE);

        assertThat(cli.call(1).environment())
                .containsEntry("DISABLE_TELEMETRY", "1")
                .doesNotContainKeys("ANTHROPIC_API_KEY", "OTHER_TOKEN");
        assertThat(Jsons.parse(cli.call(1).read("settings"))).isEqualTo(Jsons.object("cleanupPeriodDays", 999));
    }

    private static boolean hasChild(StandIn.Call call) {
        return call.directory().resolve("child").toFile().length() > 0;
    }

    private StandIn answers(String limits) {
        return sandbox.claude(ONLY_THE_QUESTION
                + StandIn.print(
                        "A warning.",
                        "{\"type\":\"control_response\",\"response\":{\"response\":{\"rate_limits\":" + limits
                                + "}}}"));
    }

    private List<CapUse> caps(Duration timeout) {
        return new Trial(sandbox, Claude.VENDOR).agent().caps(timeout);
    }
}
