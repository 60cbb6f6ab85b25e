package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Gist;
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
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
            if (head.get("cwd").excerpt().equals(directory.toString()) && !isSubagent(head)) {
                latest.merge(idOf(file), file, BinaryOperator.maxBy(Rollouts.BY_AGE));
            }
        }
        return List.copyOf(latest.values());
    }

    @Override
    public Optional<String> whyMissing(Path directory, String id, Environment environment) throws IOException {
        Path file = new Rollouts(environment).of(id).max(Rollouts.BY_AGE).orElse(null);
        if (file == null) {
            return Optional.empty();
        }
        JsonView head = head(file);
        if (head.get("cwd").isText()) {
            return isSubagent(head)
                    ? Optional.of("That is a subagent's session. Name the conversation that started it.")
                    : Optional.of(head.get("cwd").excerpt())
                            .filter(held -> !held.equals(directory.toString()))
                            .map(ConversationFiles::heldIn);
        }
        return Optional.of(whyUnplaced(file));
    }

    /** An empty file is one that Codex has only just made. */
    @Override
    public Optional<String> unplacedSince(long time, Environment environment) throws IOException {
        return new Rollouts(environment)
                .all().stream()
                        .filter(file -> file.toFile().lastModified() > time
                                && file.toFile().length() > 0
                                && !isArchived(file))
                        .sorted(Rollouts.BY_AGE.reversed())
                        .filter(file -> !head(file).get("cwd").isText())
                        .findFirst()
                        .map(CodexConversations::whyUnplaced);
    }

    private static String whyUnplaced(Path file) {
        return firstRow(file).get("id").isText()
                ? file
                        + " is from one of the first versions of Codex, which didn't record where a conversation was held. So it can't be handed off."
                : "The first line of " + file + " can't be read. The file is empty, damaged or not UTF-8.";
    }

    @Override
    public boolean isArchived(Path file) {
        return Rollouts.isArchived(file);
    }

    @Override
    public InputStream rowsOf(Path file) throws IOException {
        return Rollouts.open(file);
    }

    @Override
    public String idOf(Path file) {
        return Rollouts.sessionOf(file);
    }

    /**
     * A subagent's file gives the top-level conversation as its {@code session_id}, however deeply the subagent is
     * nested. An older one names only its parent.
     */
    @Override
    public List<Path> subagentsOf(Path file, Environment environment) throws IOException {
        Set<String> sessions = new HashSet<>(
                List.of(idOf(file), head(file).get("forked_from_id").word()));
        sessions.remove("");
        List<Path> subagents = new ArrayList<>();
        for (Path other : new Rollouts(environment).all()) {
            JsonView head = head(other);
            JsonView parent =
                    head.get("source").get("subagent").get("thread_spawn").get("parent_thread_id");
            if (isSubagent(head)
                    && (sessions.contains(head.get("session_id").word()) || sessions.contains(parent.word()))) {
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
        InputStream rows = Rollouts.open(file);
        try {
            JsonView base = head(file).get("history_base");
            while (base.isObject()) {
                String part = base.get("thread_id").word();
                Path earlier = others.stream()
                        .filter(other -> String.valueOf(other.getFileName()).contains(part + ".jsonl"))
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
        EventRows events = new EventRows(collector, background);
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
            if (row.get("type").is("session_meta")
                    && !payload.get("source").is("exec")
                    && !payload.get("originator").is("codex_exec")) {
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
            boolean isMessageToModel =
                    row.get("type").is("response_item") && payload.get("type").is("agent_message");
            return !isMessageToModel && events.read(payload);
        };
    }

    /** A read-only conversation counts as planning, so that no hand-off may write for it. */
    private static void settings(JsonView settings, ConversationCollector collector) {
        collector.setPlanning(
                settings.get("permission_profile").isObject()
                        ? CodexMode.of(settings) == HostTurn.Mode.READ_ONLY
                        : CodexMode.isPlanning(settings)
                                || settings.get("sandbox_policy")
                                        .firstText("type", "mode")
                                        .is("read-only"));
    }

    /** Codex saves what our hook told its model as a developer's message. */
    private static void takenTurn(JsonView text, ConversationCollector collector) {
        if (text.opening().startsWith(Layout.SERVER_NAME)) {
            TakenTurn.read(ConversationCollector.textOf(text), collector);
            collector.places().receipt(text);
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
                        .forEachElement(block -> EditorMessage.of(ConversationCollector.textOf(block.get("text")))
                                .addTo(collector, block.get("type").word().endsWith("image")));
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

    private static boolean isSubagent(JsonView head) {
        return head.get("thread_source").is("subagent")
                || head.get("source").get("subagent").exists();
    }

    /** Returns the payload of the file's first row, which describes the session. */
    private static JsonView head(Path file) {
        return firstRow(file).get("payload");
    }

    /** A file that can't be read has no such row, and must not hide the user's other conversations. */
    private static JsonView firstRow(Path file) {
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(start(file, Rollouts.MOST_LINE_BYTES), UTF_8))) {
            return ConversationFiles.row(
                    lines.lines().filter(line -> !line.isBlank()).findFirst().orElse(""));
        } catch (IOException | UncheckedIOException e) {
            return JsonView.MISSING;
        }
    }

    private static InputStream start(Path file, long bytes) throws IOException {
        return BoundedInputStream.builder()
                .setInputStream(Rollouts.open(file))
                .setMaxCount(bytes)
                .get();
    }
}
