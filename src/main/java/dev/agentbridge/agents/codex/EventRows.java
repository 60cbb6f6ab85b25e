package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Gist;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a conversation in Codex's older form, which has events where the newer one has completed items. Codex goes on
 * writing such a conversation in that form when the user resumes it. No event tells how a command ended, so that comes
 * from what the model was sent.
 */
final class EventRows {
    private static final int MOST_FOLLOWED = 1000;
    private static final Pattern EXIT = Pattern.compile(
            "(?s).{0,200}?(?:Process exited with code|Exit code:) (-?\\d{1,9})\\R.{0,200}?Output:\\R?(.*)");
    private static final Pattern PATCHED = Pattern.compile("(?m)^[AMD] (.+)$");

    private final ConversationCollector collector;
    private final CodexBackground background;
    private final Map<String, String> commands = new HashMap<>();

    /** The row at which each of the user's latest turns began. */
    private final Deque<Long> turns = new ArrayDeque<>();

    private boolean inReview;

    EventRows(ConversationCollector collector, CodexBackground background) {
        this.collector = collector;
        this.background = background;
    }

    /** Returns true for a message. */
    boolean read(JsonView payload) {
        switch (payload.get("type").word()) {
            case "user_message" -> {
                // The oldest files have such an event for Codex's own notes to the model too.
                if (payload.get("kind").wordOr("plain").equals("plain") && !inReview) {
                    beginTurn();
                    EditorMessage.of(ConversationCollector.textOf(payload.get("message")))
                            .addTo(collector, hasItems(payload.get("images")) || hasItems(payload.get("local_images")));
                }
                return true;
            }
            case "agent_message" -> {
                collector.replied(Gist.Speaker.HOST, ConversationCollector.textOf(payload.get("message")));
                return true;
            }
            // Codex words a review's request itself, and saves it as the user's.
            case "entered_review_mode" -> {
                inReview = true;
                beginTurn();
                collector.said(("/review " + payload.get("user_facing_hint").excerpt()).strip(), "");
            }
            case "exited_review_mode", "turn_aborted", "task_complete" -> inReview = false;
            case "thread_rolled_back" ->
                rollBack(Objects.requireNonNullElse(payload.get("num_turns").wholeNumber(), 0L));
            case "patch_apply_end" -> {
                if (payload.get("success").isTrue()) {
                    payload.get("changes").names().forEach(collector::edited);
                }
            }
            case "function_call", "custom_tool_call" -> called(payload);
            case "function_call_output", "custom_tool_call_output" -> answered(payload);
            default -> {}
        }
        return false;
    }

    private static boolean hasItems(JsonView list) {
        List<JsonView> items = new ArrayList<>();
        list.forEachElement(items::add);
        return !items.isEmpty();
    }

    private void beginTurn() {
        turns.addLast(collector.rows());
        if (turns.size() > MOST_FOLLOWED) {
            turns.removeFirst();
        }
    }

    private void rollBack(long count) {
        for (long left = count; left > 0 && !turns.isEmpty(); left--) {
            collector.forgetFrom(turns.removeLast());
        }
    }

    private void called(JsonView call) {
        // In the newer form, the items tell all of this.
        if (turns.isEmpty()) {
            return;
        }
        JsonView arguments = ConversationFiles.row(ConversationCollector.textOf(call.get("arguments")));
        List<String> words =
                new ArrayList<>(List.of(arguments.firstText("cmd", "command").excerpt()));
        arguments.get("command").forEachElement(word -> words.add(word.excerpt()));
        if (commands.size() == MOST_FOLLOWED) {
            commands.clear();
        }
        boolean isPatch = call.get("name").is("apply_patch") || words.contains("apply_patch");
        commands.put(call.get("call_id").word(), isPatch ? "apply_patch" : words.get(words.size() - 1));
    }

    private void answered(JsonView answer) {
        String command = commands.remove(answer.get("call_id").word());
        if (command == null || command.isEmpty()) {
            return;
        }
        String text = ConversationCollector.textOf(answer.get("output"));
        JsonView wrapped = ConversationFiles.row(text);
        Long code = wrapped.get("metadata").get("exit_code").wholeNumber();
        Matcher plain = EXIT.matcher(text);
        if (code != null) {
            ended(command, code, ConversationCollector.textOf(wrapped.get("output")));
        } else if (plain.matches()) {
            ended(command, Long.parseLong(plain.group(1)), plain.group(2));
        }
    }

    private void ended(String command, long code, String output) {
        if (code != 0) {
            collector.set(
                    ConversationCollector.Part.FAILURE,
                    "$ " + command + "\n" + Excerpts.tail(output, JsonView.EXCERPT_BYTES));
        } else if (command.startsWith("apply_patch")) {
            PATCHED.matcher(output).results().forEach(file -> collector.editedUnlessKnown(file.group(1)));
        } else {
            background.command(command, output);
        }
    }
}
