package dev.agentbridge.cli;

import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import java.io.PrintStream;
import picocli.CommandLine.ExitCode;

/** Prints a job's answer, and nothing else, on stdout. The error and the receipt go to stderr. */
final class OutcomePrinter {
    private OutcomePrinter() {}

    /** Returns the exit code. */
    static int print(Outcome outcome, Invocation invocation) {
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
        style.print(terminal.err(), Style.DIM, Receipt.of(outcome).stripTrailing() + nextSteps(outcome));
        terminal.err().println();
        requireWritten(terminal.out());
        return outcome.status().isError() ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    /** A PrintStream hides its failures, and an answer or a patch that was cut short must not pass for all of it. */
    static void requireWritten(PrintStream out) {
        if (out.checkError()) {
            throw new Refusal("Not all of the output was written: the disk is full, or the pipe was closed.");
        }
    }

    private static String nextSteps(Outcome outcome) {
        return (outcome.changedPaths().isEmpty() ? "" : "\nwhole patch: " + Receipt.diffCommand(outcome))
                + Receipt.waysBack(outcome, "agent-bridge");
    }
}
