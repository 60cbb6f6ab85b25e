package dev.agentbridge.cli.plugin;

import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.handoff.OfferText;
import dev.agentbridge.core.job.Decisions;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.job.ReceiptReader;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.secret.StreamRedactor;
import java.io.PrintStream;
import java.util.function.Consumer;

/** Prints a job as a reply in the host's conversation: the agent's name, its text as it arrives, and the receipt. */
final class LiveReply implements Consumer<AgentEvent> {
    private final PrintStream out;
    private final StreamRedactor redactor;
    private final Access access;
    private boolean spoke;

    LiveReply(PrintStream out, StreamRedactor redactor, Access access) {
        this.out = out;
        this.redactor = redactor;
        this.access = access;
    }

    void begin(String title) {
        print(heading(title, access));
    }

    @Override
    public void accept(AgentEvent event) {
        if (event instanceof AgentEvent.Text piece) {
            print((piece.startsMessage() || !spoke ? redactor.flush() + "\n\n" : "") + redactor.accept(piece.text()));
            spoke = true;
        } else if (event instanceof AgentEvent.ToolStarted) {
            print(redactor.flush());
        } else if (event instanceof AgentEvent.Notice notice && notice.kind() == AgentEvent.Notice.Kind.HAND_OVER) {
            print(redactor.flush() + "\n\n" + heading(notice.text(), access));
            spoke = false;
        }
    }

    void end(Outcome outcome) {
        Ending ending = outcome.ending();
        print(redactor.flush());
        if (!spoke && !ending.answer().isBlank()) {
            print("\n\n" + ending.answer());
        }
        if (ending.error() != null) {
            print("\n\n" + Vocabulary.SLASH_COMMANDS.of(ending.error()));
        }

        print("\n\n"
                + receipt(
                        outcome,
                        mayGoBetterNextTime(outcome.status())
                                ? "\nTo carry on, ask again. The agent is then given this conversation."
                                : ""));
    }

    /** Indenting makes the receipt a Markdown code block which, unlike a fenced one, no text inside it can end. */
    static String receipt(Outcome outcome, String lastLines) {
        return (Receipt.of(Vocabulary.SLASH_COMMANDS.of(outcome), new ReceiptReader.Person("/bridge", null))
                        + Decisions.asCommands(outcome, "/bridge")
                        + lastLines)
                .indent(4);
    }

    static String titleOf(Target to, Bridge bridge) {
        return to.isAuto()
                ? "No agent"
                : bridge.titleOf(to.agent()) + (to.account() == null ? "" : " (" + to.account() + ")");
    }

    static String heading(String title, Access access) {
        return "**" + title + "** (" + OfferText.rights(access) + ")";
    }

    /** After the other failures, asking again would fail alike, and the error names the fix. */
    private static boolean mayGoBetterNextTime(Status status) {
        return switch (status) {
            case FAILED, TIMED_OUT, CANCELLED, INTERRUPTED, VERIFY_FAILED, CONFLICT -> true;
            case OK, RUNNING, UNKNOWN, REFUSED, NOT_INSTALLED, AUTH_REQUIRED, USAGE_LIMIT -> false;
        };
    }

    private void print(String text) {
        out.print(TerminalText.plain(text));
        out.flush();
    }
}
