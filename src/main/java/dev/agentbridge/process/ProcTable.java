package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The process table on Linux. */
final class ProcTable implements ProcessTable {
    /**
     * This is far below the 32,768 pids of a default kernel, so after so few forks the pid counter can't have come full
     * circle.
     */
    private static final long FEW_FORKS = 4096;

    private static final int MAX_LISTINGS = 4;

    /** The kernel's flag for a process that has run no program of its own since it was forked. */
    private static final long FORKED_ONLY = 0x40;

    // Positions in /proc/PID/stat, counted from the field after the name.
    private static final int STATE = 0;
    private static final int PARENT = 1;
    private static final int SESSION = 3;
    private static final int FLAGS = 6;
    private static final int THREADS = 17;
    private static final int STARTED = 19;

    @Override
    public List<Row> candidates(Root root) {
        long lowest = lowestPid(root);
        Set<Long> seen = new HashSet<>();
        List<Row> rows = new ArrayList<>();
        // A process that forks and exits while we read leaves a child that only the next listing shows.
        boolean missedOne = true;
        for (int listing = 0; missedOne && listing < MAX_LISTINGS; listing++) {
            missedOne = false;
            for (long pid : pids()) {
                if (pid < lowest || !seen.add(pid)) {
                    continue;
                }
                String[] stat = stat(pid);
                if (!isRunning(stat)) {
                    missedOne = true;
                } else if (Long.parseLong(stat[STARTED]) >= root.started()) {
                    rows.add(new Row(
                            pid, Long.parseLong(stat[PARENT]), Long.parseLong(stat[SESSION]), carries(pid, root)));
                }
            }
        }
        return rows;
    }

    @Override
    public long startOf(long pid) {
        String[] stat = stat(pid);
        return stat.length > STARTED ? Long.parseLong(stat[STARTED]) : UNKNOWN;
    }

    @Override
    public String commandLine(long pid) {
        return String.join(" ", strings(pid + "/cmdline")).strip();
    }

    @Override
    public Map<Long, SeenProcess.Start> startsOf(List<Long> pids) {
        Map<Long, SeenProcess.Start> starts = new HashMap<>();
        for (long pid : pids) {
            String[] stat = stat(pid);
            List<String> words = strings(pid + "/cmdline");
            String directory = link(pid + "/cwd");
            if (stat.length > FLAGS && !words.isEmpty() && !directory.isEmpty()) {
                // A process that gives itself a title writes it over its arguments, and fills the rest with zeros.
                boolean isTitle = words.stream().skip(1).allMatch(String::isEmpty);
                starts.put(
                        pid,
                        new SeenProcess.Start(
                                isTitle ? words.subList(0, 1) : words,
                                directory,
                                ProcessTable.variables(strings(pid + "/environ")),
                                (Long.parseLong(stat[FLAGS]) & FORKED_ONLY) != 0,
                                pipe(pid + "/fd/0"),
                                pipe(pid + "/fd/1")));
            }
        }
        return starts;
    }

    /** Reads a file in which each string ends with a zero. */
    private static List<String> strings(String name) {
        String text = new String(read(name).getBytes(ISO_8859_1), UTF_8);
        return text.isEmpty()
                ? List.of()
                : List.of(text.substring(0, text.length() - (text.endsWith("\0") ? 1 : 0))
                        .split("\0", -1));
    }

    private static String pipe(String name) {
        String target = link(name);
        return target.startsWith("pipe:") ? target : "";
    }

    private static String link(String name) {
        try {
            return Files.readSymbolicLink(Path.of("/proc", name)).toString();
        } catch (IOException goneOrForbidden) {
            return "";
        }
    }

    @Override
    public boolean seesTags() {
        return true;
    }

    private static boolean carries(long pid, Root root) {
        return LimitMark.of(pid).orElse(0) == root.tag()
                || read(pid + "/environ").contains(root.tagSetting());
    }

    @Override
    public long forks() {
        return numberAfter("\nprocesses ", read("stat"));
    }

    /**
     * Returns the content of a file under {@code /proc}, or an empty string if the file is gone or we may not read it.
     */
    static String read(String name) {
        try (InputStream in = new FileInputStream("/proc/" + name)) {
            return new String(in.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }

    /**
     * Returns the lowest pid that could belong to the run. Pids are assigned in rising order, so until the counter
     * wraps around, the pids below the program's own can be skipped.
     */
    private long lowestPid(Root root) {
        long forksSince = forks() - root.forks();
        long lastPid = numberAfter(" ", read("loadavg"));
        return forksSince > 0 && forksSince < FEW_FORKS && lastPid >= root.pid() ? root.pid() : 0;
    }

    private static long numberAfter(String label, String text) {
        int start = text.lastIndexOf(label) + label.length();
        try {
            return Long.parseLong(text, start, text.indexOf('\n', start), 10);
        } catch (NumberFormatException | IndexOutOfBoundsException e) {
            return UNKNOWN;
        }
    }

    private static List<Long> pids() {
        List<Long> pids = new ArrayList<>();
        for (String name : Objects.requireNonNullElse(new File("/proc").list(), new String[0])) {
            if (Character.isDigit(name.charAt(0))) {
                pids.add(Long.parseLong(name));
            }
        }
        return pids;
    }

    private static String[] stat(long pid) {
        String stat = read(pid + "/stat");
        return stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", STARTED + 2);
    }

    /** A process whose main thread has ended shows as a zombie while its other threads run on. */
    private static boolean isRunning(String[] stat) {
        return stat.length > STARTED && (!"ZX".contains(stat[STATE]) || Long.parseLong(stat[THREADS]) > 1);
    }
}
