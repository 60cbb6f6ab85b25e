package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.util.List;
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
                .filter(call -> call.arguments().contains("stream-json"))
                .toList();
    }
}
