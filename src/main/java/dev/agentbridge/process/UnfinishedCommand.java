package dev.agentbridge.process;

import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.ShellCommand;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line that an agent gave to its shell, and whose end its CLI never reported.
 *
 * @param directory where it was started; null if that isn't known, and then no command is offered
 */
public record UnfinishedCommand(String line, @Nullable String directory) {
    /** Matches a line that means the same as its words do, so that it needs no shell of its own. */
    private static final Pattern PLAIN = Pattern.compile("[\\w./:@,+= -]+");

    boolean mayBe(SeenProcess process) {
        return new TypedLines(List.of(line)).contain(process.commandLine())
                || new TypedLines(List.of(process.commandLine())).contain(line);
    }

    EndedProcess asEnded() {
        String shown = SecretWords.hiddenIn(line.strip(), Objects.requireNonNullElse(directory, ""));
        if (directory == null || OperatingSystem.WINDOWS || line.length() > RestartCommand.MOST_CHARS) {
            return new EndedProcess(shown, null);
        }
        if (!PLAIN.matcher(line.strip()).matches()) {
            return new EndedProcess(shown, new ShellCommand(directory, List.of(), List.of("bash", "-c", shown)));
        }
        List<String> words = List.of(shown.split(" +", -1));
        List<String> variables =
                words.stream().takeWhile(word -> word.matches("\\w+=.*")).toList();
        return new EndedProcess(
                shown, new ShellCommand(directory, variables, words.subList(variables.size(), words.size())));
    }
}
