package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Review;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Claude Code permission rules that we recommend for the user's agents, and what the user's own rules amount to. */
final class PermissionRules {
    static final String SUBJECT = "permission";
    private static final String SERVER = "mcp__" + Layout.SERVER_NAME;
    private static final String JOB_RESULT = "job_result";
    static final String REMOVE_BY_HAND = "Remove the rule that causes this with /permissions in Claude Code.";

    private final Delegates delegates;

    PermissionRules(Delegates delegates) {
        this.delegates = delegates;
    }

    /** The JSON to merge into Claude Code's settings. An {@code ask} rule beats an {@code allow} rule. */
    String recommended() {
        return """
                {
                  "permissions": {
                    "allow": [
                %s
                    ],
                    "ask": [%s]
                  }
                }
                """.formatted(
                        allowRules(delegates.suggested()).stream()
                                .map(rule -> "      \"" + rule + "\"")
                                .collect(Collectors.joining(",\n")),
                        delegates.suggested().stream()
                                .map(agent -> '"' + writeCalls(agent) + '"')
                                .collect(Collectors.joining(", ")));
    }

    /**
     * Reports the combined effect of these settings files, whose rules Claude Code merges, on calls to the suggested
     * agents. The first file is the user's own.
     */
    Finding check(List<Path> settingsFiles) {
        String fix = "Merge this into " + settingsFiles.get(0) + ":\n"
                + recommended().strip();
        return Step.attempt(SUBJECT, "Fix that file.", () -> {
            Set<String> denied = rules("deny", settingsFiles);
            Set<String> asked = rules("ask", settingsFiles);
            List<Descriptor> agents = delegates.suggested();
            for (Descriptor agent : agents) {
                if (covers(denied, agent.askTool())) {
                    return Finding.failed(
                            SUBJECT,
                            "a deny rule covers " + rule(agent.askTool()),
                            "Remove it with /permissions in Claude Code.");
                }
            }
            for (String tool : Stream.concat(agents.stream().map(Descriptor::askTool), Stream.of(JOB_RESULT))
                    .toList()) {
                if (!runsUnasked(tool, settingsFiles)) {
                    return Finding.warning(SUBJECT, "Claude Code asks before each " + tool + " call", fix);
                }
            }
            Map<String, List<Descriptor>> byWrites = new LinkedHashMap<>();
            for (Descriptor agent : agents) {
                String writes = denied.contains(writeCalls(agent))
                        ? "are denied"
                        : asked.contains(writeCalls(agent)) ? "ask first" : "also run without asking";
                byWrites.computeIfAbsent(writes, same -> new ArrayList<>()).add(agent);
            }
            return new Finding(
                    Finding.Level.OK,
                    SUBJECT,
                    byWrites.entrySet().stream()
                            .map(group -> "read-only calls to " + Delegates.titles(group.getValue(), "and")
                                    + " run without asking, and write calls " + group.getKey())
                            .collect(Collectors.joining("; ")),
                    howToStopTheQuestion(settingsFiles));
        });
    }

    /** True if one of these files has a rule of this kind that covers every call of the agent's tool. */
    static boolean has(String kind, Descriptor agent, List<Path> settingsFiles) throws IOException {
        return covers(rules(kind, settingsFiles), agent.askTool());
    }

    /** Returns null if no write call asks first. We edit only the first file, so a rule in another is the user's to remove. */
    private @Nullable String howToStopTheQuestion(List<Path> settingsFiles) throws IOException {
        List<String> steps = new ArrayList<>();
        for (Path file : new LinkedHashSet<>(settingsFiles)) {
            Set<String> asked = rules("ask", List.of(file));
            if (delegates.suggested().stream().map(PermissionRules::writeCalls).anyMatch(asked::contains)) {
                steps.add(
                        file.equals(settingsFiles.get(0))
                                ? "run `agent-bridge install --allow-writes`"
                                : "remove the \"ask\" rule for writes from " + file);
            }
        }
        return steps.isEmpty()
                ? null
                : "Claude Code's own \"don't ask again\" can't stop that question. To stop it, "
                        + Excerpts.listed(steps, "and") + ".";
    }

    /** Warns if a rule lets Claude Code send work to an agent that the user has decided against. */
    Optional<Finding> checkLeftOut(List<Path> settingsFiles) {
        try {
            for (Descriptor agent : delegates.leftOut()) {
                for (String tool : List.of(agent.askTool(), Review.TOOL)) {
                    if (runsUnasked(tool, settingsFiles)) {
                        return Optional.of(Finding.warning(
                                SUBJECT,
                                tool + " can send code to " + agent.title()
                                        + " without asking, though that is not one of your plans",
                                REMOVE_BY_HAND));
                    }
                }
            }
            return Optional.empty();
        } catch (IOException | Refusal reportedByTheOtherChecks) {
            return Optional.empty();
        }
    }

    List<String> allowRules(List<Descriptor> agents) {
        if (agents.isEmpty()) {
            return List.of();
        }
        List<String> rules = new ArrayList<>();
        agents.forEach(agent -> rules.addAll(ownRules(agent)));
        rules.add(rule(JOB_RESULT));
        // A model can name any installed agent as a reviewer, so this tool must ask unless all of them are allowed.
        if (delegates.leftOut().isEmpty() && Vendors.names(agents).containsAll(Vendors.names(delegates.onRequest()))) {
            rules.add(rule(Review.TOOL));
        }
        rules.add(rule("bridge_status"));
        return rules;
    }

    /** Returns the allow rules for the tools that only this agent has. */
    static List<String> ownRules(Descriptor agent) {
        return Objects.requireNonNull(agent.tool()).modelListing() == null
                ? List.of(rule(agent.askTool()))
                : List.of(rule(agent.askTool()), rule("list_" + agent.name() + "_models"));
    }

    /** Returns the rule that matches the calls in which this agent may write. */
    static String writeCalls(Descriptor agent) {
        return rule(agent.askTool()) + "(mode:write)";
    }

    static String rule(String tool) {
        return SERVER + "__" + tool;
    }

    static boolean runsUnasked(String tool, List<Path> settingsFiles) throws IOException {
        Set<String> allowed = rules("allow", settingsFiles);
        // Claude Code skips an allow pattern that doesn't name the server.
        allowed.removeIf(rule -> !rule.equals(SERVER) && !rule.startsWith(SERVER + "__"));
        return covers(allowed, tool)
                && !covers(rules("ask", settingsFiles), tool)
                && !covers(rules("deny", settingsFiles), tool);
    }

    static Set<String> rules(String kind, List<Path> settingsFiles) throws IOException {
        Set<String> rules = new HashSet<>();
        for (Path file : settingsFiles) {
            JsonFile.read(file).get("permissions", kind).forEach(rule -> rules.add(rule.asText()));
        }
        return rules;
    }

    private static boolean covers(Set<String> rules, String tool) {
        String name = rule(tool);
        return rules.stream()
                .anyMatch(rule -> rule.equals(SERVER)
                        || rule.equals(name)
                        || (rule.endsWith("*") && name.startsWith(rule.substring(0, rule.length() - 1))));
    }
}
