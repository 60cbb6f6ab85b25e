package dev.agentbridge.agents.cursor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What others report of Cursor's CLI: it waits for background commands, and saves a run's model. */
class CursorSideEffectsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aWriteBoundsTheWaitForBackgroundCommandsUnlessThatBuildHasNoSuchFlag() {
        sandbox.write("a", "a");
        sandbox.commitAll();
        StandIn cursor = sandbox.cursor("""
                case "$*" in *--background-shell-timeout*) echo "error: unknown option '--background-shell-timeout'" >&2; exit 1;; esac
                """ + CursorStream.answers("Done."));

        assertThat(sandbox.runHere("ask", "cursor", "--write", "Serve it.").stdout())
                .isEqualTo("Done.\n");

        assertThat(cursor.calls()).hasSize(2);
        assertThat(cursor.call(1).arguments()).containsSequence("--background-shell-timeout", "120");
    }

    @Test
    void theUsersDefaultModelIsPutBackAndOneThatTheyChooseMeanwhileStays() {
        Path settings = sandbox.write(settings(), choosing("mine", ""));
        saves(choosing("other", ", \"hasChangedDefaultModel\": true"));
        assertThat(sandbox.runHere("ask", "cursor", "--model", "other-high", "Hello.")
                        .exitCode())
                .isZero();
        assertThat(settings).hasContent(choosing("mine", ""));

        saves(choosing("chosen-by-hand", ""));
        sandbox.runHere("ask", "cursor", "--model", "other-high", "Hello.");
        assertThat(settings).hasContent(choosing("chosen-by-hand", ""));

        sandbox.write(settings, choosing("other", ""));
        saves(choosing("third", ""));
        sandbox.runHere("ask", "cursor", "--model", "third", "Hello.");
        assertThat(settings).hasContent(choosing("other", ""));
    }

    @Test
    void runsThatStartTogetherDoNotTakeEachOthersModelForTheUsers() {
        Path settings = sandbox.write(settings(), choosing("mine", ""));
        DefaultModel first = DefaultModel.before("one", sandbox.environment()).orElseThrow();
        sandbox.write(settings, choosing("one", ""));
        DefaultModel second = DefaultModel.before("two", sandbox.environment()).orElseThrow();
        sandbox.write(settings, choosing("two", ""));

        first.putBack();
        second.putBack();

        assertThat(settings).hasContent(choosing("mine", ""));
    }

    private void saves(String text) {
        sandbox.cursor("printf %s " + StandIn.quote(text) + " > " + StandIn.quote(settings()) + "\n"
                + CursorStream.answers("Done."));
    }

    private Path settings() {
        return sandbox.home().resolve(".cursor/cli-config.json");
    }

    private static String choosing(String model, String more) {
        return "{\n  \"version\": 1,\n  \"model\": {\n    \"modelId\": \"" + model + "\"\n  }" + more + "\n}";
    }
}
