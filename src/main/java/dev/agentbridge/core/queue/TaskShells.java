package dev.agentbridge.core.queue;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.ShellRecord;
import java.io.File;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lets a task run with the variables of the shell that added it, whichever shell started the worker. They decide which
 * login gets the code, and which programs a check finds. Secrets are never stored, so the worker must have the same ones.
 */
public final class TaskShells {
    /** These variables belong to one login session or one command, so the worker's own values take their place. */
    private static final Set<String> OF_THE_MOMENT = Set.of(
            "XDG_RUNTIME_DIR",
            "DBUS_SESSION_BUS_ADDRESS",
            "SSH_AUTH_SOCK",
            "SSH_AGENT_PID",
            "DISPLAY",
            "WAYLAND_DISPLAY",
            "XAUTHORITY",
            "PWD",
            "OLDPWD",
            "SHLVL",
            "_");

    /** Some shells make a temporary folder of their own, and delete it when they end. */
    private static final List<String> TEMPORARY_FOLDERS = List.of("TMPDIR", "TMP", "TEMP");

    /** This many hex digits tell two secrets apart, and are too few to find a key from. */
    private static final int MARK_DIGITS = 4;

    private final Environment environment;
    private final Agents agents;
    private final ChildEnvironment children;

    public TaskShells(Environment environment, Agents agents, ChildEnvironment children) {
        this.environment = environment;
        this.agents = agents;
        this.children = children;
    }

    /** Describes this process's environment, for a task that is being added for this agent. */
    ShellRecord present(Target target) {
        Map<String, String> variables = new TreeMap<>(children.withoutSecrets(environment));
        variables.keySet().removeAll(OF_THE_MOMENT);
        return new ShellRecord(
                RecordFiles.FORMAT,
                environment.workingDirectory(),
                variables,
                marksFor(target.isAuto() ? agents.all() : List.of(agents.named(target.agent()))));
    }

    /** Returns the stored shell with this process's secrets, for a person who has changed a key since. */
    ShellRecord withPresentSecrets(ShellRecord stored) {
        return new ShellRecord(
                stored.format(),
                stored.workingDirectory(),
                stored.variables(),
                marksOf(stored.secretMarks().keySet()));
    }

    /** Returns a few digits of the hash of each secret that this process would give to an agent or a check. */
    Map<String, String> presentMarks() {
        return marksFor(agents.all());
    }

    private Map<String, String> marksFor(Collection<Agent> takers) {
        Set<String> passedOn = new HashSet<>(children.of(environment, Set.of()).keySet());
        for (Agent agent : takers) {
            try {
                passedOn.addAll(agent.installed() ? agent.inheritedVariables() : Set.of());
            } catch (Refusal unreadableSettings) {
                // That agent is refused for the same reason, and so needs nothing.
            }
        }
        passedOn.removeAll(children.withoutSecrets(environment).keySet());
        return marksOf(passedOn);
    }

    /** Names the secrets of that shell which this process lacks, or has another value for. */
    List<String> missingFor(ShellRecord shell) {
        return missingAmong(marksOf(shell.secretMarks().keySet()), shell);
    }

    static List<String> missingAmong(Map<String, String> marks, ShellRecord shell) {
        return shell.secretMarks().entrySet().stream()
                .filter(secret -> !secret.getValue().equals(marks.get(secret.getKey())))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    /** True if this process may start no write, whichever shell added it. */
    boolean isReadOnly() {
        return new Settings(environment).readOnly();
    }

    /** Returns the environment for a task of that shell. Call it only if nothing is {@link #missingFor} the shell. */
    Environment restore(ShellRecord shell) {
        Map<String, String> own = environment.variables();
        Map<String, String> variables = new HashMap<>(shell.variables());
        Stream.concat(OF_THE_MOMENT.stream(), shell.secretMarks().keySet().stream())
                .filter(own::containsKey)
                .forEach(name -> variables.put(name, own.get(name)));
        for (String name : TEMPORARY_FOLDERS) {
            variables.compute(
                    name,
                    (same, stored) -> Stream.of(stored, own.get(name))
                            .filter(folder -> folder != null && new File(folder).isDirectory())
                            .findFirst()
                            .orElse(null));
        }
        environment.get(Settings.MAX_AGENTS).ifPresent(value -> variables.put(Settings.MAX_AGENTS, value));
        // A version manager's folders may be gone after a reboot, and the worker's PATH then has their successors.
        environment.get("PATH").ifPresent(path -> variables.merge("PATH", path, TaskShells::bothPaths));
        return new Environment(variables, shell.workingDirectory(), environment.clock(), environment.steadyClock());
    }

    private static String bothPaths(String first, String second) {
        return Stream.of((first + File.pathSeparator + second).split(File.pathSeparator, -1))
                .distinct()
                .collect(Collectors.joining(File.pathSeparator));
    }

    private Map<String, String> marksOf(Set<String> names) {
        Map<String, String> marks = new TreeMap<>();
        for (String name : names) {
            environment
                    .get(name)
                    .ifPresent(value -> marks.put(name, SafeNames.of(value).substring(0, MARK_DIGITS)));
        }
        return marks;
    }
}
