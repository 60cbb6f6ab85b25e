package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.GitProgram;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Makes git's reading commands really read-only. Claude allows {@code git status} and {@code git diff} in a read-only
 * turn, yet they rewrite the index and start whatever programs the repository's settings name.
 */
final class InertGit {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final String COUNT = "GIT_CONFIG_COUNT";

    /**
     * A setting that tests whether git reads settings from variables. Git before 2.31 doesn't, and so won't list it.
     */
    private static final String PROBE = "agentbridge.probe";

    /**
     * Replaces an external diff program, which can't be switched off because git treats an empty value as an error. Git
     * passes it the file's name and the two versions.
     */
    private static final String PLAIN_DIFF = "f() { diff -u -L \"a/$1\" -L \"b/$1\" -- \"$2\" \"$5\"; return 0; }; f";

    private static final Map<String, String> ALWAYS = Map.of(
            "core.fsmonitor", "",
            "core.hooksPath", "/dev/null",
            "hook.post-index-change.enabled", "false",
            "diff.autoRefreshIndex", "false",
            // Looking inside a submodule would run git there, under settings that we haven't read.
            "diff.ignoreSubmodules", "dirty",
            "diff.submodule", "short",
            "status.submoduleSummary", "false");

    private final Environment environment;
    private final ProcessRunner processes;

    InertGit(Environment environment, ProcessRunner processes) {
        this.environment = environment;
        this.processes = processes;
    }

    /**
     * Adds overriding settings to the variables. Returns false if that can't be done, and then Claude must not run git.
     */
    boolean apply(AgentRun run, Map<String, String> variables) {
        boolean inert = override(run.directory(), variables);
        if (!inert) {
            run.transcript()
                    .note(
                            "Claude had no shell, because the repository's git settings could not be made safe. Making them safe needs git 2.31 or later.");
        }
        return inert;
    }

    private boolean override(Path directory, Map<String, String> variables) {
        Map<String, String> overrides = new TreeMap<>(ALWAYS);
        try {
            for (String key : repositoryKeys(directory, variables)) {
                harmlessValue(key).ifPresent(value -> overrides.put(key, value));
            }
        } catch (IOException e) {
            return false;
        }
        // A key that isn't ASCII might not reach git byte for byte, and would then override nothing.
        if (!overrides.keySet().stream().allMatch(key -> key.chars().allMatch(c -> c < 128))) {
            return false;
        }
        String inherited = variables.getOrDefault(COUNT, "");
        int count = inherited.matches("[0-9]{1,4}") ? Integer.parseInt(inherited) : 0;
        for (Map.Entry<String, String> override : overrides.entrySet()) {
            variables.put("GIT_CONFIG_KEY_" + count, override.getKey());
            variables.put("GIT_CONFIG_VALUE_" + count++, override.getValue());
        }
        variables.put(COUNT, String.valueOf(count));
        variables.put("GIT_OPTIONAL_LOCKS", "0");
        // We allow no protocol, so that a partial clone fetches nothing.
        variables.put("GIT_ALLOW_PROTOCOL", "none");
        return true;
    }

    /**
     * Lists the keys that the repository sets, including those in included files. Global settings are left alone,
     * because the user chose them.
     */
    private List<String> repositoryKeys(Path directory, Map<String, String> variables) throws IOException {
        Optional<GitProgram> git =
                Repositories.mayHold(directory) ? GitProgram.find(environment, processes) : Optional.empty();
        if (git.isEmpty()) {
            return List.of();
        }
        List<String> line = List.of("config", "--list", "--show-scope", "--name-only", "-z");
        Map<String, String> probing = new HashMap<>(variables);
        probing.putAll(Map.of(COUNT, "1", "GIT_CONFIG_KEY_0", PROBE, "GIT_CONFIG_VALUE_0", "true"));
        Captured listing = git.get().run(directory, probing, TIMEOUT, line);
        if (!listing.succeeded() || !listing.stdoutText().contains("command\0" + PROBE + "\0")) {
            throw new IOException(listing.stderr());
        }
        String[] scopesAndKeys = listing.stdoutText().split("\0", -1);
        List<String> keys = new ArrayList<>();
        for (int i = 0; i + 1 < scopesAndKeys.length; i += 2) {
            if (scopesAndKeys[i].equals("local") || scopesAndKeys[i].equals("worktree")) {
                keys.add(scopesAndKeys[i + 1]);
            }
        }
        return keys;
    }

    private static Optional<String> harmlessValue(String key) {
        String section = key.substring(0, Math.max(0, key.indexOf('.')));
        return Optional.ofNullable(
                switch (section + key.substring(Math.max(0, key.lastIndexOf('.')))) {
                    case "diff.external", "diff.command" -> PLAIN_DIFF;
                    case "diff.textconv", "core.pager" -> "cat";
                    case "filter.clean", "filter.smudge", "filter.process" -> "";
                    case "filter.required", "diff.cachetextconv", "gpg.program", "merge.driver" -> "false";
                    case "core.alternaterefscommand", "hook.command" -> "true";
                    case "submodule.ignore" -> "dirty";
                    default -> null;
                });
    }
}
