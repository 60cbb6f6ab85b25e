package dev.agentbridge.agents.claude;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Tmux;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** The interactive screen of the real Claude Code, which runs in tmux. */
record ClaudeWindow(Tmux tmux) {
    /** Each look at the screen starts a process, so we look less often than {@link Waits} would. */
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(200);

    private static final int LOOKS_BETWEEN_KEYS = 3;

    static ClaudeWindow open(Sandbox sandbox, String... arguments) throws IOException {
        Path config = sandbox.home().resolve(".claude.json");
        ObjectNode settings = (ObjectNode) Jsons.parse(Files.exists(config) ? Files.readString(config) : "{}");
        settings.put("hasCompletedOnboarding", true)
                .withObjectProperty("projects")
                .withObjectProperty(sandbox.workspace().toString())
                .put("hasTrustDialogAccepted", true);
        Files.writeString(config, settings.toString());

        List<String> line = new ArrayList<>(List.of(RealPrograms.CLAUDE.toString()));
        boolean namesMode = List.of(arguments).contains("--permission-mode");
        if (!namesMode) {
            line.addAll(List.of("--permission-mode", "default"));
        }
        line.addAll(List.of(arguments));
        ClaudeWindow window = new ClaudeWindow(new Tmux(sandbox, 120, 100, line));
        window.await(namesMode ? "mode on" : "for shortcuts");
        return window;
    }

    void type(String prompt) {
        // A key that was meant for a dialog may have reached the prompt.
        press("C-u");
        tmux.run("send-keys", "-l", prompt);
        await("❯ " + prompt);
        press("Enter");
    }

    void press(String key) {
        tmux.run("send-keys", key);
    }

    /** Chooses the dialog's option that begins with this label. */
    void choose(String label) {
        await(". " + label);
        Matcher option = Pattern.compile("(\\d)\\. " + Pattern.quote(label)).matcher(text());
        assertThat(option.find()).isTrue();
        pressUntilGone(option.group(1), option.group());
    }

    /** Answers the dialog with words in place of an option. */
    void answerInWords(String words) {
        await(". Type something");
        Matcher option = Pattern.compile("(\\d)\\. Type something").matcher(text());
        assertThat(option.find()).isTrue();
        until("the dialog takes words", () -> {
            boolean takesWords = text().contains("❯ " + option.group(1) + ". ");
            if (!takesWords) {
                press(option.group(1));
            }
            return takesWords;
        });
        press("C-u");
        tmux.run("send-keys", "-l", words);
        await(words);
        press("Enter");
        awaitNo(". " + words);
    }

    void dismiss() {
        pressUntilGone("Escape", "esc to cancel");
    }

    /** A dialog ignores keys for a moment, so the key is pressed until it has an effect. */
    void pressUntilGone(String key, String words) {
        await(words);
        AtomicInteger looks = new AtomicInteger();
        until("the dialog closes", () -> {
            boolean isOpen = text().contains(words);
            if (isOpen && looks.getAndIncrement() % LOOKS_BETWEEN_KEYS == 0) {
                press(key);
            }
            return !isOpen;
        });
    }

    void await(String words) {
        until("the screen shows " + words, () -> text().contains(words));
    }

    /** Waits until the screen shows these words, in this order, below the first text. */
    void awaitAfter(String first, String... words) {
        String pattern = Stream.of(words)
                .map(Pattern::quote)
                .collect(Collectors.joining(".*", ".*" + Pattern.quote(first) + ".*", ".*"));
        until("the screen matches " + pattern, () -> text().matches(pattern));
    }

    void awaitNo(String words) {
        until("the screen no longer shows " + words, () -> !text().contains(words));
    }

    /** What the screen shows, as one line. */
    String text() {
        return tmux.screen().replaceAll("[\\s\\u00a0│]+", " ");
    }

    private void until(String what, Callable<Boolean> condition) {
        try {
            Awaitility.await(what)
                    .pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(BETWEEN_LOOKS)
                    .atMost(Waits.PATIENCE)
                    .until(condition);
        } catch (RuntimeException late) {
            throw new AssertionError(what + "\n" + tmux.screen().strip(), late);
        }
    }
}
