package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.project.InstructionFile;
import dev.agentbridge.agents.project.MarkdownFile;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.agents.project.Skill;
import dev.agentbridge.config.Environment;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Codex loads one file in each folder: {@code AGENTS.override.md}, {@code AGENTS.md}, or else the first of the names
 * that its settings give. It follows no imports.
 */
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
        if (settings.isDistrusted() || settings.value("/project_doc_max_bytes").asLong(1) == 0) {
            return file -> true;
        }
        List<Path> usual = project.find(FILE, "AGENTS.override.md");
        Stream<Path> fallbacks = project.folders().stream()
                .filter(folder -> usual.stream().noneMatch(file -> folder.equals(file.getParent())))
                .flatMap(folder -> settings.value("/project_doc_fallback_filenames")
                        .valueStream()
                        .map(name -> new File(folder.toFile(), name.asText().strip()))
                        .filter(File::isFile)
                        .limit(1)
                        .map(File::toPath));
        return Stream.concat(usual.stream(), fallbacks).toList()::contains;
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
