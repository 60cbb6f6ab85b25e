package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Gist;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.HostTurn;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.TakenTurn;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BoundedInputStream;

/** Reads the user's conversations out of Codex's {@link Rollouts}. */
final class CodexConversations implements ConversationFiles {
    /**
     * Matches a patch, which is not searched for paths because its text may mention any path. The files that a patch
     * changes are reported in a separate item.
     */
    private static final Pattern PATCH = Pattern.compile("(?s)\\*\\*\\* Begin Patch.*?(?:\\*\\*\\* End Patch|$)");

    @Override
    public List<Path> in(Path directory, Environment environment) throws IOException {
        Map<String, Path> latest = new HashMap<>();
        for (Path file : new Rollouts(environment).all()) {
            JsonView head = head(file);
            if (head.get("cwd").excerpt().equals(directory.toString())
                    && !head.get("thread_source").is("subagent")) {
                latest.merge(idOf(file), file, BinaryOperator.maxBy(Rollouts.BY_AGE));
            }
        }
        return List.copyOf(latest.values());
    }

    @Override
    public String idOf(Path file) {
        return Rollouts.sessionOf(file);
    }

    /**
     * A subagent's file gives the top-level conversation as its {@code session_id}, however deeply the subagent is
     * nested.
     */
    @Override
    public List<Path> subagentsOf(Path file, Environment environment) throws IOException {
        Set<String> sessions = new HashSet<>(
                List.of(idOf(file), head(file).get("forked_from_id").word()));
        sessions.remove("");
        List<Path> subagents = new ArrayList<>();
        for (Path other : new Rollouts(environment).all()) {
            JsonView head = head(other);
            if (head.get("thread_source").is("subagent")
                    && sessions.contains(head.get("session_id").word())) {
                subagents.add(other);
            }
        }
        return subagents;
    }

    /**
     * If the user went back to an earlier message or forked the conversation, the file's first row names an earlier
     * file, and how much of it is still part of the conversation. That part is read first.
     */
    @Override
    public InputStream open(Path file, Environment environment) throws IOException {
        List<Path> others = new ArrayList<>(new Rollouts(environment).all());
        InputStream rows = Files.newInputStream(file);
        try {
            JsonView base = head(file).get("history_base");
            while (base.isObject()) {
                String part = base.get("thread_id").word();
                Path earlier = others.stream()
                        .filter(other -> other.toString().endsWith(part + ".jsonl"))
                        .findFirst()
                        .orElseThrow(() -> new Refusal("The start of the conversation in " + file
                                + " is no longer among Codex's sessions. Pick another with --session."));
                others.remove(earlier);
                rows = new SequenceInputStream(
                        start(
                                earlier,
                                Objects.requireNonNullElse(
                                        base.get("end_byte_offset").wholeNumber(), 0L)),
                        rows);
                base = head(earlier).get("history_base");
            }
            return rows;
        } catch (IOException | Refusal e) {
            rows.close();
            throw e;
        }
    }

    @Override
    public Predicate<JsonView> reader(ConversationCollector collector, Environment environment) {
        CodexBackground background = new CodexBackground(collector.background(), environment);
        return row -> {
            JsonView payload = row.get("payload");
            if (payload.get("cwd").isText()) {
                collector.workedIn(payload.get("cwd").excerpt());
            }
            if (row.get("type").is("response_item")
                    && payload.get("type").word().endsWith("_call")) {
                String input = ConversationCollector.textOf(payload.firstText("input", "arguments"));
                collector.places().namedIn(PATCH.matcher(input).replaceAll(""));
            } else if (payload.get("type").word().endsWith("_call_output")) {
                collector.places().receipt(payload.get("output"));
            }
            if (row.get("type").is("session_meta") && !payload.get("source").is("exec")) {
                collector.markTyped();
            } else if (row.get("type").is("compacted")) {
                collector.set(ConversationCollector.Part.SUMMARY, ConversationCollector.textOf(payload.get("message")));
            } else if (payload.get("type").is("thread_settings_applied")) {
                settings(payload.get("thread_settings"), collector);
            } else if (row.get("type").is("turn_context")) {
                settings(payload, collector);
            } else if (payload.get("role").is("developer")) {
                payload.get("content").forEachElement(block -> takenTurn(block.get("text"), collector));
            } else if (payload.get("role").is("user")) {
                background.message(payload);
            } else if (payload.get("type").is("item_completed")) {
                item(payload.get("item"), collector, background);
                return true;
            }
            return false;
        };
    }

    /** A read-only conversation counts as planning, so that no hand-off may write for it. */
    private static void settings(JsonView settings, ConversationCollector collector) {
        collector.setPlanning(
                settings.get("permission_profile").isObject()
                        ? CodexMode.of(settings) == HostTurn.Mode.READ_ONLY
                        : CodexMode.isPlanning(settings));
    }

    /** Codex saves what our hook told its model as a developer's message. */
    private static void takenTurn(JsonView text, ConversationCollector collector) {
        if (text.opening().startsWith(Layout.SERVER_NAME)) {
            TakenTurn.read(ConversationCollector.textOf(text), collector);
            collector.places().receipt(text);
        }
    }

    private static void said(String text, ConversationCollector collector) {
        if (!text.equals(HostHooks.CARRY_ON)) {
            collector.said(text, "");
        }
    }

    /**
     * Reads one completed item. We read items because the messages sent to the model also hold text that Codex wrote in
     * the user's name.
     */
    private static void item(JsonView item, ConversationCollector collector, CodexBackground background) {
        switch (item.get("type").word()) {
            case "UserMessage" ->
                item.get("content")
                        .forEachElement(block -> said(ConversationCollector.textOf(block.get("text")), collector));
            case "AgentMessage" ->
                item.get("content")
                        .forEachElement(block ->
                                collector.replied(Gist.Speaker.HOST, ConversationCollector.textOf(block.get("text"))));
            case "Plan" ->
                collector.set(ConversationCollector.Part.PLAN, ConversationCollector.textOf(item.get("text")));
            case "FileChange" -> {
                if (item.get("status").is("completed")) {
                    item.get("changes").names().forEach(collector::edited);
                }
            }
            case "CommandExecution" -> {
                collector.places().ranIn(item.get("cwd").excerpt(), item.get("command"), item.get("aggregated_output"));
                if (item.get("status").is("failed")) {
                    List<String> words = new ArrayList<>();
                    item.get("command").forEachElement(word -> words.add(word.excerpt()));
                    collector.set(
                            ConversationCollector.Part.FAILURE,
                            "$ " + String.join(" ", words) + "\n"
                                    + Excerpts.tail(
                                            ConversationCollector.textOf(item.get("aggregated_output")),
                                            JsonView.EXCERPT_BYTES));
                } else if (item.get("status").is("completed")) {
                    background.command(item);
                }
            }
            case "McpToolCall" -> {
                if (item.get("status").is("completed")) {
                    background.toolCall(item);
                }
            }
            default -> {}
        }
    }

    /** Returns the payload of the file's first row, which describes the session. */
    private static JsonView head(Path file) throws IOException {
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(start(file, Rollouts.MOST_LINE_BYTES), UTF_8))) {
            byte[] row = Objects.toString(lines.readLine(), "")
                    .replaceFirst("^\uFEFF", "")
                    .getBytes(UTF_8);
            return JsonView.of(row, 0, row.length).get("payload");
        }
    }

    private static InputStream start(Path file, long bytes) throws IOException {
        return BoundedInputStream.builder().setPath(file).setMaxCount(bytes).get();
    }
}
