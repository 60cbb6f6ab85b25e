package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static dev.agentbridge.testing.PlanUser.at;
import static dev.agentbridge.testing.PlanUser.error;
import static dev.agentbridge.testing.PlanUser.limit;
import static dev.agentbridge.testing.PlanUser.withHeaders;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The installed plugin in the real Claude Code, in print mode. */
class PluginInterop {
    private static final String EDITS = "case \"$*\" in *--force*) echo line >> cursor.txt;; esac\n";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox("hé me");

    private StandIn cursor;
    private PlanUser user;

    @BeforeEach
    void prepare() throws IOException {
        cursor = sandbox.cursor(EDITS + CursorStream.answers("Cursor is done."));
        sandbox.write("README", "old\n");
        sandbox.commitAll();
        user = new PlanUser(sandbox.withoutClassArchive()).withoutServer();
    }

    @Test
    void aReplyThatBreaksOffIsMadeWholeOrSaysSo() throws IOException {
        user.installFor(List.of("claude", "cursor"), "write");
        Path launcher = sandbox.state().resolve("bin/agent-bridge");
        String whole = StandIn.quote(Files.move(launcher, launcher.resolveSibling("whole")));
        String otherwise = "[ \"$2\" = run ] || exec " + whole + " \"$@\"\n";
        sandbox.write(launcher, "#!/bin/sh\n" + otherwise + whole + " \"$@\" | { head -c 23; cat >/dev/null; }\n")
                .toFile()
                .setExecutable(true);
        user.script(limit());

        assertThat(user.prompts("Add the line."))
                .containsSubsequence("(with edits)", "broke off", "Cursor is done.", "status: ok", "added cursor.txt");

        sandbox.write(
                launcher,
                "#!/bin/sh\n" + otherwise + "echo Begun.; echo '> ' >&2; " + whole
                        + " --version >/dev/null; echo '+ {' >&2\n");

        assertThat(user.prompts("--continue", "And one more."))
                .containsSubsequence("Begun.", "agent-bridge failed here");
    }

    @Test
    void aTurnThatHitsTheLimitGoesOnInCursorAndComesBack() throws IOException {
        String mine = "{\r\n\t\"theme\":   \"dark\", \"enabledPlugins\": {}\r\n}";
        Path settings = sandbox.write(sandbox.home().resolve(".claude/settings.json"), mine);
        user.installFor(List.of("claude", "cursor"), "write");
        assertThat(sandbox.runJar("doctor").stdout()).contains("loads it at its next start");
        user.script(at(0.5, uses("Bash", "command", "ls nope").put("text", "Plan: add a line.")), limit());

        String first = user.prompts("Add the line.");
        String second = user.prompts("--continue", "And one more.");

        assertThat(first)
                .startsWith("**Cursor** (with edits)\n\nCursor is done.")
                .contains("added cursor.txt")
                .doesNotContain("hit your");
        assertThat(runs().get(0).stdin()).contains("Add the line.", "> Plan: add a line.", "> $ ls nope");
        assertThat(runs().get(1).arguments()).containsSequence("--resume", CursorStream.SESSION);
        assertThat(runs().get(1).stdin())
                .contains("And one more.")
                .doesNotContain("Add the line.", "Cursor is done.", "Uncommitted");
        assertThat(user.prompts("--continue", "/bridge")).contains("100%", "used up", "At its limit");

        user.script(at(0.01, says("Claude is back.")));
        assertThat(user.prompts("--continue", "What now?")).contains("Claude is back.");
        assertThat(user.requests().get(0))
                .contains("cursor.txt", jobId(first), jobId(second))
                .doesNotContain("while you could not answer");

        assertThat(user.prompts("/bridge jobs " + jobId(second))).matches("(?s)[^\\n]*\\s*task:\\n.*status: ok.*");
        user.prompts("/bridge undo " + jobId(second));
        assertThat(sandbox.workspace().resolve("cursor.txt")).hasContent("line");
        sandbox.runHere("undo", jobId(first));
        assertThat(sandbox.git("status", "--porcelain")).isEmpty();
        assertThat(sandbox.runJar("doctor").stdout()).containsPattern("ok +Claude Code plugin");
        assertThat(sandbox.runJar("uninstall").exitCode()).isZero();
        assertThat(Files.readString(settings)).isEqualTo(mine);
        assertThat(sandbox.state().resolve("claude-plugin")).doesNotExist();
    }

    @Test
    void nothingLeavesClaudeWithoutLeave() throws IOException {
        user.install();
        user.script(limit());
        assertThat(user.prompts("--settings", "{\"disableAllHooks\": true}", "Mods are off."))
                .contains("hit your");
        assertThat(sandbox.runJar("doctor").stdout()).contains("Claude Code has not run it yet");
        assertThat(user.prompts("Nobody can be asked.")).contains("hit your");
        user.configure("{\"on_cap\": \"off\"}");
        assertThat(user.prompts("It is off.")).contains("hit your");

        user.configure("{\"on_cap\": \"write\"}");
        Path rules = sandbox.write(".agent-bridge.json", "{\"allowed_agents\": [\"claude\"]}");
        assertThat(user.prompts("The rules forbid it.")).contains("hit your");
        Files.delete(rules);
        for (String variable : List.of("AGENT_BRIDGE_DEPTH", "CURSOR_AGENT")) {
            sandbox.set(variable, 1);
            assertThat(user.prompts("An agent started this one.")).contains("hit your");
            sandbox.unset(variable);
        }
        Path jar = sandbox.state().resolve("bridge.jar");
        Files.delete(jar);
        Files.writeString(jar, "broken");
        assertThat(user.prompts("The jar is broken.")).contains("hit your");
        assertThat(sandbox.runJar("doctor").stdout()).contains("its last call failed");
        Files.delete(sandbox.state().resolve("bin/agent-bridge"));
        assertThat(user.prompts("The launcher is gone.")).contains("hit your");

        assertThat(runs()).isEmpty();
    }

    @Test
    void onlyARealLimitCountsAndPlanModeGetsNoWrite() throws IOException {
        user.install();
        user.configure("{\"on_cap\": \"write\"}");
        user.script(at(0.5, uses("Bash", "command", "ls")), error(429));
        assertThat(user.prompts("A passing 429.")).contains("not your usage limit");
        ObjectNode paid = withHeaders(uses("Bash", "command", "ls"), "rejected", "five_hour", 1);
        paid.withObjectProperty("headers").put("anthropic-ratelimit-unified-overage-status", "allowed");
        user.script(paid, error(500));
        assertThat(user.prompts("Extra usage, then another error.")).contains("500");
        assertThat(runs()).isEmpty();

        user.script(withHeaders(error(429), "rejected", "seven_day_sonnet", 0.5));
        assertThat(user.prompts("--permission-mode", "plan", "One model's cap, in plan mode."))
                .contains("**Cursor** (read-only)");
        assertThat(runs())
                .singleElement()
                .satisfies(run -> assertThat(run.arguments()).doesNotContain("--force"));
    }

    @Test
    void afterATurnThatFillsTheCapNothingIsBilledUntilTheUserGoesBack() throws IOException {
        user.installFor(List.of("claude", "cursor"), "write");
        user.script(at(1, says("I must stop here.")), PlanUser.paid(says("This is billed.")));

        assertThat(user.prompts("Add the line.")).contains("I must stop here.", "Cursor is done.");
        assertThat(runs().get(0).stdin()).contains("Add the line.", "I must stop here.", "Finish what is left");
        assertThat(user.prompts("--continue", "And one more.")).contains("Cursor is done.");
        assertThat(user.requests()).hasSize(1);

        user.prompts("--continue", "/bridge back");
        assertThat(user.prompts("--continue", "Now you.")).contains("This is billed.");
        assertThat(runs()).hasSize(2);
    }

    @Test
    void claudeHearsOnceOfWorkThatWasDoneElsewhere() throws IOException {
        user.install();
        user.script(limit());
        user.prompts("Add the line.");

        String handedOff = sandbox.runHere("handoff", "--write").stderr();
        String delegated = sandbox.runHere("ask", "cursor", "Look around.").stderr();
        user.script(at(0.01, says("Back.").put("repeat", true)));
        sandbox.write(".claude/commands/go.md", "Go on.");
        user.prompts("--continue", "/bridge");
        user.prompts("--continue", "/go");
        user.prompts("--continue", "And on.");

        assertThat(runs().get(0).stdin()).contains("Add the line.").doesNotContain("hit your");
        assertThat(user.requests().get(0))
                .contains("added cursor.txt", jobId(handedOff), jobId(delegated), "> Cursor is done.");
        assertThat(user.requests().get(1)).containsOnlyOnce(jobId(handedOff));
    }

    @Test
    void aCapThatRunsAheadIsMentionedOnceAndOnlyWhereCursorMayHelp() throws IOException {
        user.install();
        for (String config : List.of("{}", "{\"pace\": false}", "{\"allowed_agents\": [\"claude\"]}")) {
            user.configure(config);
            user.script(
                    earlyAt(0.49, uses("Bash", "command", "ls")),
                    earlyAt(0.5, uses("Bash", "command", "ls")),
                    earlyAt(0.5, says("Done.")),
                    at(0.93, says("Done again.")));
            user.prompts("Work.");
            user.prompts("--continue", "More.");

            assertThat(user.requests().get(1)).doesNotContain("running out");
            // The warning is written beside the turn, so only the next prompt's request is sure to have it.
            assertThat(user.requests().get(3).split("cap is running out", -1))
                    .as("at half used, with " + config)
                    .hasSize(config.equals("{}") ? 2 : 1);
        }
        assertThat(sandbox.runHere("status").stdout()).contains("93%", "at this pace, runs out");
        assertThat(sandbox.runHere("stats").stdout()).contains("93% used");
    }

    @Test
    void slashCursorAsksClaudeNothingEvenInAProjectWithHooks() throws IOException {
        user.install();
        sandbox.write(
                ".claude/settings.json",
                "{\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]}]}}");

        assertThat(user.prompts("/cursor Explain $(touch x) -rf")).contains("**Cursor** (read-only)", "status: ok");
        assertThat(user.prompts("--continue", "/delegate --write Change it."))
                .contains("**Cursor** (with edits)", "added cursor.txt");
        assertThat(user.prompts("--continue", "--permission-mode", "plan", "/cursor --write Change it."))
                .contains("in plan mode");
        assertThat(user.prompts("--continue", "/cursor --wirte Change it.")).contains("Usage: /cursor");

        sandbox.write("README", "mine\n");
        user.prompts("--continue", "/cursor And now?");

        assertThat(runs()).hasSize(3);
        assertThat(runs().get(2).stdin()).contains("+mine");
        assertThat(runs().get(0).stdin()).contains("Explain $(touch x) -rf");
        assertThat(user.requests()).isEmpty();
    }

    @Test
    void aTurnThatANotificationBeganIsNotHandedOff() throws IOException {
        user.install();
        user.configure("{\"on_cap\": \"write\"}");
        Path gate = sandbox.root().resolve("gate");
        user.script(
                at(0.5, uses("Bash", "command", StandIn.waitFor(gate), "run_in_background", true)),
                at(0.5, says("It runs.")),
                limit());
        Process claude = sandbox.start(sandbox.command(List.of(
                RealPrograms.CLAUDE.toString(),
                "-p",
                "--allowedTools=Bash",
                "--input-format=stream-json",
                "--output-format=stream-json",
                "--verbose")));
        claude.outputWriter(UTF_8)
                .append(Jsons.object("type", "user", "message", Jsons.object("role", "user", "content", "Build it."))
                        + "\n")
                .flush();
        Iterator<String> results = claude.inputReader(UTF_8)
                .lines()
                .filter(line -> Jsons.parse(line).path("type").asText().equals("result"))
                .iterator();

        assertThat(results.next()).contains("It runs.");
        Files.createFile(gate);

        assertThat(results.next()).contains("hit your");
        assertThat(runs()).isEmpty();
    }

    @Test
    void withWindowsFilesAndNoScriptItStartsJavaItself() throws IOException {
        user.install();
        Files.delete(sandbox.state().resolve("bin/agent-bridge"));
        JsonNode start = Jsons.object("words", sandbox.jarCommand(List.of())).get("words");
        sandbox.write(sandbox.state().resolve("start.json"), start.toString());

        assertThat(user.prompts("/cursor Say hello.")).contains("Cursor is done.");
    }

    @Test
    void bridgeApplyLandsAHeldResult() throws IOException {
        user.install();
        sandbox.runHere("ask", "cursor", "--write", "--hold", "Add the line.");

        assertThat(user.prompts("/bridge apply last")).contains("Landed the changes to 1 file", "/bridge undo");
        assertThat(sandbox.workspace().resolve("cursor.txt")).hasContent("line");
    }

    @Test
    void noPluginTakesItOutAgain() {
        user.install();
        user.install("--no-plugin");

        assertThat(sandbox.home().resolve(".claude/settings.json")).doesNotExist();
        assertThat(sandbox.runJar("doctor").stdout()).containsPattern("Claude Code plugin +not installed");
    }

    /** The window has run for only one of its five hours. */
    private static ObjectNode earlyAt(double share, ObjectNode turn) {
        at(share, turn)
                .withObjectProperty("headers")
                .put(
                        "anthropic-ratelimit-unified-5h-reset",
                        Long.toString(Instant.now().getEpochSecond() + 4 * 3600));
        return turn;
    }

    private List<StandIn.Call> runs() {
        return cursor.calls().stream()
                .filter(call -> call.arguments().contains("stream-json"))
                .toList();
    }

    private static String jobId(String receipt) {
        Matcher id = Pattern.compile("job_id: (\\S+)").matcher(receipt);
        assertThat(id.find()).as(receipt).isTrue();
        return id.group(1);
    }
}
