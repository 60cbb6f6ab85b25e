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

/** The paths of everything that we install. */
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

    /** The script that starts agent-bridge. On Windows only people use it, since hosts can't start a batch file. */
    public Path launcher() {
        return bin().resolve(OperatingSystem.WINDOWS ? "agent-bridge.cmd" : "agent-bridge");
    }

    /** The folder that makes {@code agent-bridge} a command, once it is on the PATH. */
    public Path bin() {
        return state().resolve("bin");
    }

    /** Holds a folder for each Java runtime that has been copied from an npm package. */
    public Path runtimes() {
        return state().resolve("runtimes");
    }

    /** The program and arguments with which a host starts us. */
    public List<String> start() {
        if (!OperatingSystem.WINDOWS) {
            return List.of(launcher().toString());
        }
        try {
            return List.of(Json.mapper().readValue(startFile().toFile(), String[].class));
        } catch (IOException notInstalled) {
            return startOn(JavaProgram.home());
        }
    }

    /**
     * The command that starts us on Windows with this Java. A new jar changes only the content of the argument
     * file, so the hosts' entries stay valid.
     */
    public List<String> startOn(Path javaHome) {
        return List.of(JavaProgram.java(javaHome), "@" + argumentFile());
    }

    public Path argumentFile() {
        return state().resolve(JavaProgram.ARGUMENT_FILE);
    }

    /** The file that stores {@link #start} on Windows, as it was at the install. The plugin reads it too. */
    public Path startFile() {
        return state().resolve("start.json");
    }

    /** A command line for the user to paste. */
    public String command(String arguments) {
        return (OperatingSystem.WINDOWS ? "& " : "")
                + Shell.quoteForUser(launcher().toString()) + " " + arguments;
    }

    /** The command line that sets the user's list of plans to these entries. */
    public String commandToList(List<String> entries) {
        return command("install --agents " + Shell.quoteForUser(String.join(",", entries)));
    }

    public Path jar() {
        return state().resolve("bridge.jar");
    }

    public Path archive() {
        return state().resolve("classes.jsa");
    }

    /**
     * The folder in which the installer trains the class archive. It is beside the archive because /tmp may forbid
     * running a script.
     */
    public Path training() {
        return state().resolve("training");
    }

    public Path recordFile() {
        return state().resolve("installed.json");
    }

    public Path agreementFile() {
        return state().resolve("agreed.json");
    }

    /** The path of a file's backup. It is not beside the file, since it may hold keys and could get committed there. */
    public Path backupOf(Path file) {
        return backups().resolve(SafeNames.of(file.toString()).substring(0, 8) + "-" + file.getFileName() + ".bak");
    }

    public Path backups() {
        return state().resolve("backups");
    }

    public boolean isInstalled() {
        return Files.isExecutable(launcher()) && Files.exists(OperatingSystem.WINDOWS ? argumentFile() : jar());
    }

    /**
     * Tells the user how to restore a missing part. It prefers the installed launcher, because the package or
     * the clone that it came from may have been deleted.
     */
    public String reinstall() {
        String script = OperatingSystem.WINDOWS ? "install\\install.ps1" : "./install.sh";
        return isInstalled() && Files.exists(Path.of(start().get(0)))
                ? "Run " + command("install")
                : "Install again from the npm package, with " + script + ", or with `java -jar bridge.jar install`.";
    }
}
