package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.json.JsonText;
import dev.agentbridge.store.InstallRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The Claude Code permission rules that we recommend. They are granted only when the user asks for it. */
final class PermissionRules {
    private static final String SERVER = "mcp__" + Layout.SERVER_NAME;
    private static final String ASK_CURSOR = SERVER + "__ask_cursor";
    private static final String WRITE_CALLS = ASK_CURSOR + "(mode:write)";
    private static final List<String> ALLOWED =
            List.of("ask_cursor", "job_result", "list_cursor_models", "second_opinion", "bridge_status");

    private PermissionRules() {}

    /** The JSON to merge into Claude Code's settings. An {@code ask} rule beats an {@code allow} rule. */
    static String recommended() {
        return """
                {
                  "permissions": {
                    "allow": [
                %s
                    ],
                    "ask": ["%s"]
                  }
                }
                """.formatted(
                        ALLOWED.stream()
                                .map(tool -> "      \"" + SERVER + "__" + tool + "\"")
                                .collect(Collectors.joining(",\n")),
                        WRITE_CALLS);
    }

    /** Adds the missing rules in one write, so that no call is allowed before the rule that makes a write ask. */
    static Finding grant(Path settings, InstallRecord record) {
        return Step.attempt("permission", "The file was not changed. Fix it and run this again.", () -> {
            JsonFile before = JsonFile.read(settings);
            byte[] after = before.edit(PermissionRules::withRecommended).bytes();
            boolean changes = !Arrays.equals(before.bytes(), after);
            if (changes) {
                record.createParents(settings);
                UserFiles.write(settings, after);
            }
            // A rule of the user's own may still overrule ours.
            Finding effect = check(List.of(settings));
            return effect.level() == Finding.Level.OK
                    ? Finding.ok(
                            "permission", (changes ? "added to " : "already in ") + settings + ": " + effect.detail())
                    : Finding.warning(
                            "permission",
                            effect.detail(),
                            "Remove the rule that causes this with /permissions in Claude Code.");
        });
    }

    /**
     * Reports the combined effect of these settings files, whose rules Claude Code merges. The first is the user's own.
     */
    static Finding check(List<Path> settingsFiles) {
        String fix = "Merge this into " + settingsFiles.get(0) + ":\n"
                + recommended().strip();
        return Step.attempt("permission", "Fix that file.", () -> {
            Set<String> denied = rules("deny", settingsFiles);
            Set<String> asked = rules("ask", settingsFiles);
            Set<String> allowed = rules("allow", settingsFiles);
            // Claude Code skips an allow pattern that doesn't name the server.
            allowed.removeIf(rule -> !rule.equals(SERVER) && !rule.startsWith(SERVER + "__"));
            if (covers(denied, "ask_cursor")) {
                return Finding.failed(
                        "permission",
                        "a deny rule covers " + ASK_CURSOR,
                        "Remove it with /permissions in Claude Code.");
            }
            for (String tool : List.of("ask_cursor", "job_result")) {
                if (!covers(allowed, tool) || covers(asked, tool)) {
                    return Finding.warning("permission", "Claude Code asks before each " + tool + " call", fix);
                }
            }
            String writes = denied.contains(WRITE_CALLS)
                    ? "are denied"
                    : asked.contains(WRITE_CALLS) ? "ask first" : "also run without asking";
            return Finding.ok("permission", "plan-mode calls run without asking, and write calls " + writes);
        });
    }

    private static JsonText withRecommended(JsonText settings) throws IOException {
        JsonText merged = settings;
        for (String tool : ALLOWED) {
            merged = merged.withItem(TextNode.valueOf(SERVER + "__" + tool), "permissions", "allow");
        }
        return merged.withItem(TextNode.valueOf(WRITE_CALLS), "permissions", "ask");
    }

    private static Set<String> rules(String kind, List<Path> settingsFiles) throws IOException {
        Set<String> rules = new HashSet<>();
        for (Path file : settingsFiles) {
            JsonFile.read(file).get("permissions", kind).forEach(rule -> rules.add(rule.asText()));
        }
        return rules;
    }

    private static boolean covers(Set<String> rules, String tool) {
        String name = SERVER + "__" + tool;
        return rules.stream()
                .anyMatch(rule -> rule.equals(SERVER)
                        || rule.equals(name)
                        || (rule.endsWith("*") && name.startsWith(rule.substring(0, rule.length() - 1))));
    }
}
