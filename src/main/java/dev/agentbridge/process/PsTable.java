package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The process table on macOS and the BSDs, which have no {@code /proc}. macOS hides the variables of its own programs,
 * such as {@code sh} and {@code sleep}, so their tags can't be seen.
 *
 * @param describe asks the JDK about a process. On macOS it throws for a process that is exiting or that a sandbox
 *     hides, and then {@code ps} is asked instead
 */
record PsTable(String program, Function<ProcessHandle, ProcessHandle.Info> describe) implements ProcessTable {
    static final String PS = "/bin/ps";

    private static final int MOST_DESCRIBED = 12;

    private static final Pattern ROW = Pattern.compile("(?md)^ *([0-9]+) +([0-9]+) +([0-9]+) +[^Z ](.*)");

    PsTable() {
        this(PS, ProcessHandle::info);
    }

    @Override
    public List<Row> candidates(Root root) {
        // Without a dash, "e" adds each process's variables on every system.
        String listing = ps("axeww", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat=", "-o", "command=");
        List<Row> rows = ROW.matcher(listing)
                .results()
                .map(row -> new Row(
                        Long.parseLong(row.group(1)),
                        Long.parseLong(row.group(2)),
                        Long.parseLong(row.group(3)),
                        row.group(4).contains(root.tagSetting())))
                .toList();
        boolean whole = rows.stream()
                .anyMatch(row -> row.pid() == ProcessHandle.current().pid());
        return whole ? rows : new HandleTable().candidates(root);
    }

    /** Returns the time in seconds, because {@code ps} is no more precise than that. */
    @Override
    public long startOf(long pid) {
        try {
            return info(pid)
                    .flatMap(ProcessHandle.Info::startInstant)
                    .map(Instant::getEpochSecond)
                    .orElse(UNKNOWN);
        } catch (RuntimeException e) {
            return parseStart(column("lstart=", pid));
        }
    }

    @Override
    public String commandLine(long pid) {
        try {
            return info(pid)
                    .flatMap(info -> info.commandLine().or(info::command))
                    .orElse("");
        } catch (RuntimeException e) {
            return column("command=", pid);
        }
    }

    /** Each process costs two runs of {@code ps}, so only the first few are looked at. Parents come first. */
    @Override
    public Map<Long, SeenProcess.Start> startsOf(List<Long> pids) {
        Map<Long, SeenProcess.Start> starts = new HashMap<>();
        Lsof.directoriesOf(pids.stream().limit(MOST_DESCRIBED).toList()).forEach((pid, directory) -> {
            String line = column("command=", pid);
            String withVariables =
                    ps("eww", "-o", "command=", "-p", pid.toString()).strip();
            if (!line.isEmpty() && withVariables.startsWith(line)) {
                List<String> settings =
                        List.of(withVariables.substring(line.length()).split(" (?=\\w+=)", -1));
                starts.put(
                        pid,
                        new SeenProcess.Start(
                                words(pid, line), directory, ProcessTable.variables(settings), false, "", ""));
            }
        });
        return starts;
    }

    /**
     * Only the JDK keeps the arguments apart, and only {@code ps} shows the name by which the program was called. Where
     * the two don't agree, the line is returned whole, as a title would be.
     */
    private List<String> words(long pid, String line) {
        List<String> arguments;
        try {
            arguments = info(pid)
                    .flatMap(ProcessHandle.Info::arguments)
                    .map(List::of)
                    .orElse(List.of());
        } catch (RuntimeException e) {
            return List.of(line);
        }
        String rest = " " + String.join(" ", arguments);
        return line.endsWith(rest)
                ? Stream.concat(Stream.of(line.substring(0, line.length() - rest.length())), arguments.stream())
                        .toList()
                : List.of(line);
    }

    private Optional<ProcessHandle.Info> info(long pid) {
        return ProcessHandle.of(pid).map(describe);
    }

    private static long parseStart(String text) {
        try {
            return LocalDateTime.parse(text, DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss yyyy", Locale.US))
                    .toEpochSecond(ZoneOffset.UTC);
        } catch (DateTimeParseException gone) {
            return UNKNOWN;
        }
    }

    private String column(String name, long pid) {
        return ps("-ww", "-o", name, "-p", Long.toString(pid)).strip();
    }

    /** Returns the output of {@code ps}, or an empty string if it can't be started. */
    private String ps(String... arguments) {
        ProcessBuilder ps = new ProcessBuilder(program).redirectError(Redirect.DISCARD);
        ps.command().addAll(List.of(arguments));
        ps.environment().clear();
        ps.environment().put("TZ", "UTC0");
        try (InputStream listing = ps.start().getInputStream()) {
            return new String(listing.readAllBytes(), UTF_8);
        } catch (IOException cannotFork) {
            return "";
        }
    }
}
