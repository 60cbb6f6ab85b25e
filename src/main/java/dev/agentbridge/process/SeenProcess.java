package dev.agentbridge.process;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A process as it was just before we ended it.
 *
 * @param childOfProgram true if its parent is the supervised program itself
 * @param start how it was started; null if the system doesn't tell, or there was no time to ask
 */
public record SeenProcess(
        long pid,
        long parent,
        boolean childOfProgram,
        String commandLine,
        @Nullable Start start) {
    /**
     * What the system tells of how a process was started.
     *
     * @param words the program, then its arguments. A process that has given itself a title has only that
     * @param directory where it works now
     * @param forked true if it is known to be a copy of its parent, whose words it therefore has
     * @param input names the pipe that it reads, or is empty
     * @param output names the pipe that it writes, or is empty
     */
    public record Start(
            List<String> words,
            String directory,
            Map<String, String> variables,
            boolean forked,
            String input,
            String output) {
        /** Leaves out the variables, because some of them are secrets. */
        @Override
        public String toString() {
            return words + " in " + directory;
        }
    }
}
