package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static dev.agentbridge.testing.PlanUser.at;
import static dev.agentbridge.testing.PlanUser.paid;
import static dev.agentbridge.testing.PlanUser.runningOut;
import static dev.agentbridge.testing.PlanUser.starts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code plans and reviews, while a stand-in builds and answers for its reading subagents. */
class EarlyWorkInterop {
    private static final String PLAN =
            "# Add b\n\n1. Write `b`, with \"bee\" in it.\n\n## Verification\n\n- `test -f b`\n";
    private static final String EXPLORE = "file search specialist";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private PlanUser user;
    private Path gate;

    @BeforeEach
    void logIn() throws IOException {
        sandbox.write("a", "one\n");
        sandbox.commitAll();
        gate = sandbox.root().resolve("gate");
        user = new PlanUser(sandbox.withoutClassArchive()).withoutServer();
    }

    @Test
    void claudeGetsNoRequestBetweenTheApprovalAndTheReview() throws IOException {
        StandIn cursor = sandbox.cursor(builds() + StandIn.waitFor(gate) + CursorStream.finishes("All done."));
        user.install();
        user.script(presentsPlan(), at(0.2, says("The build is right.")));
        // Claude Code itself asks for a name for a conversation that has none when a plan is approved.
        ClaudeWindow window = ClaudeWindow.open(sandbox, "--permission-mode", "plan", "--name", "feature");

        plan(window);
        int requests = user.api().requests().size();
        window.choose("Yes, manually approve edits");
        window.await("Who builds it?");
        assertThat(window.text()).contains("your code would go to Cursor", "any command", "test -f b");
        assertThat(cursor.calls()).isEmpty();
        window.choose("Always build in Cursor");
        window.await("Chatter along the way.");
        window.await("make all");
        assertThat(cursor.call(1).stdin()).contains(PLAN, "Plan the feature.");
        window.type("Look at the name too.");
        window.await("queued");
        sandbox.write(gate, "");
        window.await("The build is right.");

        assertThat(user.api().requests()).hasSize(requests + 1);
        assertThat(user.requests().get(1))
                .contains("Write `b`", "> +bee", "test -f b", "All done.", "Look at the name too.")
                .doesNotContain("Chatter");
        assertThat(sandbox.state().resolve("config.json")).content().contains("\"on_plan\": \"build\"");
        window.type("/bridge undo");
        Waits.until(
                "the tree is as before",
                () -> sandbox.git("status", "--porcelain").isBlank());
    }

    @Test
    void afterTheApprovalThatClearsTheContextEscCancelsAndTheUserMayDecline() throws IOException {
        StandIn cursor = sandbox.cursor(builds() + StandIn.waitFor(gate));
        sandbox.write(sandbox.home().resolve(".claude/settings.json"), "{\"showClearContextOnPlanAccept\": true}");
        user.install();
        user.script(
                presentsPlan(),
                at(0.2, uses("EnterPlanMode")),
                at(0.2, uses("ExitPlanMode").put("text", "A second plan.")),
                at(
                        0.2,
                        uses(
                                "Read",
                                "file_path",
                                sandbox.workspace().resolve("a").toString())),
                at(0.2, says("Claude has built it.")),
                at(0.2, says("Cursor had added b.")));
        ClaudeWindow window = ClaudeWindow.open(sandbox, "--permission-mode", "plan");

        plan(window);
        window.choose("Yes, clear context");
        window.choose("Build it in Cursor");
        window.await("make all");
        assertThat(cursor.call(1).stdin()).contains(PLAN).doesNotContain("transcript");
        window.type("Plan the rest.");
        window.await("queued");
        assertThat(user.requests()).hasSize(1);
        window.press("Escape");
        Waits.untilGone(cursor.call(1).pid());
        window.await("The build is cancelled.");

        window.choose("Yes, manually approve edits");
        window.choose("Build it with Claude");
        window.await("Claude has built it.");
        // The queued message has the receipt itself if the build ended while its context was being fetched.
        assertThat(user.requests().get(1))
                .containsAnyOf("while another agent was building the plan, as job", "status: cancelled");
        assertThat(user.requests().get(4)).contains("build this plan yourself");
        window.type("What has changed?");
        window.await("Cursor had added b.");
        assertThat(user.requests().get(5)).contains("status: cancelled", "added b");
        assertThat(cursor.calls()).hasSize(1);
    }

    @Test
    void aBuildThatIsUndoneIsNotReviewedAndNoReviewIsBilledUnasked() throws IOException {
        StandIn cursor = sandbox.cursor(builds() + StandIn.waitFor(gate) + CursorStream.finishes("All done."));
        user.configure("{\"on_plan\": \"build\"}");
        user.install();
        user.script(presentsPlan(), at(0.2, uses("EnterPlanMode")), paid(uses("ExitPlanMode")), paid(says("Billed.")));
        ClaudeWindow window = ClaudeWindow.open(sandbox, "--permission-mode", "plan");

        plan(window);
        window.choose("Yes, manually approve edits");
        window.await("make all");
        window.type("/bridge undo");
        window.await("queued");
        sandbox.write(gate, "");
        window.await("no longer there to review");
        assertThat(user.requests()).hasSize(1);

        window.type("Plan it again.");
        window.choose("Yes, manually approve edits");
        window.choose("Carry on in Cursor, with edits");
        assertThat(cursor.call(3).stdin()).contains("has been built already");
        assertThat(user.requests()).hasSize(3);
    }

    @Test
    void withoutAWindowAPlanLeavesOnlyWithTheSettingAndAFailedBuildIsLeftToClaude() throws IOException {
        StandIn cursor = sandbox.cursor(builds() + "[ $N = 1 ] && exit 1\n" + CursorStream.hitsLimit());
        user.install();
        ObjectNode plans = at(0.2, uses("ExitPlanMode").put("text", PLAN));
        user.script(plans, at(0.2, says("Claude has built it.")));
        assertThat(user.promptsAndApproves("Plan it.")).contains("Claude has built it.");
        assertThat(cursor.calls()).isEmpty();

        user.configure("{\"on_plan\": \"build\"}");
        user.script(plans, at(0.2, says("Claude has taken over.")));
        assertThat(user.promptsAndApproves("Plan it.")).contains("status: failed", "added b", "tell it to go on");
        assertThat(cursor.call(1).stdin()).contains(PLAN.strip());
        assertThat(user.requests()).hasSize(1);
        assertThat(user.prompts("--continue", "Go on.")).contains("Claude has taken over.");
        assertThat(user.requests().get(1)).contains("status: failed", "added b");

        user.script(plans);
        assertThat(user.promptsAndApproves("Plan it.")).contains("status: usage_limit", "tell it to go on");
        assertThat(user.requests()).hasSize(1);
    }

    @Test
    void readingSubagentsAreAnsweredSideBySideAfterOneQuestion() throws IOException {
        StandIn cursor = sandbox.cursor(StandIn.print(CursorStream.init())
                + StandIn.waitFor(gate)
                + "case $(cat \"$CALL/stdin\") in\n*lexer*) " + CursorStream.finishes("It is in lex.c.")
                + ";;\n*parser*) "
                + CursorStream.finishes("It is in parse.c.") + ";;\n*) exit 1;;\nesac\n");
        user.install();
        user.script(
                says("Claude has searched.").put("match", EXPLORE),
                runningOut(says("Hello.")),
                runningOut(starts(
                        "Explore", "Find the lexer.", "Explore", "Find the parser.", "general-purpose", "Edit it.")),
                says("Claude has edited.").put("match", "You are an agent for Claude Code"),
                runningOut(starts("Explore", "Find the rest.")).put("match", "Once more"),
                runningOut(says("Noted.")).put("repeat", true));
        ClaudeWindow window = ClaudeWindow.open(sandbox);
        window.type("Hi.");
        window.await("Hello.");

        window.type("Look around.");
        window.choose("Send them to Cursor");
        assertThat(List.of(cursor.call(1), cursor.call(2)))
                .allSatisfy(call -> assertThat(call.arguments()).contains("ask").doesNotContain("--force"));
        sandbox.write(gate, "");
        awaitToldClaude(
                "**Cursor** (read-only) answered", "It is in lex.c.", "It is in parse.c.", "Claude has edited.");
        assertThat(user.api().requests())
                .noneMatch(request -> request.toString().contains(EXPLORE));

        window.awaitNo("esc to interrupt");
        window.type("Once more.");
        awaitToldClaude("Claude has searched.");
        window.await("Cursor gave no answer");
        assertThat(cursor.calls()).hasSize(3);
    }

    @Test
    void whereOnlyClaudeIsAllowedNothingStartsAndNothingIsAsked() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Never."));
        sandbox.write(".agent-bridge.json", "{\"allowed_agents\": [\"claude\"]}");
        user.install();
        user.script(
                says("Claude has searched.").put("match", EXPLORE),
                runningOut(says("Hello.")),
                runningOut(starts("Explore", "Find the lexer.")),
                runningOut(uses("ExitPlanMode").put("text", PLAN)),
                runningOut(says("Claude has built it.")).put("repeat", true));
        ClaudeWindow window = ClaudeWindow.open(
                sandbox, "--permission-mode", "plan", "--settings", "{\"disableAutoMode\": \"disable\"}");
        window.type("Hi.");
        window.await("Hello.");

        window.type("Plan it.");
        window.choose("Yes");
        window.await("Claude has built it.");
        awaitToldClaude("Claude has searched.");

        user.configure("{\"on_plan\": \"build\", \"subagents\": \"always\"}");
        user.script(
                says("Claude has searched.").put("match", EXPLORE),
                at(0.2, starts("Explore", "Find the lexer.")),
                at(0.2, uses("ExitPlanMode").put("text", PLAN)),
                at(0.2, says("Claude has built it.")).put("repeat", true));
        assertThat(user.promptsAndApproves("Plan it.")).contains("Claude has built it.");
        awaitToldClaude("Claude has searched.");
        assertThat(cursor.calls()).isEmpty();
        assertThat(sandbox.state().resolve("claude-plugin/last-run")).isEmptyFile();
    }

    /** The mock can't pass auto mode's checks, so the user allows the subagent by hand. */
    @Test
    void inAutoModeTheAnswerIsHandedBack() throws IOException {
        sandbox.cursor(CursorStream.answers("It is in lex.c."));
        user.configure("{\"subagents\": \"always\"}");
        user.install();
        user.script(
                at(0.2, starts("Explore", "Find the lexer.")),
                at(0.2, says("Noted.")).put("repeat", true));
        ClaudeWindow window = ClaudeWindow.open(sandbox, "--permission-mode", "auto");

        window.type("Look around.");
        window.pressUntilGone("Enter", "enter to stay in auto mode");
        window.pressUntilGone("Down", "❯ No");
        window.pressUntilGone("Enter", "❯ Yes");

        awaitToldClaude("It is in lex.c.");
        assertThat(user.api().requests())
                .noneMatch(request -> request.toString().contains(EXPLORE));
    }

    /** Claude presents its plan once the test has written it to the file that Claude Code chose. */
    private ObjectNode presentsPlan() {
        return at(0.2, uses("ExitPlanMode"))
                .put("after_file", sandbox.root().resolve("planned").toString());
    }

    private void plan(ClaudeWindow window) throws IOException {
        window.type("Plan the feature.");
        Waits.until("Claude is asked", () -> !user.requests().isEmpty());
        Matcher file = Pattern.compile("/[^ \"]+/plans/[\\w-]+\\.md")
                .matcher(user.requests().get(0));
        assertThat(file.find()).isTrue();
        sandbox.write(Path.of(file.group()), PLAN);
        sandbox.write(sandbox.root().resolve("planned"), "");
        window.await("Would you like to proceed?");
    }

    private void awaitToldClaude(String... words) {
        Waits.until(
                "Claude is told " + List.of(words),
                () -> user.requests().stream()
                        .anyMatch(request -> List.of(words).stream().allMatch(request::contains)));
    }

    private static String builds() {
        return "echo bee > b\n"
                + StandIn.print(
                        CursorStream.init(),
                        CursorStream.delta("Chatter along the way."),
                        CursorStream.toolStarted("1", "shellToolCall", Jsons.object("command", "make all")));
    }
}
