package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.store.Placeholders;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Lists what Claude's sandbox creates among the user's files, as Claude Code 2.1.358 does on Linux. */
final class ClaudePlaceholders {

    /** While a command runs, each of these that is missing from the directory is an empty, read-only file. */
    private static final List<String> FILES = List.of(
            ".bash_profile",
            ".bashrc",
            ".git/config.lock",
            ".gitconfig",
            ".gitmodules",
            ".idea",
            ".mcp.json",
            ".profile",
            ".ripgreprc",
            ".vscode",
            ".zprofile",
            ".zshrc",
            ".claude/agents",
            ".claude/commands",
            ".claude/hooks",
            ".claude/launch.json",
            ".claude/loop.md",
            ".claude/output-styles",
            ".claude/routines",
            ".claude/scheduled_tasks.json",
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".claude/skills",
            ".claude/workflows");

    /** An empty {@code .claude/.cc-writes} stays in every folder that the shell has moved to. */
    private static final List<String> FOLDERS = List.of(".claude", ".cc-writes");

    private ClaudePlaceholders() {}

    static Placeholders.Kinds of(AgentRun run, RunSettings settings, Environment environment) {
        Path directory = Folders.real(run.directory());
        Path root = Repositories.projectOf(directory, environment.userHome());
        Stream<Path> usual = Folders.upFrom(directory)
                .takeWhile(folder -> folder.startsWith(root))
                .flatMap(folder -> FILES.stream().map(folder::resolve));
        // A missing path that the user's own settings protect gets one too, or the first missing folder above it does.
        Stream<Path> usersOwn = Stream.concat(
                        settings.sandbox().places(SandboxPaths.DENY_WRITE).stream(),
                        settings.restrictions().deniedToEdits(directory))
                .flatMap(place -> Folders.upFrom(Folders.realParents(place.start())))
                .filter(path -> path.startsWith(root));
        return new Placeholders.Kinds(Stream.concat(usual, usersOwn).toList(), root, FOLDERS);
    }
}
