package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.project.InstructionFile;
import dev.agentbridge.agents.project.MarkdownFile;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.agents.project.Skill;
import dev.agentbridge.config.Environment;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Codex loads each folder's {@code AGENTS.md}, or else the {@code AGENTS.override.md} beside it, and follows no imports. */
record CodexConventions(Environment environment) implements Conventions {
    private static final String FILE = "AGENTS.md";

    @Override
    public List<InstructionFile> instructions(Project project, Consumer<Path> unreadable) {
        return project.find(FILE).stream()
                .flatMap(file -> MarkdownFile.ifReadable(file, unreadable).stream())
                .map(InstructionFile::always)
                .toList();
    }

    /** A user who keeps a project's {@code AGENTS.md} from Codex doesn't want it to get other instructions instead. */
    @Override
    public Predicate<Path> needsNoCopyOf(Project project) {
        CodexSettings settings = CodexSettings.of(environment, project.directory());
        return settings.isDistrusted()
                        || settings.value("/project_doc_max_bytes").asLong(1) == 0
                ? file -> true
                : project.find(FILE, "AGENTS.override.md")::contains;
    }

    @Override
    public List<Skill> skills(Project project) {
        return project.find(".agents/skills").stream()
                .flatMap(folder -> Skill.in(folder).stream())
                .toList();
    }

    @Override
    public SkillLoading skillLoading() {
        return SkillLoading.ALWAYS;
    }
}
