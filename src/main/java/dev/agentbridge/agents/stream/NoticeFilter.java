package dev.agentbridge.agents.stream;

import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Holds back a run's first words for as long as they may be a vendor's notice that looks like an answer, such as
 * "Upgrade your plan to continue." Once a door has sent text, it can no longer report the failure that the notice
 * stands for.
 */
final class NoticeFilter implements Consumer<AgentEvent> {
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
    }

    @Override
    public void accept(AgentEvent event) {
        if (notices.isEmpty()) {
            next.accept(event);
        } else if (event instanceof AgentEvent.Text text) {
            held.add(event);
            String start = words.append(text.text()).toString().strip();
            if (words.length() > JsonView.NAME_BYTES
                    || (notices.stream().noneMatch(notice -> notice.startsWith(start))
                            && openings.stream().noneMatch(start::startsWith))) {
                release();
            }
        } else {
            // Any other event shows that work goes on.
            if (!held.isEmpty()) {
                release();
            }
            next.accept(event);
        }
    }

    /**
     * Passes on the text that was held back, and stops filtering. Call it once the words are known to be the model's
     * own.
     */
    void release() {
        notices = List.of();
        held.forEach(next);
        held.clear();
    }
}
