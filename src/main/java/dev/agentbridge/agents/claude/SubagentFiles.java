package dev.agentbridge.agents.claude;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells which of Claude Code's subagents only read. A custom one is a Markdown file, whose header lists its tools. If
 * anything in that header is unknown to us, the subagent doesn't count as one that only reads.
 */
final class SubagentFiles {
    private static final int MAX_BYTES = 60_000;
    private static final int DEEPEST = 5;

    /** Claude Code gives these no tool that edits, and tells them to change nothing with their shell. */
    private static final Map<String, String> BUILT_IN = Map.of(
            "Explore", "Search the code as thoroughly as the task asks.",
            "Plan", "Study the code, and answer with a plan in steps that names the files to change.");

    private static final Set<String> READING_TOOLS = Set.of("Read", "Grep", "Glob", "LS", "NotebookRead", "TodoWrite");

    /** The other keys give a subagent more than its tools, such as hooks, servers, skills or a memory that it writes. */
    private static final Set<String> PLAIN_KEYS = Set.of(
            "name",
            "description",
            "tools",
            "disallowedTools",
            "model",
            "effort",
            "color",
            "maxTurns",
            "background",
            "permissionMode");

    private static final Pattern HEADER = Pattern.compile("(?s)---[ \\t]*\\R(.*?)\\R---[ \\t]*(?:\\R|$)");
    private static final Pattern KEY = Pattern.compile("([^\\s#-][^:]*):(.*)");

    private record Definition(Path file, Map<String, String> header, String instructions) {}

    private SubagentFiles() {}

    /** Returns the subagent's instructions if it only reads. {@code source} is Claude Code's word for where it is defined. */
    static Optional<Gathered> instructionsOfReader(String type, String source, Path directory, Environment environment)
            throws IOException {
        Path usersOwn = Claude.directory(environment).resolve("agents");
        return switch (source) {
            case "engine" -> Optional.ofNullable(BUILT_IN.get(type)).map(Gathered.Wording::new);
            case "user" -> custom(type, List.of(usersOwn));
            case "project" ->
                custom(
                        type,
                        Folders.upFrom(directory)
                                .map(folder -> folder.resolve(".claude/agents"))
                                .filter(folder -> !folder.equals(usersOwn))
                                .toList());
            default -> Optional.empty();
        };
    }

    /** If several files have the name, we can't tell which of them Claude Code took. */
    private static Optional<Gathered> custom(String type, List<Path> folders) throws IOException {
        List<Definition> named = new ArrayList<>();
        for (Path folder : folders.stream().filter(Files::isDirectory).toList()) {
            try (Stream<Path> files = Files.walk(folder, DEEPEST, FileVisitOption.FOLLOW_LINKS)) {
                for (Path file :
                        files.filter(each -> each.toString().endsWith(".md")).toList()) {
                    read(file)
                            .filter(found -> words(found.header().getOrDefault("name", ""))
                                    .equals(List.of(type)))
                            .ifPresent(named::add);
                }
            } catch (UncheckedIOException unreadable) {
                return Optional.empty();
            }
        }
        return named.stream()
                .filter(found -> named.size() == 1 && onlyReads(found.header()))
                .findFirst()
                .map(found -> new Gathered.Quotation(
                        found.instructions(), List.of(found.file().toString())));
    }

    private static Optional<Definition> read(Path file) throws IOException {
        if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
            return Optional.empty();
        }
        String text = Unicode.decode(Files.readAllBytes(file)).orElse("");
        Matcher header = HEADER.matcher(text);
        if (!header.lookingAt()) {
            return Optional.empty();
        }
        Map<String, String> values = new HashMap<>();
        String key = "";
        for (String line : header.group(1).lines().toList()) {
            Matcher entry = KEY.matcher(line);
            key = entry.matches() ? entry.group(1).strip() : key;
            String value = (entry.matches() ? entry.group(2) : line).replaceFirst("(^|\\s)#.*", "");
            if (!value.isBlank() || entry.matches()) {
                values.merge(key, value, (before, more) -> before + "\n" + more);
            }
        }
        return Optional.of(new Definition(file, values, text.substring(header.end())));
    }

    /** A subagent whose header lists no tools gets all of them. */
    private static boolean onlyReads(Map<String, String> header) {
        List<String> tools = words(header.getOrDefault("tools", ""));
        return PLAIN_KEYS.containsAll(header.keySet()) && !tools.isEmpty() && READING_TOOLS.containsAll(tools);
    }

    /** Splits a value in any of the ways that YAML and Claude Code write a list. */
    private static List<String> words(String value) {
        return Stream.of(value.split("[\\s,\\[\\]\"']+"))
                .filter(word -> !word.isEmpty() && !word.equals("-"))
                .toList();
    }
}
