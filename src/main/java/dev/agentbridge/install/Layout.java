package dev.agentbridge.install;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Refusal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Where everything that is installed lives. */
public record Layout(Environment environment) {
    static final String SERVER_NAME = "agent-bridge";
    static final String CLAUDE_CONFIG_DIR = "CLAUDE_CONFIG_DIR";

    public Path state() {
        return environment.stateDirectory();
    }

    public Path launcher() {
        return state().resolve("bin/agent-bridge");
    }

    /** A command line for the user to paste. */
    public String command(String arguments) {
        return ShellWords.quote(launcher().toString()) + " " + arguments;
    }

    /** The line for a shell profile that makes {@code agent-bridge} a command. */
    public String pathLine() {
        return "export PATH=" + ShellWords.quote(String.valueOf(launcher().getParent())) + ":\"$PATH\"";
    }

    public Path claudeSettings() {
        return claudeDirectory().resolve("settings.json");
    }

    public Path snippet() {
        return state().resolve(RoutingText.SNIPPET.fileName());
    }

    /** Under a locale that isn't UTF-8, Java garbles a non-ASCII working directory into one that doesn't exist. */
    Path workingDirectory() {
        Path directory = environment.workingDirectory();
        if (!Files.isDirectory(directory)) {
            throw new Refusal("Java can't find the working directory, " + directory + ". If its name isn't ASCII, set"
                    + " LC_ALL=C.UTF-8, or start agent-bridge through its installed launcher.");
        }
        return directory;
    }

    Path jar() {
        return state().resolve("bridge.jar");
    }

    Path archive() {
        return state().resolve("classes.jsa");
    }

    /** Beside the archive rather than in /tmp, which may forbid running a script. */
    Path training() {
        return state().resolve("training");
    }

    Path recordFile() {
        return state().resolve("installed.json");
    }

    Optional<Path> claudeConfigDirectory() {
        return environment.path(CLAUDE_CONFIG_DIR).map(Path::normalize);
    }

    /** The file in which Claude Code keeps its user-scope servers. */
    Path claudeServers() {
        return claudeConfigDirectory().orElseGet(environment::userHome).resolve(".claude.json");
    }

    Path subagent() {
        return claudeDirectory().resolve("agents").resolve(RoutingText.SUBAGENT.fileName());
    }

    Path cursorDirectory() {
        return environment.userHome().resolve(".cursor");
    }

    /** {@code root} is the home directory or a repository. */
    static Path cursorServers(Path root) {
        return root.resolve(".cursor/mcp.json");
    }

    static Path cursorRule(Path root) {
        return root.resolve(".cursor/rules").resolve(RoutingText.RULE.fileName());
    }

    /** Away from the file itself, since it may hold keys and a repository's copy could get committed. */
    Path backupOf(Path file) {
        return backups().resolve(SafeNames.of(file.toString()).substring(0, 8) + "-" + file.getFileName() + ".bak");
    }

    Path backups() {
        return state().resolve("backups");
    }

    private Path claudeDirectory() {
        return claudeConfigDirectory().orElseGet(() -> environment.userHome().resolve(".claude"));
    }
}
