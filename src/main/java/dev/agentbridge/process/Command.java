package dev.agentbridge.process;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A program to run. No shell reads any part of it.
 *
 * @param arguments the program's absolute path, then its arguments
 * @param environment every variable that the program gets
 */
public record Command(List<String> arguments, Path directory, Map<String, String> environment) {
    public Command {
        arguments = List.copyOf(arguments);
        environment = Map.copyOf(environment);
    }

    String program() {
        return arguments.get(0);
    }

    Command with(String name, String value) {
        Map<String, String> changed = new HashMap<>(environment);
        changed.put(name, value);
        return new Command(arguments, directory, changed);
    }

    /** Leaves out the environment variables, because some of them are secrets. */
    @Override
    public String toString() {
        return arguments + " in " + directory;
    }
}
