package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Columns;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Table;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.process.ParentsTerminal;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Screen;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.CommandSpec;

/** Formats the list of jobs as a table for people to read. */
final class JobTable {
    private static final DateTimeFormatter STARTED = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm", Locale.ROOT);
    private static final String TITLE = "TASK";
    private static final List<String> COLUMNS =
            List.of("JOB", "STARTED", "STATUS", "AGENT", "MODE", "TIME", "FILES", "DIRECTORY", TITLE);

    /** The columns that are dropped, in this order, to make room for the title on a narrow screen. */
    private static final List<String> DROPPABLE = List.of("DIRECTORY", "FILES", "TIME", "MODE", "AGENT", "STARTED");

    private static final int LEAST_TITLE_CHARS = 28;

    private static final int USUAL_WIDTH = 80;

    private final Invocation invocation;

    JobTable(Invocation invocation) {
        this.invocation = invocation;
    }

    /**
     * Returns the table. It is fitted to the width wherever a person reads it: on a screen, or in the window of a host
     * that ran the command. In any other pipe it has every column in full, unless {@code COLUMNS} gives a width.
     */
    String of(List<Outcome> jobs) {
        boolean onScreen = invocation.out() instanceof Screen;
        boolean inHost = !onScreen && invocation.host() != null;
        boolean fitted = onScreen || inHost || givenWidth().isPresent();
        List<List<String>> rows = new ArrayList<>();
        rows.add(new ArrayList<>(COLUMNS));
        jobs.forEach(job -> rows.add(new ArrayList<>(row(job, fitted))));
        if (!fitted) {
            return Table.of(rows, COLUMNS.size());
        }
        int width = inHost
                ? givenWidth().or(ParentsTerminal::columns).orElse(USUAL_WIDTH) - Columns.HOSTS_MARGIN
                : screenWidth();
        for (String droppable : DROPPABLE) {
            if (Table.of(rows, COLUMNS.size()).indexOf(TITLE) + LEAST_TITLE_CHARS > width) {
                int column = rows.get(0).indexOf(droppable);
                rows.forEach(row -> row.remove(column));
            }
        }
        return Table.of(rows, COLUMNS.size())
                .lines()
                .map(line -> Columns.cut(line, width))
                .collect(Collectors.joining("\n"));
    }

    private List<String> row(Outcome job, boolean fitted) {
        Path directory = job.directory();
        return List.of(
                job.jobId(),
                fitted
                        ? invocation.localTime(job.createdAt())
                        : STARTED.format(job.createdAt().atZone(ZoneId.systemDefault())),
                Receipt.state(job),
                job.target().plan(),
                job.access().mode(),
                Excerpts.duration(job.duration()),
                job.changedFiles().map(String::valueOf).orElse("-"),
                Excerpts.oneLine(
                        Objects.toString(fitted && directory != null ? directory.getFileName() : directory, "-"), 200),
                job.subject().title());
    }

    private int screenWidth() {
        return givenWidth()
                .orElseGet(() ->
                        CommandSpec.create().usageMessage().autoWidth(true).width());
    }

    private Optional<Integer> givenWidth() {
        return invocation
                .environment()
                .get("COLUMNS")
                .filter(columns -> columns.matches("[1-9][0-9]{1,3}"))
                .map(Integer::valueOf);
    }
}
