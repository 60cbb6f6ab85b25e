package dev.agentbridge.store.stats;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.cli.Commands;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How {@code stats} adds up each plan's work from the rows of the log. */
class TakeoversTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aJobCountsOnceForEachPlanThatWorkedOnIt() {
        log(
                row("handoff", "a", "codex"),
                row("build", "b", "codex", "status", "verify_failed", "handed_over_to", "codex"),
                row("ask_cursor", "c", "cursor", "status", "usage_limit", "handed_over_to", "claude@work"),
                row("build", "b", "codex"),
                row(
                        "ask_cursor",
                        "c",
                        "claude",
                        "account",
                        "work",
                        "status",
                        "usage_limit",
                        "worked",
                        true,
                        "handed_over_to",
                        "codex"),
                row("ask_cursor", "c", "codex"),
                row("subagent", "d", "codex"),
                row("ask_codex", "e", "codex"),
                row("handoff", "f", "codex", "status", "refused"),
                row("handoff", "g", "codex", "status", "cancelled"));

        JsonNode plans = json();

        assertThat(plans.at("/codex/took_over"))
                .isEqualTo(object("jobs", 5, "turns", 1, "builds", 1, "subagents", 1, "hand_overs", 1, "asked", 1));
        assertThat(plans.at("/claude@work/took_over/hand_overs").asInt()).isOne();
        assertThat(plans.at("/cursor/took_over/jobs").asInt()).isZero();
        assertThat(text())
                .contains("5 jobs: 1 conversation turn, 1 approved plan, 1 subagent, 1 handed over, 1 asked for");
    }

    @Test
    void pointsThatTwoJobsBothSawCountOnceAndEachWindowCountsAfresh() {
        log(
                row("ask", "a", "codex", "cap_use", rise(0.12, 0.16, "15:00:00")),
                row("ask", "b", "codex", "cap_use", rise(0.10, 0.20, "15:00:02")),
                row("ask", "c", "codex", "cap_use", rise(0.50, 0.53, "15:00:00"), "handed_over_to", "codex"),
                row("ask", "c", "codex", "cap_use", rise(0.53, 0.545, "15:00:00")),
                row("ask", "d", "codex", "cap_use", rise(0.10, 0.15, "20:00:00")),
                row("ask", "e", "codex"),
                row("ask", "f", "codex", "account", "work", "cap_use", rise(0.10, 0.11, "15:00:00")));

        assertThat(json().at("/codex/cap_points"))
                .isEqualTo(object("five_hour", object("points", 19.5, "measured_jobs", 4)));
        assertThat(text())
                .contains("19.5 points of its 5-hour cap (measured in 4 of 5 jobs)", "1 point of its 5-hour cap\n");
    }

    @Test
    void hoursThatOverlapCountOnce() {
        log(
                row(
                        "handoff",
                        "a",
                        "codex",
                        "others_capped",
                        List.of(capped("claude", "10:00", "11:00"), capped("cursor", "10:30", "11:00"))),
                row("handoff", "b", "codex", "others_capped", List.of(capped("claude", "10:45", "11:30"))),
                row("handoff", "c", "codex", "others_capped", List.of()));

        assertThat(json().at("/codex/while_others_capped"))
                .isEqualTo(object("duration_ms", 5_400_000, "measured_jobs", 3, "plans", List.of("claude", "cursor")));
        assertThat(text()).contains("1.5 hours while claude or cursor was capped\n");
    }

    @Test
    void whatAnEarlierReleaseDidNotRecordIsUnknownRatherThanZero() {
        log(row("handoff", "a", "claude", "caps", object("five_hour", 0.4)));

        assertThat(json().at("/claude/cap_points")).isEmpty();
        assertThat(json().at("/claude/while_others_capped/duration_ms").isNull())
                .isTrue();
        assertThat(text()).containsPattern("used +not known").containsPattern("worked +not known");
    }

    @Test
    void aResultThatConflictedIsKeptOnlyOnceItHasLanded() {
        ObjectNode ofTheJob = object("job_timestamp", at("10:00:00"), "job_status", "conflict");
        ObjectNode held = row(
                        "ask",
                        "a",
                        "codex",
                        "mode",
                        "write",
                        "status",
                        "conflict",
                        "files_changed",
                        2,
                        "undone_jobs",
                        1)
                .setAll(ofTheJob);
        ObjectNode applied =
                row("apply", "a", "codex", "undo", "applied", "undone_jobs", -1).setAll(ofTheJob);
        ObjectNode undone =
                row("undo", "a", "codex", "undo", "undone", "undone_jobs", 1).setAll(ofTheJob);

        log(held);
        assertThat(text()).contains("0 of 1 write");
        log(held, applied);
        assertThat(text()).contains("1 of 1 write", "1 job:");
        log(held, applied, undone);
        assertThat(text()).contains("0 of 1 write");
    }

    @Test
    void aRowWithDamagedMeasuresIsSkipped() {
        log(
                row("ask", "a", "codex", "cap_use", rise(0.2, 0.1, "15:00:00")),
                row("ask", "b", "codex", "cap_use", object("five_hour", 0.1)),
                row("ask", "c", "codex", "others_capped", "claude"),
                row("ask", "d", "codex", "others_capped", List.of(object("plan", "claude"))));

        assertThat(text()).contains("No calls", "skipped 4 damaged lines");
    }

    @Test
    void coverageAgreesWithMarkingEachNumber() {
        Random random = new Random(3);
        Coverage coverage = new Coverage();
        BitSet marked = new BitSet();
        for (int i = 0; i < 500; i++) {
            int from = random.nextInt(5000);
            int to = from + random.nextInt(40);
            coverage.add(from, to);
            marked.set(from, to);

            assertThat(coverage.length()).isEqualTo(marked.cardinality());
        }
    }

    private static ObjectNode row(String tool, String job, String agent, Object... more) {
        ObjectNode row = object(
                "timestamp",
                at("10:00:00"),
                "tool",
                tool,
                "duration_ms",
                1000,
                "status",
                "ok",
                "agent",
                agent,
                "job_id",
                job);
        return row.setAll(object(more));
    }

    private static JsonNode rise(double from, double to, String reset) {
        return object("five_hour", object("from", from, "to", to, "resets_at", at(reset)));
    }

    private static JsonNode capped(String plan, String from, String until) {
        return object("plan", plan, "from", at(from), "until", at(until));
    }

    private static String at(String time) {
        return "2026-12-25T" + time + "Z";
    }

    private void log(JsonNode... rows) {
        sandbox.write(
                sandbox.state().resolve("log.jsonl"),
                Stream.of(rows).map(JsonNode::toString).collect(Collectors.joining("\n")));
    }

    private JsonNode json() {
        return Jsons.parse(Commands.run(sandbox, "stats", "--json").stdout()).get("by_agent");
    }

    private String text() {
        return Commands.run(sandbox, "stats").stdout();
    }
}
