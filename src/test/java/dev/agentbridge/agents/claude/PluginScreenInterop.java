package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.MockApi.uses;
import static dev.agentbridge.testing.PlanUser.at;
import static dev.agentbridge.testing.PlanUser.limit;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The plugin in Claude Code's interactive screen, which runs in tmux, and the checks on the plugin's source. */
class PluginScreenInterop {
    private static final Path SOURCE = Path.of("install/claude-plugin").toAbsolutePath();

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
        openClaude();

        type("Fix the bug.");
        awaitScreen("Carry on in Cursor, with edits");
        assertThat(screen().replaceAll("[\\s│]+", " "))
                .contains("go to Cursor", "any command", "read-only", "Wait for the reset");
        assertThat(cursor.calls()).isEmpty();
        // A dialog ignores keys for a moment.
        Waits.until("the choice is taken", () -> {
            tmux("send-keys", "Enter");
            return !screen().contains("Carry on in");
        });
        awaitScreen("First words.");
        awaitScreen("make all");
        assertThat(cursor.call(1).stdin()).contains("Fix the bug.", "I will look first.");

        tmux("send-keys", "Escape");
        Waits.untilGone(cursor.call(1).pid());
        Waits.until(
                "the job is cancelled",
                () -> sandbox.logRows().get(0).get("status").asText().equals("cancelled"));

        type("Go on.");
        awaitScreen("Resumed.");
        assertThat(cursor.call(2).stdin()).contains("Go on.").doesNotContain("Fix the bug.");
        assertThat(screen()).doesNotContain("hit your");
    }

    @Test
    void aBackgroundJobShowsOnTheLineAndItsEndIsTold() throws IOException {
        Path gate = sandbox.root().resolve("gate");
        StandIn cursor = sandbox.cursor(StandIn.print(
                        CursorStream.init(),
                        CursorStream.toolStarted("1", "shellToolCall", Jsons.object("command", "make all")))
                + StandIn.waitFor(gate)
                + CursorStream.finishes("Looks fine."));
        sandbox.commitAll();
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.install();
        openClaude();

        type("/cursor --background Build it");
        awaitScreen("runs in the background");
        awaitScreen("cursor: Shell make all");
        sandbox.write(gate, "");
        awaitScreen("\"Build it\" has ended: ok");

        sandbox.write("a", "unsaved\n");

        type("/second-opinion HEAD");
        awaitScreen("Looks fine.");
        assertThat(cursor.call(2).stdin()).contains("+unsaved");

        assertThat(screen()).doesNotContain("## claude");
        assertThat(user.requests()).isEmpty();
    }

    /** Claude Code writes the types of its plugin API only when its screen loads a plugin. */
    @Test
    void theSourceIsValidLintedAndWellTyped() throws IOException {
        new PlanUser(sandbox);
        Path copy = sandbox.root().resolve("plugin");
        succeeds("cp", "-R", SOURCE.resolve("plugin").toString(), copy.toString());
        openClaude("--plugin-dir", copy.toString());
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
                copy.resolve("hooks/register.js").toString());
    }

    private void openClaude(String... arguments) throws IOException {
        Path config = sandbox.home().resolve(".claude.json");
        ObjectNode settings = (ObjectNode) Jsons.parse(Files.exists(config) ? Files.readString(config) : "{}");
        settings.put("hasCompletedOnboarding", true)
                .withObjectProperty("projects")
                .withObjectProperty(sandbox.workspace().toString())
                .put("hasTrustDialogAccepted", true);
        Files.writeString(config, settings.toString());
        // In the foreground, the server ends with the sandbox.
        sandbox.start(sandbox.command(List.of("tmux", "-S", socket().toString(), "-D")));
        Waits.untilExists(socket());
        tmux(Stream.concat(
                        Stream.of(
                                "new-session",
                                "-d",
                                "-x",
                                "120",
                                "-y",
                                "60",
                                RealPrograms.CLAUDE.toString(),
                                "--permission-mode",
                                "default"),
                        Stream.of(arguments))
                .toArray(String[]::new));
        awaitScreen("for shortcuts");
    }

    private void type(String text) {
        tmux("send-keys", "-l", text);
        awaitScreen(text);
        tmux("send-keys", "Enter");
    }

    private void awaitScreen(String words) {
        try {
            Waits.until("the screen shows " + words, () -> screen().contains(words));
        } catch (RuntimeException late) {
            throw new AssertionError(screen(), late);
        }
    }

    private String screen() {
        return tmux("capture-pane", "-p");
    }

    private String tmux(String... arguments) {
        return succeeds(Stream.concat(Stream.of("tmux", "-S", socket().toString()), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private String succeeds(String... line) {
        Sandbox.Finished finished = sandbox.run(sandbox.command(List.of(line)), "");
        assertThat(finished.exitCode()).as("%s", finished).isZero();
        return finished.stdout();
    }

    private Path socket() {
        return sandbox.root().resolve("tmux");
    }

    private static String npm(String program) {
        return RealPrograms.NPM.resolve("node_modules/.bin/" + program).toString();
    }
}
