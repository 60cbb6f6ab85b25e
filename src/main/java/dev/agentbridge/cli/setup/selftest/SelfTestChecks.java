package dev.agentbridge.cli.setup.selftest;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The calls that the self-test makes to its server, and what each must show. */
record SelfTestChecks(TestHome home, ServerConnection server, List<String> askTools) {
    private static final String TASK = "Say hello.";
    private static final int AMPLE_SECONDS = 45;

    /** One check. It returns a description of what it saw, or throws an exception that says what went wrong. */
    private interface Check {
        String run() throws IOException;
    }

    void runAll(Consumer<Finding> report) {
        report.accept(findingOf("tools", this::tools));
        runDelegation(report);
        report.accept(findingOf("depth guard", this::depthGuard));
        report.accept(findingOf("timeout", this::timeout));
        report.accept(findingOf("log", this::log));
    }

    void runDelegation(Consumer<Finding> report) {
        report.accept(findingOf("delegation", this::delegation));
    }

    private static Finding findingOf(String subject, Check check) {
        try {
            return Finding.ok(subject, check.run());
        } catch (IOException e) {
            return Finding.failed(subject, String.valueOf(e.getMessage()), null);
        }
    }

    private String tools() throws IOException {
        List<String> names = server.toolNames();
        require(names.containsAll(askTools), "An ask tool is missing from " + names);
        return "the server offers " + String.join(", ", names);
    }

    private String delegation() throws IOException {
        String answer = ask(TASK, AMPLE_SECONDS, Status.OK);
        require(answer.startsWith(StandInAgent.LABEL) && answer.contains(TASK), "The answer is wrong: " + answer);
        return answer;
    }

    private String depthGuard() throws IOException {
        String answer = ask(StandInAgent.DELEGATE, AMPLE_SECONDS, Status.OK);
        require(
                answer.startsWith(StandInAgent.LABEL + " refused") && answer.contains("second hop"),
                "The second hop was not refused: " + answer);
        return "the stand-in agent tried to pass its task on, and that second hop was refused";
    }

    private String timeout() throws IOException {
        ask(StandInAgent.HANG, 1, Status.TIMED_OUT);
        if (!Files.exists(home.pidFile())) {
            return "a job was stopped after 1 s, while the stand-in agent was still starting";
        }
        long pid = Long.parseLong(Files.readString(home.pidFile()));
        require(ProcessHandle.of(pid).isEmpty(), "The stand-in agent, process " + pid + ", is still running.");
        return "a job that hung was stopped after 1 s, and its process is gone";
    }

    private String log() throws IOException {
        require(Files.exists(home.log()), "No log was written.");
        List<String> rows = Files.readAllLines(home.log());
        List<String> statuses = new ArrayList<>();
        for (String row : rows) {
            statuses.add(Json.mapper().readTree(row).path("status").asText());
        }
        // The second hop is refused, and logged, before the call that attempted it ends.
        List<String> expected = List.of("ok", "refused", "ok", "timed_out");
        require(statuses.equals(expected), "The log's rows read " + statuses + " instead of " + expected + ".");
        return "each of the " + rows.size() + " calls was logged with its status";
    }

    private String ask(String task, int timeoutSeconds, Status expected) throws IOException {
        ServerConnection.ToolResult reply = server.ask(askTools.get(0), task, timeoutSeconds);
        require(
                reply.status().equals(expected.wireName()),
                "Expected " + expected.wireName() + " but got " + reply.status() + ": " + reply.text());
        return reply.text();
    }

    private static void require(boolean condition, String otherwise) throws IOException {
        if (!condition) {
            throw new IOException(otherwise);
        }
    }
}
