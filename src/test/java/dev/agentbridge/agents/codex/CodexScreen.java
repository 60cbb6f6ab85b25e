package dev.agentbridge.agents.codex;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Tmux;
import dev.agentbridge.testing.Waits;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The real Codex's interactive screen, in tmux. */
final class CodexScreen {
    private final Tmux tmux;

    CodexScreen(Sandbox sandbox, Path codex, String... arguments) {
        // Codex's shared daemon would outlive the sandbox.
        List<String> line = new ArrayList<>(List.of(codex.toString(), "--no-daemon"));
        line.addAll(List.of(arguments));
        tmux = new Tmux(sandbox, 160, 120, line);
    }

    /** Sends a prompt. Codex takes an Enter that follows the text at once for part of a paste, so the text goes in as one. */
    void type(String text) {
        tmux.run("set-buffer", text, ";", "paste-buffer", "-p");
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
            pressUntil("Down", "the selection has moved", () -> !selection().equals(before));
        }
        pressUntil("Enter", "the menu has closed", () -> !text().contains(". " + label));
    }

    /** Codex may discard a key that comes just after it has drawn a menu, so one that has had no effect is sent again. */
    private void pressUntil(String key, String what, BooleanSupplier isDone) {
        AtomicLong nextPress = new AtomicLong(System.nanoTime());
        Waits.until(what, () -> {
            boolean done = isDone.getAsBoolean();
            if (!done && System.nanoTime() - nextPress.get() >= 0) {
                press(key);
                nextPress.set(System.nanoTime() + TimeUnit.SECONDS.toNanos(10));
            }
            return done;
        });
    }

    private String selection() {
        Matcher line = Pattern.compile("› \\d\\. (.*)").matcher(tmux.screen());
        return line.find() ? line.group(1) : "";
    }

    void press(String key) {
        tmux.run("send-keys", key);
    }

    void await(String words) {
        try {
            Waits.until("the screen shows " + words, () -> text().contains(words));
        } catch (RuntimeException late) {
            throw new AssertionError(tmux.screen().strip(), late);
        }
    }

    void awaitIdle() {
        Waits.until("the turn has ended", () -> !text().contains("esc to interrupt"));
    }

    /** The screen as one line, so that wrapping doesn't matter. */
    String text() {
        return tmux.screen().replaceAll("\\s+", " ");
    }
}
