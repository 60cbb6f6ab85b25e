package dev.agentbridge.process;

import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.process.SeenProcess.Start;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells what a run had left running, and how to start each of those things again. A dev server is usually several
 * processes, of which only the first has to be started. A shell around that one is passed over, because its line may do
 * much else, such as deleting a folder first.
 */
public final class Restarts {
    private static final Pattern SHELL = Pattern.compile("(?:.*/)?-?(?:ba|da|z|k|a|fi)?sh");
    private static final Pattern SCRIPT_FLAG = Pattern.compile("-[a-z]*c[a-z]*");
    private static final String IN_BACKGROUND = "(?<![&>|<])&(?![&>])";
    private static final Pattern STARTS_IN_BACKGROUND = Pattern.compile(IN_BACKGROUND);
    private static final Pattern LOOP_IN_BACKGROUND = Pattern.compile("\\bdone\\b[^;\\n]{0,200}" + IN_BACKGROUND);

    private final TypedLines typed;
    private final Map<String, String> given;

    /**
     * Prepares for the processes of one run.
     *
     * @param commands the lines that the run is known to have given to a shell
     * @param given the variables with which the run began, and which the user therefore has too
     */
    public Restarts(List<String> commands, Map<String, String> given) {
        this.typed = new TypedLines(commands);
        this.given = given;
    }

    public List<EndedProcess> of(List<SeenProcess> ended) {
        List<EndedProcess> found = new ArrayList<>();
        for (SeenProcess process : ended) {
            if (ended.stream().noneMatch(other -> other.pid() == process.parent())) {
                visit(process, process.childOfProgram(), ended, found);
            }
        }
        return found;
    }

    /** Also names the commands that never completed and are not among {@code ended}, because their CLI ended them. */
    public List<EndedProcess> of(List<SeenProcess> ended, List<UnfinishedCommand> open) {
        return Stream.concat(
                        of(ended).stream(),
                        open.stream()
                                .filter(command -> ended.stream().noneMatch(command::mayBe))
                                .map(UnfinishedCommand::asEnded))
                .toList();
    }

    /** {@code mayBeHelper} is true where the run's program may have started the process for itself, as an MCP server. */
    private void visit(SeenProcess process, boolean mayBeHelper, List<SeenProcess> all, List<EndedProcess> found) {
        Start start = process.start();
        List<SeenProcess> children =
                all.stream().filter(other -> other.parent() == process.pid()).toList();
        if (start == null) {
            found.add(new EndedProcess(SecretWords.hiddenIn(nameOf(List.of(process.commandLine()), ""), ""), null));
            return;
        }
        if (isFedByAnother(start, all)) {
            return;
        }
        boolean isWrapper = isWrapper(start);
        boolean isHelper = mayBeHelper && !isWrapper && !typed.contain(process.commandLine());
        // What a loop is running at the moment is only one of its steps.
        boolean isLoop =
                isWrapper && LOOP_IN_BACKGROUND.matcher(process.commandLine()).find();
        if ((isWrapper || isHelper) && !isLoop && !children.isEmpty()) {
            children.forEach(child -> visit(child, isHelper, all, found));
            return;
        }
        SecretWords secrets = new SecretWords(
                start,
                name -> !RestartCommand.SHELLS_OWN.contains(name)
                        && typed.mayPutSecretIn(name, start.variables().getOrDefault(name, "")));
        Optional<ShellCommand> restart = isWrapper || isHelper
                ? Optional.empty()
                : new RestartCommand(start, typed, given)
                        .find(children.isEmpty() ? null : children.get(0).start());
        found.add(new EndedProcess(
                nameOf(secrets.hiddenIn(start.words()), start.directory()),
                restart.map(secrets::hiddenIn).orElse(null)));
    }

    /** True for the later stages of a pipeline, such as {@code tee}, which are of no use alone. */
    private static boolean isFedByAnother(Start start, List<SeenProcess> all) {
        return !start.input().isEmpty()
                && all.stream()
                        .anyMatch(other -> other.start() != null
                                && other.start().output().equals(start.input())
                                && !other.start().input().equals(start.input()));
    }

    /** True for a sandbox, or for a shell that is not itself what was asked for, as {@code sh serve.sh} would be. */
    private boolean isWrapper(Start start) {
        List<String> words = start.words();
        if (!SHELL.matcher(words.get(0)).matches()) {
            return words.get(0).matches("(?:.*/)?bwrap");
        }
        if (start.forked() || words.stream().skip(1).allMatch(word -> word.startsWith("-"))) {
            return true;
        }
        String script = words.get(words.size() - 1);
        return words.stream().anyMatch(SCRIPT_FLAG.asMatchPredicate())
                && (!typed.contain(script)
                        || STARTS_IN_BACKGROUND.matcher(script).find());
    }

    /** A process that has given itself a title, as npm does, shows its whole command as one word. That is split here. */
    private String nameOf(List<String> words, String directory) {
        return String.join(
                " ",
                typed.withoutFilledIn(words.size() == 1 ? List.of(words.get(0).split(" ", -1)) : words, directory));
    }
}
