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
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Reads Cursor's conversation files. They hold no tool results, and don't say which mode was on. */
final class CursorConversations implements ConversationFiles {
    private static final Set<String> EDITING_TOOLS = Set.of("StrReplace", "Write", "Delete");

    /** Matches the tag in which the editor names a file from which the user attached some lines. */
    private static final Pattern ATTACHED = Pattern.compile("<code_selection path=\"([^\"\n]+)\"");

    /** A conversation's file is in a folder of its own name. Older versions wrote it without that folder. */
    @Override
    public List<Path> in(Path directory, Environment environment) throws IOException {
        return transcripts(directory, environment).stream()
                .map(entry -> Files.isDirectory(entry) ? entry.resolve(entry.getFileName() + ".jsonl") : entry)
                .toList();
    }

    @Override
    public Optional<String> whyMissing(Path directory, String id, Environment environment) throws IOException {
        return transcripts(directory, environment).stream()
                .filter(file -> file.toString().endsWith(id + ".txt"))
                .findFirst()
                .map(file -> "An older Cursor saved the conversation as plain text, in " + file
                        + ". There your words can't be told from a tool's output, so it can't be handed off.");
    }

    private static List<Path> transcripts(Path directory, Environment environment) throws IOException {
        List<Path> entries = new ArrayList<>();
        // A folder name with no Latin letter or digit adds nothing to the slug, so we would find the parent folder's
        // conversations instead.
        if (slug(String.valueOf(directory.getFileName())).isEmpty()) {
            return entries;
        }
        for (Path project : PrivateFiles.list(environment.userHome().resolve(".cursor/projects"))) {
            if (slug(String.valueOf(project.getFileName())).equals(slug(directory.toString()))) {
                entries.addAll(PrivateFiles.list(project.resolve("agent-transcripts")));
            }
        }
        return entries;
    }

    @Override
    public List<Path> subagentsOf(Path file, Environment environment) throws IOException {
        return ConversationFiles.below(file.resolveSibling("subagents"));
    }

    /**
     * Finds the other folders that have the same slug. It walks down from the root of the disk, entering only folders
     * whose names match the next words of the slug.
     */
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
                // A symbolic link whose name adds no word to the slug could cause an endless loop.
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
    public Predicate<JsonView> reader(ConversationCollector collector, Environment environment) {
        collector.markTyped();
        return row -> {
            JsonView role = row.get("role");
            JsonView content = row.get("message").get("content");
            if (role.is("user")) {
                content.forEachElement(block -> {
                    String text = ConversationCollector.textOf(block.get("text"));
                    ATTACHED.matcher(text)
                            .results()
                            .forEach(file -> collector.places().path(file.group(1)));
                    collector.said(query(text), "");
                });
            } else if (role.is("assistant")) {
                content.forEachElement(block -> reply(block, collector));
            }
            return role.isText() && content.exists() && !content.isText();
        };
    }

    /** Returns the user's own words, without what the editor added around them, such as the open files. */
    private static String query(String text) {
        int start = text.indexOf("<user_query>");
        int end = text.lastIndexOf("</user_query>");
        return start < 0
                ? text
                : text.substring(start + "<user_query>".length(), end > start ? end : text.length())
                        .strip();
    }

    private static void reply(JsonView block, ConversationCollector collector) {
        collector.places().toolCall(block.get("input"), block.get("name").word().matches("Grep|Glob|.*Search"));
        if (block.get("type").is("text")) {
            // Cursor writes [REDACTED] in place of the model's thinking.
            collector.replied(
                    Gist.Speaker.HOST,
                    ConversationCollector.textOf(block.get("text")).replaceFirst("\\[REDACTED]\\s*$", ""));
        } else if (EDITING_TOOLS.contains(block.get("name").word())) {
            collector.edited(block.get("input").get("path").excerpt());
        }
    }

    /**
     * Returns the slug of a path, which is its Latin letters and digits, as words. Cursor names a project's folder
     * after its path, with dashes for some characters. Reports differ on which ones, so both names are reduced to slugs
     * before they are compared.
     */
    private static String slug(String path) {
        return path.replaceAll("[^A-Za-z0-9]+", " ").strip();
    }
}
