package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Gist;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.JsonView;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Cursor's conversation files. They hold no tool results, and don't say which mode was on. */
final class CursorConversations implements ConversationFiles {
    private static final Set<String> EDITING_TOOLS = Set.of("StrReplace", "Write", "Delete");

    /** How the editor names the file from which the user attached some lines. */
    private static final Pattern ATTACHED = Pattern.compile("<code_selection path=\"([^\"\n]+)\"");

    @Override
    public List<Path> in(Path directory, Environment environment) throws IOException {
        List<Path> files = new ArrayList<>();
        // A name with no Latin letter leaves no trace in the slug, which is then its parent's.
        if (slug(String.valueOf(directory.getFileName())).isEmpty()) {
            return files;
        }
        for (Path project : PrivateFiles.list(environment.userHome().resolve(".cursor/projects"))) {
            if (slug(String.valueOf(project.getFileName())).equals(slug(directory.toString()))) {
                PrivateFiles.list(project.resolve("agent-transcripts"))
                        .forEach(folder -> files.add(folder.resolve(folder.getFileName() + ".jsonl")));
            }
        }
        return files;
    }

    @Override
    public List<Path> subagentsOf(Path file, Environment environment) throws IOException {
        return ConversationFiles.below(file.resolveSibling("subagents"));
    }

    /** Walks down from the top of the disk, into only those folders whose names fit the next words of the slug. */
    @Override
    public List<Path> lookAlikes(Path directory) {
        String wanted = slug(directory.toString()) + " ";
        List<Path> found = new ArrayList<>();
        Deque<Path> waiting = new ArrayDeque<>(List.of(Objects.requireNonNull(directory.getRoot())));
        while (!waiting.isEmpty()) {
            Path folder = waiting.removeFirst();
            if (wanted.equals(slug(folder.toString()) + " ")) {
                found.add(Folders.real(folder));
                continue;
            }
            for (String name : Objects.requireNonNullElse(folder.toFile().list(), new String[0])) {
                String slug = slug(folder + "/" + name);
                // A link whose name adds no word could lead round in a circle.
                if ((slug.isEmpty() || wanted.startsWith(slug + " "))
                        && new File(folder.toFile(), name).isDirectory()
                        && !(slug(name).isEmpty() && Files.isSymbolicLink(folder.resolve(name)))) {
                    waiting.addLast(folder.resolve(name));
                }
            }
        }
        return found.stream()
                .distinct()
                .filter(folder -> !folder.equals(directory))
                .toList();
    }

    @Override
    public Predicate<JsonView> reader(ConversationCollector digest) {
        digest.markTyped();
        return row -> {
            JsonView role = row.get("role");
            JsonView content = row.get("message").get("content");
            if (role.is("user")) {
                content.forEachElement(block -> {
                    String text = ConversationCollector.textOf(block.get("text"));
                    ATTACHED.matcher(text)
                            .results()
                            .forEach(file -> digest.places().path(file.group(1)));
                    digest.said(query(text), "");
                });
            } else if (role.is("assistant")) {
                content.forEachElement(block -> reply(block, digest));
            }
            return role.isText() && content.exists() && !content.isText();
        };
    }

    /** Around the query stands what the editor added, such as the open files. */
    private static String query(String text) {
        int start = text.indexOf("<user_query>");
        int end = text.lastIndexOf("</user_query>");
        return start < 0
                ? text
                : text.substring(start + "<user_query>".length(), end > start ? end : text.length())
                        .strip();
    }

    private static void reply(JsonView block, ConversationCollector digest) {
        digest.places().toolCall(block.get("input"), block.get("name").word().matches("Grep|Glob|.*Search"));
        if (block.get("type").is("text")) {
            // Cursor leaves this word where the thinking was.
            digest.replied(
                    Gist.Speaker.HOST,
                    ConversationCollector.textOf(block.get("text")).replaceFirst("\\[REDACTED]\\s*$", ""));
        } else if (EDITING_TOOLS.contains(block.get("name").word())) {
            digest.edited(block.get("input").get("path").excerpt());
        }
    }

    /** Reports differ on which characters become dashes, so both sides are reduced to what they agree on. */
    private static String slug(String path) {
        return path.replaceAll("[^A-Za-z0-9]+", " ").strip();
    }
}
