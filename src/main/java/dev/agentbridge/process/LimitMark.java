package dev.agentbridge.process;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stores a run's tag in its processes' soft resource limit on file locks, which Linux has not enforced since 2.4.
 * Unlike a variable, a resource limit survives {@code env -i}, and stays readable in a process that hides its
 * environment.
 */
final class LimitMark {
    /** Every tag has these high bits, so that a limit that a person set is never mistaken for a tag. */
    private static final long SIGNATURE = 0x0AB1L << 48;

    private static final long RANDOM_BITS = (1L << 48) - 1;
    private static final Pattern SOFT_LIMIT = Pattern.compile("Max file locks +([0-9]{1,18}) ");

    private LimitMark() {}

    static long newTag() {
        return SIGNATURE | (ThreadLocalRandom.current().nextLong() & RANDOM_BITS);
    }

    /**
     * Returns the words to put before a command so that it runs with the mark. The wrapper execs the program, so the
     * pid stays the same.
     */
    static List<String> prefix(Path prlimit, long tag) {
        return List.of(prlimit.toString(), "--locks=" + tag + ":", "--");
    }

    /** Returns the tag that a process carries, if any. */
    static OptionalLong of(long pid) {
        Matcher limit = SOFT_LIMIT.matcher(ProcTable.read(pid + "/limits"));
        long value = limit.find() ? Long.parseLong(limit.group(1)) : 0;
        return (value & ~RANDOM_BITS) == SIGNATURE ? OptionalLong.of(value) : OptionalLong.empty();
    }

    /**
     * Tries the mark on a shell. A hard limit or a sandbox may forbid it, and that must not stop agents from starting.
     */
    static boolean works(Path prlimit) {
        List<String> trial = new ArrayList<>(prefix(prlimit, newTag()));
        trial.addAll(List.of("/bin/sh", "-c", "test -r /proc/self/limits && echo yes"));
        try (InputStream said = new ProcessBuilder(trial)
                .redirectError(Redirect.DISCARD)
                .start()
                .getInputStream()) {
            // Unlike waitFor, a read can't be interrupted.
            return said.readAllBytes().length > 0;
        } catch (IOException e) {
            return false;
        }
    }
}
