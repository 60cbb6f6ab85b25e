package dev.agentbridge.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.cli.Commands;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command lines that add nothing, and so start no worker. */
class QueueCommandTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void prepare() throws IOException {
        sandbox.cursor(CursorStream.answers("Done."));
        sandbox.write("todo.md", "- One\n- Two\n");
        sandbox.write("ticked.md", "- [x] One\n");
        sandbox.write("empty.md", "");
        sandbox.write("long.md", "- Task\n".repeat(1001));
        Files.write(sandbox.workspace().resolve("latin.md"), new byte[] {'-', ' ', 'c', 'a', 'f', (byte) 0xE9, '\n'});
        sandbox.commitAll();
        sandbox.git("branch", "taken");
        sandbox.nameGitUser();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            add                                        | 2 | Give the task
            add --list todo.md Go.                     | 2 | not both
            add Fix it                                 | 2 | one argument
            add --wirte                                | 2 | Unknown option
            add --agent gemini Go.                     | 2 | --agent must be
            add --branch new Go.                       | 2 | pass --write
            add --write --list todo.md --branch new    | 2 | pass --branches
            add --write --no-isolate Go.               | 2 | private copy
            add --timeout 28801 Go.                    | 2 | 28800
            retry                                      | 2 | --failed
            remove q1 --done                           | 2 | either
            add --after q7 Go.                         | 1 | no task "q7"
            add --write --unconfined --branch taken Go | 1 | taken
            add --write --agent cursor Go.             | 1 | --unconfined
            add --write Go.                            | 1 | --unconfined
            add --list missing.md                      | 1 | can't be read
            add --list empty.md                        | 1 | no list items
            add --list ticked.md                       | 1 | every item is ticked
            add --list latin.md                        | 1 | not UTF-8
            add --list long.md                         | 1 | at most 1,000 tasks
            reply q1 Yes.                              | 1 | no task "q1"
            """)
    void aMistakeIsNamedAndAddsNothing(String line, int exitCode, String cause) {
        Finished command = Commands.run(sandbox, ("queue " + line).split(" "));

        assertThat(command.stderr()).contains(cause);
        assertThat(command.exitCode()).isEqualTo(exitCode);
        assertThat(command.stdout()).isEmpty();
        assertThat(new QueueStore(sandbox.state()).read().tasks()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"add Go.", "reply q1 Yes.", "retry --failed", "remove --done", "start", "stop"})
    void aDelegatedAgentMayChangeNothing(String line) {
        Finished command = Commands.run(sandbox.set("AGENT_BRIDGE_DEPTH", 1), ("queue " + line).split(" "));

        assertThat(command.exitCode()).isOne();
        assertThat(command.stderr()).contains("depth guard");
    }

    @Test
    void anEmptyQueueSaysHowToAddATask() {
        assertThat(Commands.run(sandbox, "queue").stdout()).contains("empty", "queue add");
        assertThat(Commands.run(sandbox, "queue", "start").stdout()).contains("No task can start");
        assertThat(Commands.run(sandbox, "queue", "stop").stdout()).contains("was not running");
    }
}
