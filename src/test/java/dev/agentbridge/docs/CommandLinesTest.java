package dev.agentbridge.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.cli.Cli;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.testing.Sandbox;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import picocli.CommandLine.ExitCode;

/** Gives the real parser each {@code agent-bridge} command of the manual's {@code sh} blocks, which are not run. */
class CommandLinesTest {
    private static final Pattern COMMAND = Pattern.compile(
            "(?m)(?:^|[|&;(]) *(?:\\w+=\\S* +)*(?:(?:[\\w~./-]*/)?agent-bridge|java -jar \\S*bridge\\.jar)(?= )");

    /** A word with its quotes. A comment, a redirection or an operator is none, and so ends the command. */
    private static final Pattern WORD =
            Pattern.compile("\\G +(?!#|\\d>)((?:'[^']*'|\"[^\"]*\"|\\$\\([^)]*\\)|[^\\s'\"|&;<>()])+)");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void everyCommandIsOneThatTheParserTakes() {
        List<String> mistakes = new ArrayList<>();
        int commands = 0;
        for (Page page : Page.all()) {
            for (Page.Block block : page.blocks("sh")) {
                for (List<String> words : commandsIn(block.text())) {
                    commands++;
                    mistakeIn(words)
                            .ifPresent(said -> mistakes.add(page.place(block.start()) + " " + words + ": " + said));
                }
            }
        }

        assertThat(commands).isPositive();
        assertThat(mistakes).isEmpty();
    }

    @Test
    void commandsAreFoundWhereverAShellWouldStartOne() {
        assertThat(commandsIn("""
                        A=1 ~/bin/agent-bridge ask codex \\
                          'Say "hi" # twice' > answer    # a comment on agent-bridge ask
                        cd "$(agent-bridge open last)" && agent-bridge jobs 2>&1 | head
                        claude mcp add agent-bridge x"""))
                .containsExactly(
                        List.of("ask", "codex", "Say \"hi\" # twice"), List.of("open", "last"), List.of("jobs"));
    }

    @Test
    void aMistakeIsNoticedAndNothingIsRun() {
        assertThat(mistakeIn(List.of("jobs", "--diffs"))).isPresent();
        assertThat(mistakeIn(List.of("queue", "reply"))).isPresent();
        assertThat(mistakeIn(List.of("ask", "cursor", "Go"))).isEmpty();
        assertThat(sandbox.home()).isEmptyDirectory();
    }

    private static List<List<String>> commandsIn(String script) {
        String text = script.replace("\\\n", " ");
        List<List<String>> commands = new ArrayList<>();
        for (Matcher command = COMMAND.matcher(text); command.find(); ) {
            commands.add(WORD.matcher(text.substring(command.end()))
                    .results()
                    .map(word -> word.group(1).replaceAll("'([^']*)'|\"([^\"]*)\"", "$1$2"))
                    .toList());
        }
        commands.removeIf(List::isEmpty);
        return commands;
    }

    private Optional<String> mistakeIn(List<String> words) {
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        PrintStream screen = new PrintStream(said, true, UTF_8);
        Terminal terminal = new Terminal(new ByteArrayInputStream("Piped text".getBytes(UTF_8)), screen, screen, false);
        Environment environment =
                new Environment(new Tripwire(sandbox.environment().variables()), sandbox.workspace());
        try (Wiring wiring = new Wiring(Wiring.VENDORS)) {
            int exitCode = Cli.run(words.toArray(String[]::new), wiring.invocation(environment, terminal));
            return exitCode == ExitCode.USAGE ? Optional.of(said.toString(UTF_8)) : Optional.empty();
        } catch (Started parsed) {
            return Optional.empty();
        }
    }

    /** Variables that stop a command as soon as it reads one, which it must do to find the home or an agent. */
    private static final class Tripwire extends AbstractMap<String, String> {
        private final Map<String, String> variables;

        Tripwire(Map<String, String> variables) {
            this.variables = variables;
        }

        @Override
        public Set<Entry<String, String>> entrySet() {
            if (StackWalker.getInstance().walk(frames -> frames.anyMatch(Tripwire::isCommand))) {
                throw new Started();
            }
            return variables.entrySet();
        }

        private static boolean isCommand(StackWalker.StackFrame frame) {
            return frame.getMethodName().equals("call") && frame.getClassName().startsWith(Cli.class.getPackageName());
        }
    }

    /** It is an error so that no handler of the command's takes it. */
    private static final class Started extends Error {
        private static final long serialVersionUID = 1;
    }
}
