package dev.agentbridge.agents.stream;

import dev.agentbridge.model.AgentEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Holds back a run's first words for as long as they may be a vendor's notice that looks like an answer, such as
 * "Upgrade your plan to continue." Once a door has sent text, it can no longer report the failure that the notice
 * stands for. Later on, it holds back only a paragraph that opens as the CLI's own errors do, so that a raw error
 * never reaches a conversation as the agent's words.
 */
final class NoticeFilter implements Consumer<AgentEvent> {
    /** Text that goes on for longer than this is the model's own, however it opens. */
    private static final int LONGEST_ERROR = 4000;

    private final Consumer<AgentEvent> next;
    private final List<AgentEvent> held = new ArrayList<>();
    private final StringBuilder words = new StringBuilder();
    private List<String> notices = List.of();
    private List<String> openings = List.of();

    NoticeFilter(Consumer<AgentEvent> next) {
        this.next = next;
    }

    void watchFor(List<String> notices, List<String> openings) {
        this.notices = Stream.concat(notices.stream(), openings.stream()).toList();
        this.openings = openings;
    }

    void discard() {
        held.clear();
        words.setLength(0);
    }

    @Override
    public void accept(AgentEvent event) {
        if (!(event instanceof AgentEvent.Text text)) {
            // Any other event shows that work goes on.
            if (!held.isEmpty()) {
                release();
            }
            next.accept(event);
        } else if (!notices.isEmpty() || !held.isEmpty()) {
            hold(text);
        } else {
            passOnUpToAnError(text);
        }
    }

    private void hold(AgentEvent.Text text) {
        if (text.startsMessage() && !held.isEmpty()) {
            release();
            passOnUpToAnError(text);
            return;
        }
        held.add(text);
        String start = words.append(text.text()).toString().strip();
        if (words.length() > LONGEST_ERROR
                || (notices.stream().noneMatch(notice -> notice.startsWith(start))
                        && openings.stream().noneMatch(start::startsWith))) {
            held.remove(held.size() - 1);
            release();
            passOnUpToAnError(text);
        }
    }

    /** The CLI writes an error in one piece, so its opening is never split between two events. */
    private void passOnUpToAnError(AgentEvent.Text text) {
        int error = -1;
        for (String opening : openings) {
            error = Math.max(error, text.text().lastIndexOf("\n\n" + opening));
            if (text.startsMessage() && text.text().startsWith(opening)) {
                error = Math.max(error, 0);
            }
        }
        if (error < 0 || text.text().length() - error > LONGEST_ERROR) {
            next.accept(text);
            return;
        }
        if (error > 0) {
            next.accept(new AgentEvent.Text(text.text().substring(0, error), text.startsMessage()));
        }
        held.add(new AgentEvent.Text(text.text().substring(error), text.startsMessage() && error == 0));
        words.append(text.text(), error, text.text().length());
    }

    /**
     * Passes on the text that was held back, and stops watching for notices. Call it once the words are known to be the model's
     * own.
     */
    void release() {
        notices = List.of();
        held.forEach(next);
        discard();
    }
}
