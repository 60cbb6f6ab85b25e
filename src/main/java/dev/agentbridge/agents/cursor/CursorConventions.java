package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.project.InstructionFile;
import dev.agentbridge.agents.project.MarkdownFile;
import dev.agentbridge.agents.project.Project;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Cursor's rules. Its CLI loads those, and also {@code AGENTS.md} and {@code CLAUDE.md}. */
final class CursorConventions implements Conventions {
    private static final String RULES = ".cursor/rules";

    /** Our own rule is left out, because it only tells Cursor when to delegate. */
    @Override
    public List<InstructionFile> instructions(Project project, Consumer<Path> unreadable) {
        return project.find(RULES).stream()
                .flatMap(folder -> Project.filesBelow(folder, ".mdc").stream())
                .filter(file -> !file.endsWith(CursorHost.RULE_FILE))
                .flatMap(file -> MarkdownFile.ifReadable(file, unreadable).stream())
                .flatMap(file -> rule(file).stream())
                .toList();
    }

    @Override
    public Predicate<Path> needsNoCopyOf(Project project) {
        List<Path> loaded = project.find(RULES, "AGENTS.md", "CLAUDE.md");
        return file -> loaded.stream().anyMatch(file::startsWith);
    }

    /** A rule with neither globs nor a description applies only when the user mentions it. */
    private static Optional<InstructionFile> rule(MarkdownFile file) {
        if (file.setting("alwaysApply").equals("true")) {
            return Optional.of(InstructionFile.always(file));
        }
        String scope = file.setting("globs").isEmpty() ? file.setting("description") : file.setting("globs");
        return scope.isEmpty() ? Optional.empty() : Optional.of(new InstructionFile(file, file.body(), scope, false));
    }
}
