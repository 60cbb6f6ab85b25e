package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@link PackagesInterop} shows that the stand-in answers if the user has agreed to nothing. */
class FirstAnswerIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aLoggedInAgentSaysHelloFromAnEmptyFolderOnlyIfAskedTo() {
        StandIn cursor = cursor(true, CursorStream.answers("Hello from Cursor."));
        sandbox.withoutClassArchive().install("--agents", "cursor");
        assertThat(tasks(cursor)).isEmpty();

        assertThat(sandbox.install("--hello").stdout())
                .containsSubsequence("Your first answer, from Cursor", "Hello from Cursor.", "ask auto");

        assertThat(tasks(cursor)).singleElement().satisfies(call -> {
            assertThat(call.workingDirectory()).startsWithRaw(sandbox.temp()).doesNotExist();
            assertThat(call.arguments()).doesNotContain("--force");
        });
    }

    @Test
    void theStandInAnswersForAnAgentThatIsLoggedOutOrFails() {
        StandIn loggedOut = cursor(false, CursorStream.answers("Hello from Cursor."));
        assertThat(sandbox.withoutClassArchive().install("--hello").stdout())
                .contains("none of your agents is logged in", "[stand-in agent]");
        assertThat(tasks(loggedOut)).isEmpty();

        cursor(true, "exit 3");
        assertThat(sandbox.install("--hello").stdout()).contains("Cursor did not answer", "[stand-in agent]");
    }

    @Test
    void onlyThePlanThatWasNamedIsAskedOnItsOwnAccountAndModel() {
        StandIn claude = sandbox.claude("case $* in *stream-json*) " + ClaudeStream.answers("Hello from work.")
                + "exit;; esac\n" + ClaudeMcp.SCRIPT);
        Path work = sandbox.write(sandbox.home().resolve("work/settings.json"), "{}")
                .getParent();
        sandbox.write(
                sandbox.state().resolve("config.json"), "{\"accounts\": {\"claude@work\": {\"home\": \"~/work\"}}}");
        cursor(true, CursorStream.hitsLimit());

        assertThat(sandbox.withoutClassArchive()
                        .install("--no-plugin", "--agents", "cursor,claude", "--hello")
                        .stdout())
                .contains("Cursor did not answer", "[stand-in agent]");
        assertThat(tasks(claude)).noneMatch(call -> call.stdin().contains("hello"));

        assertThat(sandbox.install("--no-plugin", "--agents", "claude@work:haiku", "--hello")
                        .stdout())
                .contains("from Claude Code (work)");
        assertThat(tasks(claude))
                .filteredOn(call -> call.stdin().contains("hello"))
                .singleElement()
                .satisfies(call -> {
                    assertThat(call.environment()).containsEntry("CLAUDE_CONFIG_DIR", work.toString());
                    assertThat(String.join(" ", call.arguments())).contains("haiku");
                });
    }

    @Test
    void aTerminalIsAskedOnceEvenIfAnEarlierInstallCouldNotAsk() {
        StandIn cursor = cursor(true, CursorStream.answers("Hello from Cursor."));
        sandbox.withoutClassArchive().install("--agents", "cursor");
        String install = sandbox.jarCommand(List.of(), "install", "--no-add-to-path").stream()
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));
        List<String> onTerminal = List.of("script", "-qec", install, "/dev/null");

        assertThat(sandbox.run(sandbox.command(onTerminal), "n\n").stdout())
                .containsSubsequence("Ask Cursor to say hello?", "Your first answer, from the built-in");
        assertThat(sandbox.run(sandbox.command(onTerminal), "y\n").stdout()).doesNotContain("to say hello?");
        assertThat(tasks(cursor)).isEmpty();
    }

    private StandIn cursor(boolean loggedIn, String script) {
        return sandbox.cursor("""
                case $1 in
                  --version) echo 2026.08.31-4057e58; exit ;;
                  status) echo '{"isAuthenticated":%s}'; exit ;;
                esac
                """.formatted(loggedIn) + script);
    }

    private static List<StandIn.Call> tasks(StandIn agent) {
        return agent.calls().stream()
                .filter(call -> String.join(" ", call.arguments()).contains("stream-json"))
                .toList();
    }
}
