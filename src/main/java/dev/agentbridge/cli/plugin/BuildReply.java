package dev.agentbridge.cli.plugin;

import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.core.handoff.PlanReview;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.secret.StreamRedactor;
import dev.agentbridge.text.Excerpts;
import java.util.function.Consumer;

/**
 * Shows the build of a plan in the host's conversation. The host's model reads every word of a reply, and reviews
 * better from the diff than from the builder's messages. So those are shown to the user alone, as it arrives, and the
 * reply has only the start of the last message and the receipt.
 */
final class BuildReply implements Consumer<AgentEvent> {
    private static final int ANSWER_CHARS = 600;

    private final Consumer<String> toUser;
    private final StreamRedactor redactor;
    private final StringBuilder unsaid = new StringBuilder();

    /** {@code toUser} gets a paragraph at a time. */
    BuildReply(Consumer<String> toUser, StreamRedactor redactor) {
        this.toUser = toUser;
        this.redactor = redactor;
    }

    @Override
    public synchronized void accept(AgentEvent event) {
        if (event instanceof AgentEvent.Text piece) {
            if (piece.startsMessage()) {
                sayRest();
            }
            unsaid.append(redactor.accept(piece.text()));
            say(Math.max(0, unsaid.lastIndexOf("\n\n")));
        } else if (event instanceof AgentEvent.ToolStarted) {
            sayRest();
        } else if (event instanceof AgentEvent.Notice notice && notice.kind() == AgentEvent.Notice.Kind.HAND_OVER) {
            sayRest();
            toUser.accept(TerminalText.plain(notice.text()));
        }
    }

    /** Returns the reply. {@code builder} is the title of the agent that worked last, and {@code host} the host's. */
    synchronized String end(Outcome build, String builder, String host) {
        String answer = build.ending().answer().strip();
        boolean isLong = answer.length() > ANSWER_CHARS;
        if (isLong) {
            sayRest();
        }
        StringBuilder reply = new StringBuilder(LiveReply.heading(builder, build.access()));
        if (!answer.isEmpty()) {
            reply.append("\n\n")
                    .append(Excerpts.head(answer, ANSWER_CHARS))
                    .append(isLong ? "\n\n(/bridge jobs " + build.jobId() + " has the whole answer.)" : "");
        }
        if (build.ending().error() != null) {
            reply.append("\n\n")
                    .append(Vocabulary.SLASH_COMMANDS.of(build.ending().error()));
        }
        return TerminalText.plain(reply + "\n\n" + LiveReply.receipt(build, "") + whatNow(build, host));
    }

    private static String whatNow(Outcome build, String host) {
        if (PlanReview.isDue(build)) {
            return "";
        }
        return "\n"
                + (build.status() == Status.OK
                        ? "No file changed, so there is nothing to review."
                        : "The plan is not built.")
                + " To have " + host + " take over from here, tell it to go on.\n";
    }

    private void sayRest() {
        unsaid.append(redactor.flush());
        say(unsaid.length());
    }

    private void say(int length) {
        String words = TerminalText.plain(unsaid.substring(0, length)).strip();
        unsaid.delete(0, length);
        if (!words.isEmpty()) {
            toUser.accept(words);
        }
    }
}
