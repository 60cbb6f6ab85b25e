package dev.agentbridge.agents.codex;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** In a fresh home, a conversation in the real Codex is capped, carries on elsewhere, and comes back. */
class AtCodexLimitInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final long reset = Instant.now().getEpochSecond() + 7200;
    private RealCodex codex;

    @Test
    void withCursor() throws IOException {
        Path never = sandbox.root().resolve("never");
        StandIn cursor = sandbox.cursor(
                "case $N in 1) echo cached > cache.txt\n" + CursorStream.answers("Cursor added it.") + ";; 2) "
                        + CursorStream.answers("Cursor tested it.") + ";; *) " + StandIn.waitFor(never) + "esac");
        CodexScreen screen = capped(RealPrograms.CODEX, List.of("codex", "cursor"), false);

        screen.await("Stop here");
        assertThat(screen.text())
                .contains(
                        "Codex is at its usage limit until",
                        "Codex's sandbox doesn't apply",
                        "Wait, and go on in Codex at");
        assertThat(cursor.calls()).isEmpty();
        screen.choose("Carry on in Cursor, with edits");
        screen.await("Cursor added it.");
        assertThat(cursor.call(1).stdin()).contains("Add a cache.");
        assertThat(sandbox.workspace().resolve("cache.txt")).hasContent("cached");

        screen.awaitIdle();
        screen.type("Now test it.");
        screen.await("Cursor tested it.");
        assertThat(cursor.call(2).stdin()).contains("Now test it.").doesNotContain("Add a cache.");

        screen.awaitIdle();
        screen.type("Take your time.");
        long pid = cursor.call(3).pid();
        screen.press("Escape");
        Waits.untilGone(pid);

        screen.awaitIdle();
        screen.type("bridge back");
        screen.await("Your next prompt goes to Codex.");
        assertThat(askedOfCodex("Now test it.")).isEmpty();
        assertThat(comesBack(screen)).contains("Cursor added it.", "cache.txt", "| Now test it.", "| Take your time.");
        assertThat(sandbox.runJar("doctor").stdout()).containsPattern("ok +Codex hooks +installed and trusted");
    }

    /** The oldest Codex that gets the hooks opens with {@code initialize}, and so is asked in the other way. */
    @Test
    void withClaudeInTheOldestCodex() throws IOException {
        MockApi claude = MockApi.start(sandbox, says("Claude looked at it."));
        CodexScreen screen = capped(RealPrograms.OLD_CODEX, List.of("codex", "claude"), true);

        screen.choose("Carry on in Claude Code, read-only");
        screen.await("Claude looked at it.");

        assertThat(claude.requests().toString()).contains("Add a cache.");
        assertThat(comesBack(screen)).contains("> Claude looked at it.");
    }

    /** With approvals off, Codex declines the question unseen. */
    @Test
    void withAllThreeAndNoApprovals() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.hitsLimit());
        MockApi claude = MockApi.start(sandbox, says("Claude looked at it."));
        CodexScreen screen = capped(
                RealPrograms.CODEX,
                List.of("codex", "cursor", "claude"),
                true,
                "--ask-for-approval=never",
                "--sandbox=read-only");

        screen.await("bridge 2 Carry on in Claude Code, read-only");
        assertThat(screen.text())
                .contains("bridge 1 Carry on in Cursor, read-only")
                .doesNotContain("with edits");
        screen.awaitIdle();
        screen.type("bridge 1");
        screen.await("Claude looked at it.");

        assertThat(cursor.call(1).stdin()).contains("Add a cache.");
        assertThat(claude.requests().toString()).contains("Add a cache.");
        assertThat(comesBack(screen)).contains("> Claude looked at it.");
    }

    /**
     * Installs, opens Codex, trusts the hooks and sends a prompt that is refused.
     *
     * @param getsRoom true if Codex's caps show room when they are next asked for
     */
    private CodexScreen capped(Path program, List<String> plans, boolean getsRoom, String... arguments)
            throws IOException {
        List<JsonNode> turns = new ArrayList<>(List.of(
                RealCodex.accountCheck(),
                says("Codex is back.").put("match", "Review it").put("repeat", true),
                object(
                        "repeat",
                        true,
                        "error",
                        object("status", 429, "type", "usage_limit_reached", "resets_at", reset, "plan_type", "plus"),
                        "headers",
                        object(
                                "x-codex-primary-used-percent",
                                "100",
                                "x-codex-primary-window-minutes",
                                "300",
                                "x-codex-primary-reset-at",
                                "" + reset))));
        if (getsRoom) {
            JsonNode window = object(
                    "used_percent", 3, "limit_window_seconds", 18_000, "reset_after_seconds", 7200, "reset_at", reset);
            turns.add(RealCodex.always(
                    "/wham/usage",
                    object(
                            "plan_type",
                            "plus",
                            "rate_limit",
                            object("allowed", true, "limit_reached", false, "primary_window", window))));
        }
        sandbox.commitAll();
        codex = RealCodex.start(sandbox, turns.toArray(JsonNode[]::new));
        codex.configure("[notice]\nhide_rate_limit_model_nudge = true\n[tui]\nanimations = false\n[projects."
                + Toml.quoted(sandbox.workspace().toString()) + "]\ntrust_level = \"trusted\"\n");
        sandbox.set("CODEX_CLI_PATH", program);
        assertThat(sandbox.withoutClassArchive()
                        .install("--agents", String.join(",", plans))
                        .stdout())
                .contains("Codex will ask you to trust them");

        CodexScreen screen = new CodexScreen(sandbox, program, arguments);
        screen.trustHooks();
        screen.await("for shortcuts");
        screen.type("Add a cache.");
        return screen;
    }

    /** Returns the request with which Codex answered. */
    private String comesBack(CodexScreen screen) throws IOException {
        screen.awaitIdle();
        screen.type("Review it.");
        screen.await("Codex is back.");
        return askedOfCodex("Review it.").get(0);
    }

    private List<String> askedOfCodex(String words) throws IOException {
        return codex.requests().stream()
                .map(JsonNode::toString)
                .filter(request -> request.contains(words) && request.contains("agent-bridge: this was said"))
                .toList();
    }
}
