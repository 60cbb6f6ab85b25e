package dev.agentbridge.agents.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.JsonView;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * Claude Code keeps a directory's conversations in one folder, which it names after the directory. When a conversation
 * moves to a worktree or a subfolder, its file moves to that one's folder.
 */
final class ClaudeConversations implements ConversationFiles {
    /** Claude Code cuts a longer folder name at this length, and adds a hash. */
    private static final int LONGEST_NAME = 200;

    /** The first message, which names the directory, ends within this many bytes unless it holds large images. */
    private static final int OPENING_BYTES = 8 << 20;

    /** A conversation that has moved may be in any folder, even that of a worktree which is gone. */
    @Override
    public List<Path> in(Path directory, Environment environment) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path folder : PrivateFiles.list(Claude.directory(environment).resolve("projects"))) {
            files.addAll(PrivateFiles.list(folder));
        }
        return files;
    }

    /** {@code claude --worktree} begins a conversation in a worktree below the directory in which it was typed. */
    @Override
    public boolean mayBeOf(Path directory, Path file) throws IOException {
        String own = nameOf(directory);
        String folder = String.valueOf(file.resolveSibling("").getFileName());
        if (own.length() == LONGEST_NAME ? folder.startsWith(own) : folder.equals(own)) {
            return true;
        }
        String began = beganIn(file);
        return began.equals(directory.toString())
                || began.startsWith(directory.resolve(".claude/worktrees") + File.separator);
    }

    @Override
    public Optional<String> whyMissing(Path directory, String id, Environment environment) throws IOException {
        for (Path file : id.isEmpty() ? List.<Path>of() : in(directory, environment)) {
            String began = idOf(file).equals(id) ? beganIn(file) : "";
            if (!began.isEmpty() && !began.equals(directory.toString())) {
                return Optional.of(ConversationFiles.heldIn(began));
            }
        }
        return Optional.empty();
    }

    /** Before 2.1, a subagent's file lay beside the conversation's, which its rows name. */
    @Override
    public List<Path> subagentsOf(Path file, Environment environment) throws IOException {
        List<Path> files = new ArrayList<>(
                ConversationFiles.below(file.resolveSibling(idOf(file)).resolve("subagents")));
        for (Path other : PrivateFiles.list(file.resolveSibling(""))) {
            if (idOf(other).startsWith("agent-")
                    && first("sessionId", other).get("sessionId").is(idOf(file))) {
                files.add(other);
            }
        }
        return files;
    }

    @Override
    public Predicate<JsonView> reader(ConversationCollector collector, Environment environment) {
        return new ClaudeRows(collector, environment)::read;
    }

    /** Claude Code counts in UTF-16 units, so a character that takes two becomes two dashes. */
    private static String nameOf(Path directory) {
        String name = directory.toString().replaceAll("[^\\x00-\\uFFFF]", "--").replaceAll("[^A-Za-z0-9]", "-");
        return name.substring(0, Math.min(name.length(), LONGEST_NAME));
    }

    /** Returns the directory in which the user started the conversation, or an empty string if the file names none. */
    private static String beganIn(Path file) throws IOException {
        return first("cwd", file).get("cwd").excerpt();
    }

    /** Returns the first row that has this member. */
    private static JsonView first(String member, Path file) throws IOException {
        if (file.toString().endsWith(".jsonl") && Files.isRegularFile(file) && Files.isReadable(file)) {
            try (BufferedReader lines = new BufferedReader(new InputStreamReader(
                    BoundedInputStream.builder()
                            .setPath(file)
                            .setMaxCount(OPENING_BYTES)
                            .get(),
                    UTF_8))) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    JsonView row = ConversationFiles.row(line);
                    if (row.get(member).isText()) {
                        return row;
                    }
                }
            }
        }
        return JsonView.MISSING;
    }
}
