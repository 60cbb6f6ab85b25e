package dev.agentbridge.agents.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.json.JsonView;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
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

    @Override
    public List<Path> in(Path directory, Environment environment) throws IOException {
        List<Path> elsewhere = Stream.concat(Stream.of(directory), Repositories.linkedWorkTrees(directory).stream())
                .toList();
        List<Path> files = new ArrayList<>();
        for (Path folder : projects(environment)) {
            String found = String.valueOf(folder.getFileName());
            String own = nameOf(directory);
            if (own.length() == LONGEST_NAME ? found.startsWith(own) : found.equals(own)) {
                files.addAll(PrivateFiles.list(folder));
            } else if (elsewhere.stream().map(ClaudeConversations::nameOf).anyMatch(found::startsWith)) {
                for (Path file : PrivateFiles.list(folder)) {
                    if (beganIn(file).equals(directory.toString())) {
                        files.add(file);
                    }
                }
            }
        }
        return files;
    }

    @Override
    public Optional<String> whyMissing(Path directory, String id, Environment environment) throws IOException {
        for (Path folder : projects(environment)) {
            for (Path file : PrivateFiles.list(folder)) {
                if (idOf(file).equals(id) && !beganIn(file).isEmpty()) {
                    return Optional.of(ConversationFiles.heldIn(beganIn(file)));
                }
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

    private static List<Path> projects(Environment environment) throws IOException {
        return PrivateFiles.list(Claude.directory(environment).resolve("projects"));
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
        return ConversationFiles.row("");
    }
}
