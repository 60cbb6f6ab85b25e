package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.Gist;
import dev.agentbridge.agents.stream.ProgressWords;
import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the rows of one of Claude Code's conversation files. */
final class ClaudeRows {
    /** The kinds of row that are not messages. A file that has only these is empty, and doesn't count as damaged. */
    private static final Set<String> BOOKKEEPING = Set.of("""
            mode permission-mode system file-history-snapshot queue-operation last-prompt summary progress custom-title
            ai-title agent-name tag pr-link relocated worktree-state api-request-route cost-state""".split("\\s+"));

    /** Matches the user messages that Claude Code writes itself, which the user did not type. */
    private static final Pattern NOT_TYPED =
            Pattern.compile("\\s*(<(local-command-|command-name>|bash-|(task|agent)-notification>"
                    + "|teammate-message|system-reminder>|ide_)|\\[Request interrupted)");

    /** Matches what Claude Code or an editor put before the user's words. A selection may hold a closing tag too, so the last one counts. */
    private static final Pattern ADDED = Pattern.compile(
            "(?s)\\s*+(?:(?:<ide_selection>.*</ide_selection>|<(system-reminder|ide_\\w+)>.*?</\\1>)\\s*+){1,20}");

    private static final Pattern SELECTED_FILE =
            Pattern.compile("<ide_selection>The user selected the lines \\d+ to \\d+ from (.+):\\n");

    /** Matches a command such as /help. It passes through the queue too, but is no message to the model. */
    private static final Pattern COMMAND = Pattern.compile("/[\\w:-]+");

    private static final Pattern SKILL = Pattern.compile(
            "(?s)<command-message>.*?<command-name>(.*?)</command-name>(?:\\s*<command-args>(.*)</command-args>)?\\s*");

    private static final String REJECTED = "The user doesn't want to proceed";
    private static final String USER_SAID = "the user said:";

    /** How the output of our plugin's commands begins when it is an agent's reply. */
    private static final String COMMAND_REPLY = "<local-command-stdout>agent-bridge: **";

    private static final int MOST_OPEN_CALLS = 1000;
    private static final int MOST_TASKS = 200;

    /** A tool call that has no result yet. {@code subject} is its file or command. */
    private record OpenCall(String tool, String subject) {}

    private final ConversationCollector collector;
    private final ClaudePlaces places;
    private final SkillRows skills;
    private final ToolResultRows results;
    private final Map<String, OpenCall> open = new HashMap<>();
    private final Map<String, AgentEvent.Todo> tasks = new LinkedHashMap<>();
    private final QueuedMessages queued;
    private String failedCommand = "";

    /** True for an older Claude Code, whose {@link QueuedMessages} must be followed. Newer versions save each of them again
     * as it leaves the queue. */
    private boolean needsQueue = true;

    ClaudeRows(ConversationCollector collector, Environment environment) {
        this.collector = collector;
        this.queued = new QueuedMessages(collector);
        this.places = new ClaudePlaces(collector.places());
        this.skills = new SkillRows(collector.background(), environment);
        this.results = new ToolResultRows(collector.background(), ClaudeRows::text);
    }

    boolean read(JsonView row) {
        places.read(row);
        if (row.get("isSidechain").isTrue()) {
            return true;
        }
        if (row.get("cwd").isText()) {
            collector.workedIn(row.get("cwd").excerpt());
        }
        if (row.get("permissionMode").isText()) {
            collector.setPlanning(row.get("permissionMode").is("plan"));
        }
        if (row.get("version").isText()) {
            needsQueue = ClaudeVersion.predatesPlugin(row.get("version").word());
        }
        String type = row.get("type").word();
        JsonView content = row.get("message").get("content");
        switch (type) {
            case "user" -> user(row, content);
            case "assistant" -> assistant(row, content);
            case "attachment" -> attachment(row.get("attachment"));
            default -> {
                bookkeeping(type, row);
                if (type.equals("system") && row.get("content").word().startsWith(COMMAND_REPLY)) {
                    collector.replied(
                            Gist.Speaker.DELEGATE,
                            ConversationCollector.textOf(row.get("content"))
                                    .replaceAll("</?local-command-stdout>", ""));
                }
                return BOOKKEEPING.contains(type);
            }
        }
        return content.exists() || type.equals("attachment");
    }

    private void bookkeeping(String type, JsonView row) {
        if (type.equals("relocated")) {
            collector.movedTo(row.get("relocatedCwd").excerpt());
        } else if (type.equals("worktree-state")) {
            collector.startedIn(row.get("worktreeSession").get("originalCwd").excerpt());
            collector.movedTo(row.get("worktreeSession").get("worktreePath").excerpt());
        } else if (type.equals("queue-operation")) {
            String words = needsQueue ? text(row.get("content")) : "";
            queued.operation(row.get("operation").word(), COMMAND.matcher(words).matches() ? "" : words);
        }
    }

    private void attachedByEditor(JsonView content) {
        String attached = blocks(content).stream()
                .map(ADDED::matcher)
                .filter(added -> added.lookingAt() && added.group().contains("<ide_"))
                .map(added -> added.group()
                        .replaceAll("(?s)<system-reminder>.*?</system-reminder>", "")
                        .strip())
                .collect(Collectors.joining("\n"));
        if (!attached.isEmpty()) {
            collector.attached(
                    attached.replaceAll("</?ide_\\w+>", ""),
                    SELECTED_FILE
                            .matcher(attached)
                            .results()
                            .map(file -> file.group(1))
                            .toList());
        }
    }

    private void user(JsonView row, JsonView content) {
        queued.beganTurn(text(content));
        content.forEachElement(block -> {
            if (block.get("type").is("tool_result")) {
                result(block, row.get("toolUseResult"));
                results.result(block, row.get("toolUseResult"));
            }
        });
        results.addedByHost(content);
        ClearedPlan.in(row).ifPresent(approval -> {
            collector.said(approval.request().strip(), "");
            collector.set(ConversationCollector.Part.PLAN, approval.plan());
            collector.markTyped();
        });
        if (row.get("isCompactSummary").isTrue()) {
            // The summary's last lines point to the conversation's file, which holds the model's thinking and is not
            // redacted, so they are cut.
            collector.set(
                    ConversationCollector.Part.SUMMARY,
                    text(content).replaceFirst("(?s)\\nIf you need specific details from before compaction.*", ""));
        } else if (row.get("isMeta").isTrue()) {
            skills.hidden(row, () -> text(content));
        } else if (isFromPerson(row)) {
            String words = text(content);
            Matcher skill = SKILL.matcher(words);
            if (skill.matches()) {
                skills.called(row.get("uuid").word(), skill.group(1), Objects.toString(skill.group(2), ""));
            }
            collector.said(
                    skill.matches() ? skill.replaceFirst("$1 $2").strip() : words,
                    row.get("parentUuid").word());
            attachedByEditor(content);
            if (!row.get("entrypoint").is("sdk-cli")) {
                collector.markTyped();
            }
        }
    }

    private void assistant(JsonView row, JsonView content) {
        collector.setAtLimit(row.get("apiError").is("usage_limit_reached"));
        collector.setLimitResetsAt(ResetTime.at(row.get("quotaLimits").get("resetsAt")));
        if (row.get("message").get("model").is("<synthetic>")) {
            return;
        }
        // An unmetered reply came from another agent through our plugin, and not from the host's model.
        Gist.Speaker speaker = row.get("isUnmetered").isTrue() ? Gist.Speaker.DELEGATE : Gist.Speaker.HOST;
        content.forEachElement(block -> {
            if (block.get("type").is("text")) {
                collector.replied(speaker, ConversationCollector.textOf(block.get("text")));
            } else if (block.get("type").is("tool_use")) {
                call(block.get("id").word(), block.get("name").word(), block.get("input"));
            }
        });
    }

    private void attachment(JsonView attachment) {
        JsonView type = attachment.get("type");
        if (type.is("queued_command")) {
            queued.savedAgain(text(attachment.get("prompt")));
        }
        if (type.is("plan_mode") || type.is("plan_mode_exit")) {
            collector.setPlanning(type.is("plan_mode"));
        } else if (type.is("queued_command")
                && attachment.get("commandMode").is("prompt")
                && isFromPerson(attachment)) {
            // The user typed this message while a turn was running.
            collector.said(text(attachment.get("prompt")), "");
        } else if (type.is("queued_command")) {
            results.addedByHost(attachment.get("prompt"));
        }
    }

    private void call(String id, String tool, JsonView input) {
        String subject =
                input.firstText("file_path", "notebook_path", "command").excerpt();
        if (tool.equals("Write") && collector.isPlanning() && subject.matches(".*/plans/[^/]+\\.md")) {
            collector.set(ConversationCollector.Part.PLAN, ConversationCollector.textOf(input.get("content")));
            return;
        }
        results.call(id, tool, input);
        switch (tool) {
            case "Skill" ->
                skills.called(id, input.get("skill").word(), input.get("args").excerpt());
            case "ExitPlanMode" -> plan(input);
            case "TodoWrite" ->
                collector.todos(
                        ProgressWords.todos(input.get("todos"), Map.of()).values());
            case "TaskUpdate" -> updateTask(input);
            case "AskUserQuestion" ->
                input.get("questions")
                        .forEachElement(each -> collector.replied(
                                Gist.Speaker.HOST, each.get("question").excerpt()));
            default -> {}
        }
        if (open.size() == MOST_OPEN_CALLS) {
            open.clear();
        }
        open.put(id, new OpenCall(tool, subject));
    }

    private void result(JsonView block, JsonView details) {
        OpenCall call = open.remove(block.get("tool_use_id").word());
        if (call == null) {
            return;
        }
        if (block.get("is_error").isTrue()) {
            failed(call, text(block.get("content")));
            return;
        }
        switch (call.tool()) {
            case "Edit", "MultiEdit", "Write", "NotebookEdit" -> collector.edited(call.subject());
            case "ExitPlanMode" -> plan(details);
            case "TaskCreate" -> createTask(details.get("task"));
            case "AskUserQuestion" -> collector.said(answers(details.get("answers")), "");
            case "Bash" -> {
                if (call.subject().equals(failedCommand)) {
                    collector.set(ConversationCollector.Part.FAILURE, "");
                }
            }
            default -> {}
        }
    }

    /**
     * Records a failed call. One that the user rejected is marked, so that the next agent doesn't take it for
     * unfinished work.
     */
    private void failed(OpenCall call, String output) {
        if (output.startsWith(REJECTED)) {
            collector.replied(
                    Gist.Speaker.HOST,
                    "(The user rejected my call: " + (call.tool() + " " + call.subject()).strip() + ")");
            if (call.tool().equals("ExitPlanMode")) {
                collector.set(ConversationCollector.Part.PLAN, "");
            }
            int words = output.indexOf(USER_SAID);
            collector.said(
                    words < 0
                            ? ""
                            : output.substring(words + USER_SAID.length()).strip(),
                    "");
        } else if (call.tool().equals("Bash") && output.startsWith("Exit code")) {
            failedCommand = call.subject();
            collector.set(
                    ConversationCollector.Part.FAILURE,
                    "$ " + failedCommand + "\n" + TerminalText.ends(TerminalText.plain(output)));
        }
    }

    /** Returns the user's answers, from an object whose keys are Claude's questions. */
    private static String answers(JsonView byQuestion) {
        try {
            return Json.mapper()
                    .readTree(byQuestion.json())
                    .valueStream()
                    .map(JsonNode::asText)
                    .collect(Collectors.joining("\n"));
        } catch (IOException damaged) {
            return "";
        }
    }

    private void plan(JsonView holder) {
        if (holder.get("plan").isText()) {
            collector.set(ConversationCollector.Part.PLAN, ConversationCollector.textOf(holder.get("plan")));
        }
    }

    private void createTask(JsonView task) {
        tasks.put(task.get("id").word(), new AgentEvent.Todo(task.get("subject").word(), AgentEvent.Progress.PENDING));
        if (tasks.size() > MOST_TASKS) {
            tasks.remove(tasks.keySet().iterator().next());
        }
        collector.todos(tasks.values());
    }

    private void updateTask(JsonView change) {
        JsonView status = change.get("status");
        tasks.computeIfPresent(
                change.get("taskId").word(),
                (id, task) -> status.is("deleted")
                        ? null
                        : new AgentEvent.Todo(
                                change.get("subject").wordOr(task.text()), ProgressWords.of(status, task.progress())));
        collector.todos(tasks.values());
    }

    /** True if a person wrote the row. Notifications, timers and other sessions write user rows too. */
    private static boolean isFromPerson(JsonView row) {
        return !row.get("isMeta").isTrue()
                && row.get("origin").get("kind").wordOr("human").equals("human");
    }

    /** Returns the text of a message, without what Claude Code and the editor have added to it. */
    private static String text(JsonView content) {
        return blocks(content).stream()
                .map(ClaudeRows::withoutAdditions)
                .filter(text -> !text.isEmpty() && !NOT_TYPED.matcher(text).lookingAt())
                .collect(Collectors.joining("\n"));
    }

    private static String withoutAdditions(String block) {
        Matcher added = ADDED.matcher(block);
        String words = added.lookingAt() ? block.substring(added.end()) : block;
        int reminder = words.lastIndexOf("\n<system-reminder>");
        return reminder >= 0 && words.stripTrailing().endsWith("</system-reminder>")
                ? words.substring(0, reminder)
                : words;
    }

    /** A message's content is a string or a list of blocks. */
    private static List<String> blocks(JsonView content) {
        List<String> texts = new ArrayList<>(List.of(ConversationCollector.textOf(content)));
        content.forEachElement(block -> texts.add(
                block.get("type").is("image")
                        ? ConversationCollector.IMAGE
                        : ConversationCollector.textOf(block.get("text"))));
        return texts;
    }
}
