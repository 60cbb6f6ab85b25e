package dev.agentbridge.cli.terminal;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.model.Vocabulary;
import java.io.PrintStream;
import java.util.function.Consumer;
import picocli.CommandLine.ExitCode;

/** Prints findings as they come, and remembers whether one failed. */
public final class Report implements Consumer<Finding> {
    private static final int FIX_INDENT = 6;

    private final PrintStream out;
    private final Style style;
    private boolean failed;
    private boolean skipped;

    public Report(Invocation invocation) {
        this.out = invocation.out();
        this.style = Style.of(invocation);
    }

    @Override
    public void accept(Finding finding) {
        failed |= finding.level() == Finding.Level.FAILED;
        skipped |= finding.level() == Finding.Level.SKIPPED;
        switch (finding.level()) {
            case OK -> style.print(out, Style.GREEN, "ok  ");
            case SKIPPED -> style.print(out, Style.DIM, "skip");
            case WARNING -> style.print(out, Style.YELLOW, "warn");
            case FAILED -> style.print(out, Style.RED, "FAIL");
        }
        out.printf(
                "  %-18s  %s%n",
                finding.subject(),
                Vocabulary.FLAGS.of(finding.detail()).strip().replace("\n", "\n" + " ".repeat(FIX_INDENT)));
        if (finding.fix() != null) {
            out.print(Vocabulary.FLAGS.of(finding.fix()).indent(FIX_INDENT));
        }
    }

    public boolean failed() {
        return failed;
    }

    public boolean skipped() {
        return skipped;
    }

    public int exitCode() {
        return failed ? ExitCode.SOFTWARE : ExitCode.OK;
    }
}
