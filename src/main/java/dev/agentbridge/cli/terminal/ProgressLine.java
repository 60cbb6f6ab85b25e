package dev.agentbridge.cli.terminal;

import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Screen;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Shows on stderr what a job is doing: one redrawn line on a terminal, and otherwise a plain line for each step. */
public final class ProgressLine implements Observer, AutoCloseable {
    private static final String CLEAR = "\r\u001b[K";
    /** With wrapping off, a long line is cut at the window's edge, whatever its width. */
    private static final String NO_WRAP = "\u001b[?7l";

    private static final String WRAP = "\u001b[?7h";
    private static final String SPINNER = "|/-\\";
    private static final int MAX_CHARS = 160;
    private static final Duration REDRAW = Duration.ofMillis(100);

    private final PrintStream err;
    private final Style style;
    private int frames;

    ProgressLine(Invocation invocation) {
        this.err = Screen.behind(invocation.terminal().err());
        this.style = Style.of(invocation);
    }

    /** Starts a job and shows its progress until it ends. The signal cancels it. */
    public static Outcome follow(Invocation invocation, String signal, Function<Observer, Job> start)
            throws InterruptedException {
        try (ProgressLine progress = new ProgressLine(invocation);
                StopSignal stop = new StopSignal(signal)) {
            Job job = start.apply(progress);
            stop.onArrival(job::cancel);
            Outcome outcome;
            for (outcome = job.await(REDRAW); outcome.status() == Status.RUNNING; outcome = job.await(REDRAW)) {
                progress.show(outcome.duration(), job.activity());
            }
            return outcome;
        }
    }

    /** Shows the steps of a job that runs in another process, until the job ends. It never cancels the job. */
    public static Outcome watch(Invocation invocation, Job job, Supplier<List<String>> steps)
            throws InterruptedException {
        Map<String, Integer> shown = new HashMap<>();
        try (ProgressLine progress = new ProgressLine(invocation)) {
            for (Outcome outcome = job.current(); ; outcome = job.await(REDRAW)) {
                List<String> lines = new ArrayList<>(steps.get());
                if (outcome.activity() != null && outcome.activity().queued()) {
                    Receipt.activity(outcome).ifPresent(lines::add);
                }
                // We count each line and do not track a position in the list, because the list drops its oldest steps
                // and rewrites a step that failed.
                Map<String, Integer> counts = new HashMap<>();
                for (String line : lines) {
                    if (counts.merge(line, 1, Integer::sum) > shown.getOrDefault(line, 0)) {
                        progress.close();
                        invocation.terminal().err().println("> " + line);
                    }
                }
                shown = counts;
                if (outcome.status() != Status.RUNNING) {
                    return outcome;
                }
                progress.show(outcome.duration(), Receipt.activity(outcome).orElse(""));
            }
        }
    }

    @Override
    public void on(AgentEvent event) {
        if (event instanceof AgentEvent.ToolStarted started) {
            step(started.call().title());
        } else if (event instanceof AgentEvent.Notice notice) {
            step(notice.text());
        }
    }

    void show(Duration elapsed, String activity) {
        if (style.live()) {
            String clock = SPINNER.charAt(frames++ % SPINNER.length()) + " " + Excerpts.duration(elapsed);
            // The cursor is left at the start of the line. Otherwise the terminal's echo of ^C could wrap to the next
            // line, and this one would never be cleared.
            err.print(CLEAR + NO_WRAP);
            style.print(err, Style.DIM, clock);
            err.print("  " + Excerpts.oneLine(activity, MAX_CHARS) + WRAP + "\r");
            err.flush();
        }
    }

    @Override
    public void close() {
        if (style.live()) {
            err.print(CLEAR);
            err.flush();
        }
    }

    private void step(String text) {
        if (!style.live()) {
            err.println("> " + Excerpts.oneLine(text, MAX_CHARS));
        }
    }
}
