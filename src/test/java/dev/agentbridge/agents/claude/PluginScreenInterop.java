package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static dev.agentbridge.testing.PlanUser.at;
import static dev.agentbridge.testing.PlanUser.limit;
import static dev.agentbridge.testing.PlanUser.paid;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.QueueUser;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The plugin in Claude Code's interactive screen, which runs in tmux, and the checks on the plugin's source. */
class PluginScreenInterop {
    private static final Path SOURCE = Path.of("install/claude-plugin").toAbsolutePath();
    private static final JsonNode CODEX_RUNS_OUT = Jsons.object(
            "type",
            "turn.failed",
            "error",
            Jsons.object("message", "You've hit your usage limit. Try again in 2 hours."));

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theUserIsAskedOnceSeesTheTextLiveAndCancelsWithEsc() throws IOException {
        Path gate = sandbox.root().resolve("gate");
        StandIn cursor =
                sandbox.cursor("case \"$*\" in *--resume*) " + CursorStream.answers("Resumed.") + "exit;; esac\n"
                        + StandIn.print(
                                CursorStream.init(),
                                CursorStream.delta("First words.\n\nMore\n"),
                                CursorStream.toolStarted("1", "shellToolCall", Jsons.object("command", "make all")))
                        + StandIn.waitFor(gate));
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.install();
        user.script(at(0.93, uses("Bash", "command", "ls").put("text", "I will look first.")), limit());
        ClaudeWindow window = ClaudeWindow.open(sandbox);

        window.type("Fix the bug.");
        window.await("Carry on in Cursor, with edits");
        assertThat(window.text()).contains("go to Cursor", "any command", "read-only", "Wait for the reset");
        window.answerInWords("What would that cost?");
        window.await("Carry on in Cursor, with edits");
        assertThat(cursor.calls()).isEmpty();
        window.choose("Carry on in Cursor, with edits");
        window.await("First words.");
        window.await("make all");
        assertThat(cursor.call(1).stdin()).contains("Fix the bug.", "I will look first.");

        window.press("Escape");
        Waits.untilGone(cursor.call(1).pid());
        Waits.until(
                "the job is cancelled",
                () -> sandbox.logRows().get(0).get("status").asText().equals("cancelled"));

        window.type("Go on.");
        window.await("Resumed.");
        assertThat(cursor.call(2).stdin()).contains("Go on.").doesNotContain("Fix the bug.");
        assertThat(window.text()).doesNotContain("hit your");
    }

    @Test
    void theCommandsAskClaudeNothingAndPaidUsageGetsTheOfferOnce() throws IOException {
        Path gate = sandbox.root().resolve("gate");
        StandIn cursor = sandbox.cursor(StandIn.print(
                        CursorStream.init(),
                        CursorStream.toolStarted("1", "shellToolCall", Jsons.object("command", "make all")))
                + StandIn.waitFor(gate)
                + CursorStream.finishes("Looks fine."));
        sandbox.commitAll();
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.install();
        user.script(paid(says("Billed once.")), paid(says("Billed twice.")), paid(says("Billed thrice.")));
        ClaudeWindow window = ClaudeWindow.open(sandbox);

        window.type("/codex Build it");
        window.await("Install Codex");
        assertThat(window.text()).doesNotContain("ask again");

        window.type("/cursor --background Build it");
        window.await("runs in the background");
        window.await("cursor: Shell make all");
        sandbox.write(gate, "");
        window.await("\"Build it\" has ended: ok");

        sandbox.write("a", "unsaved\n");

        window.type("/second-opinion HEAD");
        window.await("Looks fine.");
        assertThat(cursor.call(2).stdin()).contains("+unsaved");

        assertThat(window.text()).doesNotContain("## claude");
        assertThat(user.requests()).isEmpty();

        window.type("One.");
        window.await("has used up its plan");
        window.choose("Stay with Claude");
        window.type("Two.");
        window.await("Billed twice.");
        window.type("Three.");
        window.await("Billed thrice.");
        assertThat(cursor.calls()).hasSize(2);

        window.press("/co");
        window.await("/compact");
        assertThat(window.text()).doesNotContain("Give Codex");
    }

    @Test
    void onPaidUsageNothingIsBilledWithoutAnAnswerOrAfterAYes() throws IOException {
        StandIn cursor = sandbox.cursor("[ $N = 2 ] && exit 1\n" + CursorStream.answers("Cursor has answered."));
        sandbox.commitAll();
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.install();
        Path gate = sandbox.root().resolve("gate");
        user.script(
                paid(uses(
                        "Agent",
                        "description",
                        "Look",
                        "prompt",
                        "Look around.",
                        "subagent_type",
                        "Explore",
                        "run_in_background",
                        true)),
                paid(uses("Glob", "pattern", "*"))
                        .put("match", "file search specialist")
                        .put("after_file", gate.toString()),
                paid(says("The subagent is billed again.")).put("match", "file search specialist"),
                paid(says("Billed once.")));
        ClaudeWindow window = ClaudeWindow.open(sandbox);

        window.type("One.");
        window.await("Carry on in Cursor, read-only");
        window.dismiss();
        window.type("Two.");
        window.await("billed as paid usage");
        window.dismiss();
        window.await("Your next prompt asks again");

        window.press("BTab");
        window.await("accept edits on");
        window.press("BTab");
        window.await("plan mode on");
        window.type("Three.");
        window.choose("Carry on in Cursor, read-only");
        window.awaitAfter("Cursor has answered.", "status: ok");
        int requests = user.api().requests().size();
        sandbox.write(gate, "");
        window.await("so this was not sent to Claude. /bridge back");
        assertThat(user.api().requests()).hasSize(requests);

        window.press("BTab");
        window.awaitNo("plan mode on");
        window.type("Four.");
        window.choose("Carry on in Cursor, with edits");
        window.await("status: failed");
        window.awaitNo("esc to interrupt");
        window.type("Five.");
        window.awaitAfter("status: failed", "Cursor has answered.");
        assertThat(cursor.call(3).arguments()).contains("--force");
    }

    @Test
    void theUserChoosesBetweenTwoPlansAndWaitsWhenAllAreCapped() throws IOException {
        StandIn cursor = sandbox.cursor("case $N in\n1) " + runsOutFor("3 seconds") + ";;\n2) "
                + CursorStream.answers("Cursor is back.") + ";;\n*) " + runsOutFor("30 minutes") + ";;\nesac\n");
        StandIn codex = sandbox.standIn("codex", StandIn.print(CODEX_RUNS_OUT) + "exit 1\n");
        sandbox.commitAll();
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.installFor(List.of("claude", "cursor", "codex"), "ask");
        Instant reset = Instant.now().plus(Duration.ofHours(2));
        new LimitStore(sandbox.state(), Account.usual("codex"))
                .saveCaps(List.of(new CapUse("five_hour", 0.4, reset)), Instant.now());
        user.script(limit());
        ClaudeWindow window = ClaudeWindow.open(sandbox);

        window.type("Fix the bug.");
        window.await("Carry on in Codex, with edits");
        assertThat(window.text()).contains("Carry on in Cursor, with edits", "Codex: 60% of its 5-hour cap left");
        window.choose("Carry on read-only");
        window.choose("Carry on in Codex, read-only");
        window.awaitAfter("Cursor is back.", "status: ok");
        window.awaitNo("esc to interrupt");
        assertThat(window.text()).doesNotContain("continue automatically");
        assertThat(window.text()).contains("Codex (read-only)", "handing over to cursor (read-only)");
        assertThat(codex.call(1).stdin()).contains("Fix the bug.");
        assertThat(cursor.call(2).arguments()).doesNotContain("--force");

        window.type("And the other.");
        window.await("Waiting for Cursor until");
        window.press("Escape");
        window.await("Interrupted");
        window.awaitNo("Waiting for Cursor");
        assertThat(window.text()).contains("Cursor is back first").doesNotContain("continue automatically");

        window.type("/bridge back");
        window.await("you get the offer again");
        window.type("Once more.");
        window.await("Carry on there by itself at that time?");
        assertThat(window.text()).containsPattern("Carry on in Cursor at [^,]*\\d\\d:\\d\\d, with edits");
        window.choose("Wait for the reset");
        window.await("Continuing automatically at");
        assertThat(cursor.calls()).hasSize(3);
    }

    @Test
    void theNextWindowSaysThatTheQueueIsPausedAndItsCommandsAskClaudeNothing() throws IOException {
        Path gate = sandbox.root().resolve("gate");
        StandIn cursor = sandbox.cursor(StandIn.waitFor(gate) + CursorStream.answers("Clamp or reject?"));
        sandbox.write("README", "old\n");
        sandbox.commitAll();
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.install();
        try (QueueUser queue = new QueueUser(sandbox)) {
            queue.run("add", "--agent", "cursor", "Look around.");
            queue.await("q1", TaskState.RUNNING);
            queue.run("stop");
            sandbox.write(gate, "");
            ClaudeWindow window = ClaudeWindow.open(sandbox);

            window.await("To go on: /bridge queue start");
            window.type("/bridge queue start");
            window.await("The queue is running.");
            queue.await("q1", TaskState.DONE);
            window.type(
                    "/bridge queue add --agent cursor --write --unconfined --verify 'test -e README' Don't \"trust\" --all $input");
            window.await("Added 1 task.");
            queue.await("q2", TaskState.NEEDS_YOU);
            assertThat(cursor.call(cursor.calls().size()).stdin()).contains("Don't \"trust\" --all $input");
            window.type("/bridge queue");
            window.await("/bridge queue reply q2");
            assertThat(window.text()).contains("> Clamp or reject?");
            int calls = cursor.calls().size();
            window.type("/bridge queue reply q2 --clamp, it's kinder");
            Waits.until(
                    "the reply has come",
                    () -> cursor.calls().size() > calls && queue.worker().isEmpty());

            assertThat(cursor.call(calls + 1).stdin()).contains("--clamp, it's kinder");
            assertThat(user.requests()).isEmpty();
        }
    }

    /** Claude Code writes the types of its plugin API only when its screen loads a plugin. */
    @Test
    void theSourceIsValidLintedAndWellTyped() throws IOException {
        new PlanUser(sandbox);
        Path copy = sandbox.root().resolve("plugin");
        succeeds("cp", "-R", SOURCE.resolve("plugin").toString(), copy.toString());
        ClaudeWindow.open(sandbox, "--plugin-dir", copy.toString());
        Waits.untilExists(copy.resolve("tsconfig.json"));

        succeeds(RealPrograms.CLAUDE.toString(), "plugin", "validate", "--strict", SOURCE.toString());
        succeeds(
                RealPrograms.CLAUDE.toString(),
                "plugin",
                "validate",
                "--strict",
                SOURCE.resolve("plugin").toString());
        succeeds(RealPrograms.node().toString(), npm("tsc"), "--project", copy.toString(), "--allowJs", "--checkJs");
        succeeds(
                RealPrograms.node().toString(),
                npm("biome"),
                "ci",
                "--error-on-warnings",
                "--indent-style=space",
                "--line-width=120",
                copy.resolve("hooks").toString());
    }

    private static String runsOutFor(String time) {
        return CursorStream.hitsLimit().replace("usage limit", "usage limit. Try again in " + time + ".");
    }

    private String succeeds(String... line) {
        Sandbox.Finished finished = sandbox.run(sandbox.command(List.of(line)), "");
        assertThat(finished.exitCode()).as("%s", finished).isZero();
        return finished.stdout();
    }

    private static String npm(String program) {
        return RealPrograms.NPM.resolve("node_modules/.bin/" + program).toString();
    }
}
