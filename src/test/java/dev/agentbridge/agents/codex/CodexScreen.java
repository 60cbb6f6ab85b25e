package dev.agentbridge.agents.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The real Codex's interactive screen, in tmux. */
final class CodexScreen {
    private final Sandbox sandbox;
    private final Path socket;

    CodexScreen(Sandbox sandbox, Path codex, String... arguments) {
        this.sandbox = sandbox;
        socket = sandbox.root().resolve("tmux");
        // In the foreground, tmux ends with the sandbox. Codex's shared daemon would outlive it.
        sandbox.start(sandbox.command(List.of("tmux", "-S", socket.toString(), "-D")));
        Waits.untilExists(socket);
        tmux(Stream.concat(
                        Stream.of("new-session", "-d", "-x", "160", "-y", "120", codex.toString(), "--no-daemon"),
                        Stream.of(arguments))
                .toArray(String[]::new));
    }

    /** Sends a prompt. Codex takes an Enter that follows the text at once for part of a paste, so the text goes in as one. */
    void type(String text) {
        tmux("set-buffer", text, ";", "paste-buffer", "-p");
        await("› " + text);
        press("Enter");
    }

    /**
     * Answers the question that Codex opens with. Codex draws it and then discards the keys that are waiting, so a key
     * that is safe to repeat goes first, until the menu follows it.
     */
    void trustHooks() {
        await(". Trust all and continue");
        Waits.until("the menu takes keys", () -> {
            press("End");
            return selection().startsWith("Continue without trusting");
        });
        press("Home");
        Waits.until("the first item is selected", () -> selection().startsWith("Review hooks"));
        choose("Trust all and continue");
    }

    /** Picks an item of a menu. It moves one line at a time, so that a slow screen can't make it overshoot. */
    void choose(String label) {
        await(". " + label);
        for (String at = selection(); !at.startsWith(label); at = selection()) {
            String before = at;
            press("Down");
            Waits.until("the selection has moved", () -> !selection().equals(before));
        }
        press("Enter");
        Waits.until("the menu has closed", () -> !text().contains(". " + label));
    }

    private String selection() {
        Matcher line = Pattern.compile("› \\d\\. (.*)").matcher(tmux("capture-pane", "-p"));
        return line.find() ? line.group(1) : "";
    }

    void press(String key) {
        tmux("send-keys", key);
    }

    void await(String words) {
        try {
            Waits.until("the screen shows " + words, () -> text().contains(words));
        } catch (RuntimeException late) {
            throw new AssertionError(tmux("capture-pane", "-p").strip(), late);
        }
    }

    void awaitIdle() {
        Waits.until("the turn has ended", () -> !text().contains("esc to interrupt"));
    }

    /** The screen as one line, so that wrapping doesn't matter. */
    String text() {
        return tmux("capture-pane", "-p").replaceAll("\\s+", " ");
    }

    private String tmux(String... arguments) {
        List<String> line = Stream.concat(Stream.of("tmux", "-S", socket.toString()), Stream.of(arguments))
                .toList();
        Sandbox.Finished finished = sandbox.run(sandbox.command(line), "");
        assertThat(finished.exitCode()).as("%s", finished).isZero();
        return finished.stdout();
    }
}
