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
 * A hook that can keep something from Claude: any that sees the prompt or runs before a tool, or one that runs after a
 * tool and may cut secrets out of the result.
 *
 * @param matcher the tools that it is run for: names, a regular expression, or empty for all
 * @param variables what the CLI would tell it about its plugin
 */
record Hook(Path file, String event, String matcher, ObjectNode handler, Map<String, String> variables) {
    private static final String BEFORE = "PreToolUse";
    private static final String PROMPT = "UserPromptSubmit";
    private static final List<String> EDITING = List.of("Edit", "MultiEdit", "Write", "NotebookEdit", "TodoWrite");
    private static final Pattern NAMES = Pattern.compile("[\\w|, -]+");

    static List<Hook> in(SettingsFile file, Map<String, String> variables) {
        List<Hook> hooks = new ArrayList<>();
        for (String event : List.of(PROMPT, BEFORE, "PostToolUse")) {
            for (JsonNode group : file.json().path("hooks").path(event)) {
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
        }
        hooks.removeIf(hook -> hook.runsInBackground() || hook.onlyFollowsEdits());
        return hooks;
    }

    boolean runsBefore() {
        return event.equals(BEFORE);
    }

    /** Such a hook is a formatter or a linter. The result that it sees holds nothing that Claude hasn't read. */
    private boolean onlyFollowsEdits() {
        return !runsBefore() && EDITING.containsAll(names());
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

    /** A hook that asks a model can only refuse, and a script of ours takes the approval out of a command's answer. */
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
            // That includes "*", which stands for every tool.
            return true;
        }
    }

    /** True for the kinds that are often loggers: one for every tool, and one that follows commands. */
    boolean mayBeLogger() {
        return List.of("", "*", ".*").contains(matcher) || !(runsBefore() || singlesOutReading());
    }

    /** True for a hook that was written for the tools that read, unlike one that logs every call. */
    boolean singlesOutReading() {
        return Stream.of("Read", "Grep", "Glob").anyMatch(matcher::contains)
                || handler.path("if").asText().startsWith("Read");
    }

    /** The tools that it may be run for and that can change things once approved, as permission rules name them. */
    List<String> changingTools() {
        boolean servers = matcher.contains("mcp__") || !NAMES.matcher(matcher).matches();
        return Stream.concat(
                        ToolPermissions.SHELLS.stream().filter(this::mayMatch),
                        servers ? Stream.of("mcp__*") : Stream.empty())
                .toList();
    }
}
