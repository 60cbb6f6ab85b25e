package dev.agentbridge.agents.host;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.json.Json;
import dev.agentbridge.process.JavaProgram;
import dev.agentbridge.process.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Where everything that is installed lives. */
public final class Layout {
    public static final String SERVER_NAME = "agent-bridge";

    private final Environment environment;

    public Layout(Environment environment) {
        this.environment = environment;
    }

    public Environment environment() {
        return environment;
    }

    public Path state() {
        return environment.stateDirectory();
    }

    /** On Windows it is for people only, since hosts can't start a batch file. */
    public Path launcher() {
        return state().resolve(OperatingSystem.WINDOWS ? "bin/agent-bridge.cmd" : "bin/agent-bridge");
    }

    /** The program and arguments with which a host starts us. */
    public List<String> start() {
        if (!OperatingSystem.WINDOWS) {
            return List.of(launcher().toString());
        }
        try {
            return List.of(Json.mapper().readValue(startFile().toFile(), String[].class));
        } catch (IOException notInstalled) {
            return startOnThisJava();
        }
    }

    /** For Windows. An upgrade changes only what the file says, so every entry that names it stays right. */
    public List<String> startOnThisJava() {
        return List.of(JavaProgram.java(), "@" + argumentFile());
    }

    public Path argumentFile() {
        return state().resolve(JavaProgram.ARGUMENT_FILE);
    }

    /** On Windows, {@link #start} as it was installed. The plugin reads it too. */
    public Path startFile() {
        return state().resolve("start.json");
    }

    /** A command line for the user to paste. */
    public String command(String arguments) {
        return (OperatingSystem.WINDOWS ? "& " : "")
                + Shell.quoteForUser(launcher().toString()) + " " + arguments;
    }

    /** The line for a shell profile that makes {@code agent-bridge} a command. */
    public String pathLine() {
        String bin = Shell.quoteForUser(String.valueOf(launcher().getParent()));
        return OperatingSystem.WINDOWS ? "$env:Path += ';' + " + bin : "export PATH=" + bin + ":\"$PATH\"";
    }

    public Path jar() {
        return state().resolve("bridge.jar");
    }

    public Path archive() {
        return state().resolve("classes.jsa");
    }

    /** Beside the archive rather than in /tmp, which may forbid running a script. */
    public Path training() {
        return state().resolve("training");
    }

    public Path recordFile() {
        return state().resolve("installed.json");
    }

    /** Away from the file itself, since it may hold keys and a repository's copy could get committed. */
    public Path backupOf(Path file) {
        return backups().resolve(SafeNames.of(file.toString()).substring(0, 8) + "-" + file.getFileName() + ".bak");
    }

    public Path backups() {
        return state().resolve("backups");
    }

    public boolean isInstalled() {
        return Files.isExecutable(launcher()) && Files.exists(OperatingSystem.WINDOWS ? argumentFile() : jar());
    }

    /** The fix for a part that is missing. The clone may be long gone. */
    public String reinstall() {
        String script = OperatingSystem.WINDOWS ? "install\\install.ps1" : "./install.sh";
        return isInstalled() && Files.exists(Path.of(start().get(0)))
                ? "Run " + command("install")
                : "Run " + script + ", or `java -jar bridge.jar install`.";
    }
}
