package dev.agentbridge.agents.stream;

import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Pairs each tool call's end with its start, and remembers which calls were denied. */
public final class ToolCalls {

    private static final int TITLE_CHARS = 200;
    private static final int EDIT_BYTES = 256 * 1024;
    private static final int MOST_DENIED = 20;
    private static final int OPEN_CHARS = 1 << 20;

    private final Consumer<AgentEvent> events;
    private final UnaryOperator<String> hideSecrets;
    private final Map<String, ToolCall> open = new LinkedHashMap<>();
    private final Set<String> denied = new LinkedHashSet<>();
    private int openChars;
    private boolean unlistedDenials;

    ToolCalls(Consumer<AgentEvent> events, UnaryOperator<String> hideSecrets) {
        this.events = events;
        this.hideSecrets = hideSecrets;
    }

    /** Returns a title of one short line, such as {@code Read src/Main.java}. */
    public static String title(String action, @Nullable String subject) {
        String title = subject == null || subject.isBlank() ? action : action + " " + subject;
        return title.length() <= TITLE_CHARS && isPrintable(title)
                ? title
                : Excerpts.oneLine(Redaction.hideKeys(title), TITLE_CHARS);
    }

    /**
     * Returns the edit to show. It is null if there is no new text, or if either side is too large to show, since half
     * an edit would mislead.
     */
    public static ToolCall.@Nullable Edit edit(JsonView before, JsonView after) {
        String newText = Math.max(before.size(), after.size()) > EDIT_BYTES ? null : after.text(EDIT_BYTES);
        return newText == null ? null : new ToolCall.Edit(before.text(EDIT_BYTES), newText);
    }

    public void started(ToolCall call) {
        ToolCall shown = withoutSecrets(call);
        take(call.id());
        open.put(call.id(), shown);
        openChars += weight(shown);
        while (openChars > OPEN_CHARS) {
            take(open.keySet().iterator().next());
        }
        events.accept(new AgentEvent.ToolStarted(shown));
    }

    /** Returns the call with this id, if it has started and not finished. */
    public Optional<ToolCall> running(String id) {
        return Optional.ofNullable(open.get(id));
    }

    /**
     * Reports that a call has finished. If its start was never seen, a start is reported first, so that observers
     * always get a pair.
     */
    public void finished(ToolCall call, ToolCall.Result result, String output) {
        ToolCall shown = withoutSecrets(call);
        if (!take(call.id())) {
            events.accept(new AgentEvent.ToolStarted(shown));
        }
        if (result == ToolCall.Result.DENIED) {
            deny(shown);
        }
        events.accept(new AgentEvent.ToolFinished(shown, result, hideSecrets.apply(output)));
    }

    public void deny(ToolCall call) {
        String title = hideSecrets.apply(call.title());
        if (denied.size() < MOST_DENIED) {
            denied.add(title);
        } else {
            unlistedDenials |= !denied.contains(title);
        }
    }

    List<String> denied() {
        return List.copyOf(denied);
    }

    boolean hasUnlistedDenials() {
        return unlistedDenials;
    }

    private ToolCall withoutSecrets(ToolCall call) {
        return call.withTitle(hideSecrets.apply(call.title()));
    }

    private boolean take(String id) {
        ToolCall call = open.remove(id);
        openChars -= call == null ? 0 : weight(call);
        return call != null;
    }

    private static int weight(ToolCall call) {
        ToolCall.Edit edit = call.edit();
        String oldText = edit == null ? null : edit.oldText();
        return JsonView.EXCERPT_BYTES
                + (edit == null ? 0 : edit.newText().length())
                + (oldText == null ? 0 : oldText.length());
    }

    /** Lets most titles skip a regular expression, whose cost is noticeable over hundreds of thousands of calls. */
    private static boolean isPrintable(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isISOControl(text.charAt(i))) {
                return false;
            }
        }
        return true;
    }
}
