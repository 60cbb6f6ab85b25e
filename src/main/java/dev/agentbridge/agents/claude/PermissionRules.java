package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.json.JsonText;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Review;
import dev.agentbridge.store.InstallRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Claude Code permission rules that we recommend for the user's agents. They are granted only when the user asks. */
final class PermissionRules {
    /** Each settings file that we added rules to, with those rules. */
    private static final InstallRecord.Section GRANTED = new InstallRecord.Section("claude_rules");

    private static final String SUBJECT = "permission";
    private static final String SERVER = "mcp__" + Layout.SERVER_NAME;
    private static final String JOB_RESULT = "job_result";
    private static final String REMOVE_BY_HAND = "Remove the rule that causes this with /permissions in Claude Code.";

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

    /** Adds the missing rules in one write, so that no call is allowed before the rule that makes a write ask. */
    Finding grant(Path settings, InstallRecord record) {
        return Step.attempt(SUBJECT, "The file was not changed. Fix it and run this again.", () -> {
            JsonFile before = JsonFile.read(settings);
            byte[] after = before.edit(this::withAgreedAgents).bytes();
            boolean changes = !Arrays.equals(before.bytes(), after);
            if (changes) {
                Set<String> usersOwn = rules("allow", List.of(settings));
                Set<String> ours = granted(settings, record);
                allowRules(delegates.agreed()).stream()
                        .filter(rule -> !usersOwn.contains(rule))
                        .forEach(ours::add);
                record.put(GRANTED, settings, String.join(" ", ours));
                record.createParents(settings);
                UserFiles.write(settings, after);
            }
            // A rule of the user's own may still overrule ours.
            Finding effect = check(List.of(settings));
            return effect.level() == Finding.Level.OK
                    ? Finding.ok(SUBJECT, (changes ? "added to " : "already in ") + settings + ": " + effect.detail())
                    : Finding.warning(SUBJECT, effect.detail(), REMOVE_BY_HAND);
        });
    }

    /**
     * Removes the allow rules that we granted and would no longer grant. Returns empty if there are none.
     *
     * @param justChosen true to also remove the same rules where the user, or a release that kept no record, wrote them
     */
    Optional<Finding> withdraw(Path settings, InstallRecord record, boolean justChosen) {
        Set<String> stale = granted(settings, record);
        if (justChosen) {
            delegates.notAgreed().forEach(agent -> stale.addAll(ownRules(agent)));
            if (!delegates.leftOut().isEmpty()) {
                stale.add(rule(Review.TOOL));
            }
        }
        stale.removeAll(allowRules(delegates.agreed()));
        try {
            if (stale.isEmpty()) {
                return Optional.empty();
            }
            Set<String> present = rules("allow", List.of(settings));
            List<String> removed = stale.stream().filter(present::contains).toList();
            if (!removed.isEmpty()) {
                UserFiles.write(
                        settings,
                        JsonFile.read(settings)
                                .edit(text -> without(text, removed))
                                .bytes());
            }
            Set<String> ours = granted(settings, record);
            if (ours.removeAll(stale)) {
                record.put(GRANTED, settings, String.join(" ", ours));
            }
            return removed.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Finding.ok(
                            SUBJECT,
                            "removed from " + settings + ", to follow your plans: " + String.join(", ", removed)));
        } catch (IOException | Refusal e) {
            return Optional.of(Finding.failed(
                    SUBJECT,
                    "can't remove the rules for agents that are not among your plans: " + e.getMessage(),
                    "Fix " + settings + " and run this again."));
        }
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
            return Finding.ok(
                    SUBJECT,
                    byWrites.entrySet().stream()
                            .map(group -> "plan-mode calls to " + Delegates.titles(group.getValue(), "and")
                                    + " run without asking, and write calls " + group.getKey())
                            .collect(Collectors.joining("; ")));
        });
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

    private List<String> allowRules(List<Descriptor> agents) {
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

    private JsonText withAgreedAgents(JsonText settings) throws IOException {
        JsonText merged = settings;
        for (String rule : allowRules(delegates.agreed())) {
            merged = merged.withItem(TextNode.valueOf(rule), "permissions", "allow");
        }
        for (Descriptor agent : delegates.agreed()) {
            merged = merged.withItem(TextNode.valueOf(writeCalls(agent)), "permissions", "ask");
        }
        return merged;
    }

    /**
     * The rule that makes a write ask stays while its agent is installed, because another file may allow that agent's
     * tool.
     */
    private JsonText without(JsonText settings, List<String> allowRules) throws IOException {
        JsonText rest = settings;
        for (String rule : allowRules) {
            rest = rest.withoutItem(TextNode.valueOf(rule), "permissions", "allow");
        }
        for (Descriptor agent : delegates.absent()) {
            if (allowRules.contains(rule(agent.askTool()))) {
                rest = rest.withoutItem(TextNode.valueOf(writeCalls(agent)), "permissions", "ask");
            }
        }
        return rest;
    }

    /** Returns the allow rules for the tools that only this agent has. */
    private static List<String> ownRules(Descriptor agent) {
        return Objects.requireNonNull(agent.tool()).modelListing() == null
                ? List.of(rule(agent.askTool()))
                : List.of(rule(agent.askTool()), rule("list_" + agent.name() + "_models"));
    }

    private static String writeCalls(Descriptor agent) {
        return rule(agent.askTool()) + "(mode:write)";
    }

    private static String rule(String tool) {
        return SERVER + "__" + tool;
    }

    private static Set<String> granted(Path settings, InstallRecord record) {
        return record.get(GRANTED, settings).stream()
                .flatMap(rules -> Stream.of(rules.split(" ", -1)))
                .filter(rule -> !rule.isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static boolean runsUnasked(String tool, List<Path> settingsFiles) throws IOException {
        Set<String> allowed = rules("allow", settingsFiles);
        // Claude Code skips an allow pattern that doesn't name the server.
        allowed.removeIf(rule -> !rule.equals(SERVER) && !rule.startsWith(SERVER + "__"));
        return covers(allowed, tool)
                && !covers(rules("ask", settingsFiles), tool)
                && !covers(rules("deny", settingsFiles), tool);
    }

    private static Set<String> rules(String kind, List<Path> settingsFiles) throws IOException {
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
