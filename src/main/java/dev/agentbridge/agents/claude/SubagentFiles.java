package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.project.MarkdownFile;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Gathered;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tells which of Claude Code's subagents only read. A custom one is a Markdown file, whose header lists its tools. If
 * anything in that header is unknown to us, the subagent doesn't count as one that only reads.
 */
final class SubagentFiles {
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

    private SubagentFiles() {}

    /** Returns the subagent's instructions if it only reads. {@code source} is Claude Code's word for where it is defined. */
    static Optional<Gathered> instructionsOfReader(
            String type, String source, Path directory, Environment environment) {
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
    private static Optional<Gathered> custom(String type, List<Path> folders) {
        List<MarkdownFile> named = folders.stream()
                .flatMap(folder -> Project.filesBelow(folder, ".md").stream())
                .flatMap(file -> MarkdownFile.ifReadable(file).stream())
                .filter(file -> words(file, "name").equals(List.of(type)))
                .toList();
        return named.stream()
                .filter(file -> named.size() == 1 && onlyReads(file))
                .findFirst()
                .map(file ->
                        new Gathered.Quotation(file.body(), List.of(file.path().toString())));
    }

    /** A subagent whose header lists no tools gets all of them. */
    private static boolean onlyReads(MarkdownFile file) {
        List<String> tools = words(file, "tools");
        return PLAIN_KEYS.containsAll(file.settingNames()) && !tools.isEmpty() && READING_TOOLS.containsAll(tools);
    }

    /** Returns the entries of a setting that is a name or a list, without any comment. */
    private static List<String> words(MarkdownFile file, String setting) {
        MarkdownFile plain = new MarkdownFile(file.path(), file.header().replaceAll("(?m)(^|[ \\t])#.*", ""), "");
        return Stream.of(plain.setting(setting).split("[\\s,']+"))
                .filter(word -> !word.isEmpty())
                .toList();
    }
}
