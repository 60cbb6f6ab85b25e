package dev.agentbridge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

class HelpTest {
    private static final Pattern ARGUMENTS = Pattern.compile("agent-bridge ([^)]*)");
    private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void everyCommandIsListedAndHasHelpWithExamplesThatParse() {
        List<CommandSpec> commands = visible(parser("help")).toList();
        assertThat(commands).extracting(CommandSpec::qualifiedName).contains("agent-bridge queue add");

        for (CommandSpec command : commands) {
            String path = command.qualifiedName().substring("agent-bridge".length());
            Finished help = Commands.run(sandbox, words("help" + path));
            assertThat(help).isEqualTo(Commands.run(sandbox, words(path + " --help")));
            assertThat(help.exitCode()).isZero();
            assertThat(help.stdout()).startsWith("Usage: " + command.qualifiedName());
            if (command.parent() != null) {
                assertThat(command.parent().commandLine().getUsageMessage())
                        .containsPattern("(?m)^  " + command.name() + " +[A-Z]");
            }

            assertThat(help.stdout()).containsOnlyOnce("\nExamples:\n").doesNotContain("{agent");
            String examples = help.stdout().split("\nExamples:\n", 2)[1].split("\n\n", 2)[0];
            assertThat(examples.lines()).isNotEmpty().allSatisfy(example -> assertParses(example, command));
        }
        assertThat(sandbox.home()).isEmptyDirectory();
    }

    /** An example that is too long for its line fails here too, since its second half names no command. */
    private void assertParses(String example, CommandSpec command) {
        assertThat(example).contains(command.qualifiedName());
        String[] arguments = words(
                ARGUMENTS.matcher(example).results().findFirst().orElseThrow().group(1));
        for (ParseResult parsed = parser(arguments).parseArgs(arguments);
                parsed != null;
                parsed = parsed.subcommand()) {
            // A command that ends in a task takes an unknown option for a part of that task, and rejects it only later.
            parsed.matchedPositionals()
                    .forEach(positional -> assertThat(String.valueOf(positional.<Object>getValue()))
                            .doesNotContain("--"));
        }
    }

    private static Stream<CommandSpec> visible(CommandLine command) {
        return command.getCommandSpec().usageMessage().hidden()
                ? Stream.of()
                : Stream.concat(
                        Stream.of(command.getCommandSpec()),
                        command.getSubcommands().values().stream().flatMap(HelpTest::visible));
    }

    private static String[] words(String line) {
        return WORD.matcher(line)
                .results()
                .map(word -> word.group(1) != null ? word.group(1) : word.group())
                .toArray(String[]::new);
    }

    private CommandLine parser(String... arguments) {
        PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream(), true, StandardCharsets.UTF_8);
        Terminal terminal = new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false);
        return Cli.parser(arguments, new Wiring(Wiring.VENDORS).invocation(sandbox.environment(), terminal));
    }
}
