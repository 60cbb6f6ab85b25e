package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.project.InstructionFile;
import dev.agentbridge.agents.project.MarkdownFile;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.agents.project.Skill;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Refusal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Claude Code's files in a project.
 *
 * @param hasConfigRoot false if the CLI is too old to be given a project's skills without the project's settings
 */
record ClaudeConventions(Environment environment, boolean hasConfigRoot) implements Conventions {
    private static final String RULES = ".claude/rules";

    /** These are the user's own and not the repository's, even if one of its files imports them. */
    private static final Set<String> LOCAL = Set.of("claude.local.md", "settings.local.json");

    @Override
    public List<InstructionFile> instructions(Project project, Consumer<Path> unreadable) {
        List<Path> files = hasOwnFile(project)
                ? project.find("CLAUDE.md", ".claude/CLAUDE.md")
                : project.find("AGENTS.md", ".claude/AGENTS.md");
        List<Path> rules = project.find(RULES);
        if (files.isEmpty() && rules.isEmpty()) {
            return List.of();
        }
        InstructionReader reader = reader(project);
        files.forEach(reader::add);
        rules.forEach(reader::addRules);
        reader.unreadable().forEach(unreadable);
        // A file that only imports others says nothing to an agent that is given those.
        return reader.files().stream()
                .filter(file -> !file.text().replaceAll("(?<!\\S)@\\S++", "").isBlank())
                .toList();
    }

    @Override
    public Predicate<Path> needsNoCopyOf(Project project) {
        Set<Path> loaded = new HashSet<>();
        instructions(project, unreadable -> loaded.add(Folders.real(unreadable)))
                .forEach(file -> loaded.add(Folders.real(file.source().path())));
        InstructionReader reader = reader(project);
        return file -> loaded.contains(Folders.real(file)) || reader.isExcluded(file);
    }

    /** A skill counts before a command of the same name, and one in a nearer folder before one further up. */
    @Override
    public List<Skill> skills(Project project) {
        List<Skill> skills = new ArrayList<>();
        project.find(".claude").forEach(folder -> skills.addAll(0, skillsIn(folder)));
        if (!skills.isEmpty()) {
            settings(project).ifPresent(files -> skills.removeIf(skill -> files.switchesOffSkill(skill.name())));
        }
        return skills;
    }

    @Override
    public SkillLoading skillLoading() {
        return hasConfigRoot ? SkillLoading.IN_TRUSTED_WRITES : SkillLoading.NEVER;
    }

    /** Returns the skills and commands of a {@code .claude} folder or a plugin. The command in {@code a/b.md} is {@code a:b}. */
    static List<Skill> skillsIn(Path folder) {
        Path commands = folder.resolve("commands");
        return Stream.concat(
                        Skill.in(folder.resolve("skills")).stream(),
                        Project.filesBelow(commands, ".md").stream()
                                .flatMap(file -> MarkdownFile.ifReadable(file).stream())
                                .map(file -> new Skill(
                                        commands.relativize(file.path())
                                                .toString()
                                                .replaceFirst("\\.md$", "")
                                                .replaceAll("[/\\\\]", ":"),
                                        file)))
                .toList();
    }

    /** Claude Code reads {@code AGENTS.md} only if it finds none of its own files, even above the repository. */
    private boolean hasOwnFile(Project project) {
        Path users = Claude.directory(environment).resolve("CLAUDE.md");
        return Folders.upFrom(project.directory())
                .flatMap(folder -> Stream.of("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
                        .map(folder::resolve))
                .anyMatch(file -> Files.isRegularFile(file) && !Folders.isSame(file, users));
    }

    private InstructionReader reader(Project project) {
        List<String> excludes =
                settings(project).map(UserSettings::skippedInstructions).orElse(List.of());
        return new InstructionReader(
                environment, excludes, file -> project.holds(file) && !isLocal(file), problem -> {});
    }

    private static boolean isLocal(Path file) {
        return Stream.of(file, Folders.real(file))
                .anyMatch(path ->
                        LOCAL.contains(String.valueOf(path.getFileName()).toLowerCase(Locale.ROOT)));
    }

    /** Settings that can't be read refuse a call to Claude, but must not get in the way of another agent. */
    private Optional<UserSettings> settings(Project project) {
        try {
            return Optional.of(UserSettings.withProject(environment, project.directory()));
        } catch (Refusal unreadable) {
            return Optional.empty();
        }
    }
}
