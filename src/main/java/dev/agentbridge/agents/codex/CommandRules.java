package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.codex.CodexSettings.Owner;
import dev.agentbridge.agents.host.Step;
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
    /** The files are programs, so we only look for the words with which a rule can restrict anything. */
    private static final Pattern RESTRICTS = Pattern.compile("(?m)^(?![ \\t]*#).*[\"'](?:forbidden|prompt|deny)[\"']");

    /** True if Codex must load the user's rules, because they forbid something. */
    boolean restrict() {
        return !restricting(Owner.USER).isEmpty();
    }

    /** Codex loads a project's rules only together with its MCP servers, which run outside the sandbox. */
    void check() {
        Map<Path, String> usersOwn = restricting(Owner.USER);
        // Codex doesn't follow a link in that folder.
        usersOwn.keySet().removeIf(Files::isSymbolicLink);
        restricting(Owner.PROJECT).forEach((file, text) -> {
            if (!usersOwn.containsValue(text)) {
                throw new Refusal(file + " restricts Codex's commands, and a delegated run can't load a project's"
                        + " rules. Copy that file into "
                        + Codex.directory(settings.environment()).resolve("rules")
                        + ", where it holds for all your projects, or ask another agent.");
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
            throw CodexSettings.unreadable(Step.describe(e));
        }
        return found;
    }
}
