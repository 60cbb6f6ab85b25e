package dev.agentbridge.bench;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static dev.agentbridge.testing.PlanUser.at;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What the real Claude Code sends for one scripted feature, with and without agent-bridge. The script decides how many
 * steps each part takes, so this measures what we move and what we add, and not how a real model would work.
 */
final class FeatureCost {
    private static final int FILES_READ = 8;
    private static final int FILES_CHANGED = 4;
    private static final int LINES = 100;
    private static final String SUBAGENT = "file search specialist";
    private static final String FINDINGS = "Each of the modules 0 to 3 sets its limit on its first line.";
    private static final String PLAN = """
            # Raise the limits

            Set the limit to 20 in the modules 0 to 3.

            ## Verification

            - `sh check.sh`
            """;
    private static final String VERDICT = "The feature is done and reviewed.";

    private FeatureCost() {}

    static void run() throws IOException {
        measure(false);
        measure(true);
    }

    private static void measure(boolean withBridge) throws IOException {
        try (Sandbox sandbox = new Sandbox().open()) {
            List<Path> modules = IntStream.range(0, FILES_READ)
                    .mapToObj(number -> sandbox.write("module" + number + ".js", module(number)))
                    .toList();
            List<Path> changed = modules.subList(0, FILES_CHANGED);
            sandbox.write("check.sh", "grep -q 'limit = 20' module3.js\n");
            sandbox.commitAll();
            // The main conversation then waits for its subagent, so that the script's turns keep their order.
            sandbox.set("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", 1);
            PlanUser user = new PlanUser(sandbox);
            if (withBridge) {
                sandbox.cursor("case \"$*\" in *--force*) sed -i 's/limit = 10/limit = 20/' "
                        + changed.stream().map(StandIn::quote).collect(Collectors.joining(" ")) + "\n"
                        + CursorStream.answers("All four limits are raised.") + "exit;; esac\n"
                        + CursorStream.answers(FINDINGS));
                user.configure("{\"on_plan\": \"build\", \"subagents\": \"always\"}");
                user.install();
            }
            user.script(turns(modules, changed, withBridge).toArray(JsonNode[]::new));

            String printed = user.promptsAndApproves("Raise the limits.");

            for (Path module : changed) {
                if (!printed.contains(VERDICT) || !Files.readString(module).contains("limit = 20")) {
                    throw new IllegalStateException("The feature was not built: " + printed);
                }
            }
            List<JsonNode> requests = user.api().requests();
            long forSubagent = requests.stream()
                    .filter(request -> request.toString().contains(SUBAGENT))
                    .count();
            if (forSubagent != (withBridge ? 0 : FILES_READ + 1)
                    || !user.requests().get(user.requests().size() - 1).contains(FINDINGS)) {
                throw new IllegalStateException("The subagent did not run as scripted: " + user.requests());
            }
            System.out.printf(
                    "%s agent-bridge: %d requests to Claude, %,d input bytes%n",
                    withBridge ? "With" : "Without",
                    requests.size(),
                    requests.stream()
                            .mapToLong(request -> request.toString().getBytes(UTF_8).length)
                            .sum());
        }
    }

    /** The subagent's turns are in both scripts, so that they would be counted if Claude were asked for them. */
    private static List<ObjectNode> turns(List<Path> modules, List<Path> changed, boolean withBridge) {
        List<ObjectNode> turns = new ArrayList<>();
        modules.forEach(module -> turns.add(reads(module).put("match", SUBAGENT)));
        turns.add(says(FINDINGS).put("match", SUBAGENT));
        turns.add(at(0.1, PlanUser.starts("Explore", "Find where the limits are set.")));
        turns.add(at(0.1, uses("ExitPlanMode").put("text", PLAN)));
        if (!withBridge) {
            for (Path module : changed) {
                turns.add(at(0.1, reads(module)));
                turns.add(at(
                        0.1,
                        uses(
                                "Edit",
                                "file_path",
                                module.toString(),
                                "old_string",
                                "limit = 10",
                                "new_string",
                                "limit = 20")));
            }
            turns.add(at(0.1, uses("Bash", "command", "sh check.sh")));
            turns.add(at(0.1, uses("Bash", "command", "git diff")));
        }
        turns.add(at(0.1, says(VERDICT)));
        return turns;
    }

    private static ObjectNode reads(Path file) {
        return uses("Read", "file_path", file.toString());
    }

    private static String module(int number) {
        return "export const limit = 10;\n"
                + IntStream.range(1, LINES)
                        .mapToObj(line -> "export const value" + line + " = limit * " + (number + line) + ";\n")
                        .collect(Collectors.joining());
    }
}
