package dev.agentbridge.cli.terminal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.job.Decisions;
import dev.agentbridge.core.job.NextStep;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.job.ReceiptReader;
import dev.agentbridge.core.job.ReportText;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.text.Excerpts;
import java.io.PrintStream;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;

/** Prints a job's answer, and nothing else, on stdout. The error and the receipt go to stderr. */
public final class OutcomePrinter {
    private OutcomePrinter() {}

    /** Prints a job's outcome, and returns the exit code. */
    public static int print(Outcome outcome, boolean json, Invocation invocation) {
        return print(outcome, json, /* whole= */ false, invocation);
    }

    /** Prints it with the {@code whole} receipt or the short one. JSON always has the whole one, since a program reads it. */
    public static int print(Outcome job, boolean json, boolean whole, Invocation invocation) {
        requireRightUsage(job);
        Outcome outcome = Vocabulary.FLAGS.of(job);
        if (json) {
            invocation
                    .out()
                    .println(asJson(outcome)
                            .put("answer", outcome.ending().answer())
                            .put("receipt", Receipt.whole(outcome, reader(invocation))));
        } else {
            printText(outcome, whole, invocation);
        }
        requireWritten(invocation.out());
        return outcome.status().isError() ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    /**
     * Prints the report of an undo, a redo or a discard, and returns the exit code. {@code typed} is how the user
     * named the job, so that we need not repeat an id that they typed in full.
     */
    public static int print(WorkspaceReport report, @Nullable String typed, Invocation invocation) {
        boolean failed = report.status().isError();
        PrintStream stream = failed ? invocation.terminal().err() : invocation.out();
        stream.println(Vocabulary.FLAGS.of(ReportText.of(report, Integer.MAX_VALUE)));
        if (report.wrote() && report.heldAgain()) {
            stream.println("It is held again. To apply: agent-bridge apply " + report.jobId());
        } else if (report.wrote()) {
            String reverse = report.operation().reverse().verb();
            stream.println("To " + reverse + ": agent-bridge " + reverse + " " + report.jobId());
        } else if (report.jobId() != null && !report.jobId().equals(typed)) {
            stream.println("job_id: " + report.jobId());
        }
        return failed ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    /**
     * Prints how an apply ended and what can be done next, and returns the exit code.
     *
     * @param held the job whose result it was to land, as that stands now
     * @param typed how the user named that job
     */
    public static int printApply(Outcome apply, Outcome held, String typed, Invocation invocation) {
        requireRightUsage(apply);
        boolean failed = apply.status().isError();
        PrintStream stream = failed ? invocation.terminal().err() : invocation.out();
        String decisions = Decisions.asCommands(held, "agent-bridge");
        stream.println(ReportText.ofApply(Vocabulary.FLAGS.of(apply), reader(invocation))
                + (decisions.isEmpty() && !held.jobId().equals(typed) ? "\njob_id: " + held.jobId() : decisions));
        return failed ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    public static ObjectNode asJson(Outcome outcome) {
        ObjectNode facts = Json.mapper().valueToTree(Receipt.facts(outcome));
        Optional.ofNullable(outcome.ending().error()).ifPresent(error -> facts.put("error", error));
        return facts.put("state", Receipt.state(outcome))
                .put("startedAt", Excerpts.time(outcome.createdAt()))
                .put("cwd", Objects.toString(outcome.directory(), null))
                .put("agent", outcome.agent())
                .put("title", outcome.subject().title())
                .put("task", outcome.subject().firstLine());
    }

    private static void printText(Outcome outcome, boolean whole, Invocation invocation) {
        Terminal terminal = invocation.terminal();
        Style style = Style.of(invocation);
        String answer = outcome.ending().answer();
        if (!answer.isEmpty()) {
            terminal.out().print(answer.endsWith("\n") ? answer : answer + "\n");
        }
        String error = outcome.ending().error();
        if (error != null) {
            style.print(terminal.err(), Style.RED, error);
            terminal.err().println();
        }
        String steps = nextSteps(outcome);
        String receipt = whole
                ? Receipt.whole(outcome, reader(invocation))
                : Receipt.of(
                        outcome, reader(invocation), (int) steps.strip().lines().count());
        style.print(terminal.err(), Style.DIM, receipt + steps);
        terminal.err().println();
    }

    /**
     * Throws a {@link Refusal} if a write to the stream failed. A PrintStream hides its failures, and an answer or a
     * patch that was cut short must not look complete.
     */
    public static void requireWritten(PrintStream out) {
        if (out.checkError()) {
            throw new Refusal("Not all of the output was written: the disk is full, or the pipe was closed.");
        }
    }

    /** A job that was refused for a mistake on the command line is reported like any other such mistake. */
    private static void requireRightUsage(Outcome job) {
        if (job.ending().refusal() == Refusal.Reason.MISUSE) {
            throw new WrongUsage(Vocabulary.FLAGS.of(String.valueOf(job.ending().error())));
        }
    }

    private static ReceiptReader reader(Invocation invocation) {
        return new ReceiptReader.Person("agent-bridge", invocation.environment().workingDirectory());
    }

    private static String nextSteps(Outcome outcome) {
        return NextStep.asCommand(outcome).map(step -> "\n" + step).orElse("")
                + Decisions.asCommands(outcome, "agent-bridge");
    }
}
