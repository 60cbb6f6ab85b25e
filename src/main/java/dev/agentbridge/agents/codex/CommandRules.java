package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.codex.CodexSettings.Owner;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Codex's {@code .rules} files, which allow a command, forbid it, or make Codex ask first. */
record CommandRules(CodexSettings settings) {
    /**
     * These files are programs, which we don't evaluate. We only look for the words that a file needs in order to
     * restrict a command.
     */
    private static final Pattern RESTRICTS = Pattern.compile("(?m)^(?![ \\t]*#).*[\"'](?:forbidden|prompt|deny)[\"']");

    /** True if the user's {@code .rules} files restrict some command, so Codex must load them. */
    boolean restrict() {
        return !restricting(Owner.USER).isEmpty();
    }

    /**
     * Refuses the call if a project's {@code .rules} file restricts commands and the user has no copy of it. Codex
     * loads a project's {@code .rules} files only together with the project's MCP servers, which run outside the
     * sandbox.
     */
    void check() {
        Map<Path, String> usersOwn = restricting(Owner.USER);
        // Codex doesn't follow a symbolic link in the user's rules folder.
        usersOwn.keySet().removeIf(Files::isSymbolicLink);
        restricting(Owner.PROJECT).forEach((file, text) -> {
            if (!usersOwn.containsValue(text)) {
                throw new Refusal(file + " restricts Codex's commands, and a delegated run can't load a project's"
                        + " rules. Copy that file into "
                        + Codex.directory(settings.environment()).resolve("rules")
                        + ", where it applies to all your projects, or ask another agent.");
            }
        });
    }

    private Map<Path, String> restricting(Owner owner) {
        Map<Path, String> found = new LinkedHashMap<>();
        try {
            for (CodexSettings.Layer layer : settings.layersOf(owner).toList()) {
                for (Path file : PrivateFiles.list(layer.file().resolveSibling("rules"))) {
                    String text =
                            file.toString().endsWith(".rules") && Files.isRegularFile(file) ? Toml.text(file) : "";
                    if (RESTRICTS.matcher(text).find()) {
                        found.put(file, text);
                    }
                }
            }
        } catch (IOException e) {
            throw CodexSettings.unreadable(IoErrors.describe(e));
        }
        return found;
    }
}
