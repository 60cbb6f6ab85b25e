package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.SettingsFile;
import dev.agentbridge.disk.OperatingSystem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * One handler of one event in Claude's settings.
 *
 * @param matcher the tools that it is run for: names, a regular expression, or empty for all
 * @param variables the variables that the CLI would set to tell the hook about its plugin
 */
record Hook(Path file, String event, String matcher, ObjectNode handler, Map<String, String> variables) {
    private static final String BEFORE = "PreToolUse";
    private static final String AFTER = "PostToolUse";
    private static final String PROMPT = "UserPromptSubmit";
    private static final List<String> EDITING = List.of("Edit", "MultiEdit", "Write", "NotebookEdit", "TodoWrite");
    private static final Pattern NAMES = Pattern.compile("[\\w|, -]+");

    /** Returns the file's hooks on every event. */
    static List<Hook> in(SettingsFile file, Map<String, String> variables) {
        List<Hook> hooks = new ArrayList<>();
        file.json().path("hooks").forEachEntry((event, groups) -> {
            for (JsonNode group : groups) {
                for (JsonNode entry : group.path("hooks")) {
                    if (entry instanceof ObjectNode handler) {
                        // The CLI ignores the matcher of a hook on the prompt.
                        String matcher = event.equals(PROMPT)
                                ? ""
                                : group.path("matcher").asText("");
                        hooks.add(new Hook(file.path(), event, matcher, handler, variables));
                    }
                }
            }
        });
        return hooks;
    }

    static List<Hook> guardsIn(SettingsFile file, Map<String, String> variables) {
        return in(file, variables).stream().filter(Hook::isGuard).toList();
    }

    /**
     * True if the hook can keep something from Claude. That is any hook that sees the prompt or runs before a tool, and
     * any that runs after a tool and so may cut secrets out of the result.
     */
    boolean isGuard() {
        return List.of(PROMPT, BEFORE, AFTER).contains(event) && !runsInBackground() && !onlyFollowsEdits();
    }

    boolean runsBefore() {
        return event.equals(BEFORE);
    }

    /**
     * True if the hook runs only after edits, as a formatter does. It guards nothing, because the result of an edit
     * holds nothing that Claude hasn't read.
     */
    private boolean onlyFollowsEdits() {
        return !runsBefore() && EDITING.containsAll(names());
    }

    /** True if the hook may run after an edit, so that it may be a formatter, whatever else it runs after. */
    boolean mayFollowEdits() {
        return event.equals(AFTER) && EDITING.stream().anyMatch(this::mayMatch);
    }

    /** Splits a hook that is written for both reading and editing tools into one for the edits and one for the rest. */
    Stream<Hook> splitAtEdits() {
        if (!isGuard() || !mayFollowEdits() || !singlesOutReading()) {
            return Stream.of(this);
        }
        String edits = String.join("|", EDITING.stream().filter(this::mayMatch).toList());
        String rest = NAMES.matcher(matcher).matches()
                ? String.join(
                        "|",
                        names().stream().filter(name -> !EDITING.contains(name)).toList())
                : "^(?!(?:" + edits + ")$).*(?:" + (matcher.equals("*") ? "" : matcher) + ")";
        return Stream.of(edits, rest).map(tools -> new Hook(file, event, tools, handler, variables));
    }

    private List<String> names() {
        return List.of(matcher.split("[|, ]+", -1));
    }

    private boolean runsInBackground() {
        return handler.path("async").booleanValue()
                || handler.path("asyncRewake").booleanValue();
    }

    boolean is(String type) {
        return handler.path("type").asText().equals(type);
    }

    /** True for a command that {@link HookCommand} can run inside a script of ours. */
    boolean isWrappable() {
        return is("command")
                && !OperatingSystem.WINDOWS
                && !handler.path("shell").asText().equals("powershell");
    }

    /**
     * True if the hook could approve a tool call. A hook that asks a model can only refuse, and our wrapper script
     * removes any approval from a command's output.
     */
    boolean mayApprove() {
        return runsBefore() && !isWrappable() && !is("prompt") && !is("agent");
    }

    boolean mayMatch(String tool) {
        if (NAMES.matcher(matcher).matches()) {
            return names().contains(tool);
        }
        try {
            return Pattern.compile(matcher).matcher(tool).find();
        } catch (PatternSyntaxException e) {
            // An invalid pattern is assumed to match. One example is "*", which stands for every tool.
            return true;
        }
    }

    /**
     * True for the kinds of hook that often only write a log: one that runs for every tool, and one that runs after a
     * tool but is not written for the tools that read.
     */
    boolean mayBeLogger() {
        return List.of("", "*", ".*").contains(matcher) || !(runsBefore() || singlesOutReading());
    }

    /** True for a hook that was written for the tools that read, unlike one that logs every call. */
    boolean singlesOutReading() {
        return Stream.of("Read", "Grep", "Glob").anyMatch(matcher::contains)
                || handler.path("if").asText().startsWith("Read");
    }

    /**
     * Returns the tools that this hook may run for and that can change things once approved. They are named as in
     * permission rules.
     */
    List<String> changingTools() {
        boolean servers = matcher.contains("mcp__") || !NAMES.matcher(matcher).matches();
        return Stream.concat(
                        ToolPermissions.SHELLS.stream().filter(this::mayMatch),
                        servers ? Stream.of("mcp__*") : Stream.empty())
                .toList();
    }
}
