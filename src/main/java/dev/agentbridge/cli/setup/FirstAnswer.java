package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.cli.setup.selftest.StandInAnswer;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.install.Asker;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Ends an install with an answer. A real agent gives it only if the user agrees to spend the quota, and otherwise the
 * built-in stand-in does.
 */
record FirstAnswer(Invocation invocation, Consumer<Finding> report) {
    private static final String SUBJECT = "first answer";
    private static final String QUESTION = "Say hello in one sentence, and use no tools.";

    /** {@code agents} are those that may be asked, best first. */
    void show(List<String> agents, Asker asker) throws IOException, InterruptedException {
        try {
            if (agents.isEmpty() || !fromRealAgent(agents, asker)) {
                fromStandIn();
            }
        } catch (Refusal e) {
            report.accept(Finding.warning(SUBJECT, e.getMessage(), null));
            fromStandIn();
        }
    }

    private boolean fromRealAgent(List<String> agents, Asker asker) throws IOException, InterruptedException {
        Bridge bridge = invocation.bridge();
        List<AgentHealth> health = bridge.health();
        // An API key or a cloud would send a bill, which is more than the question says.
        Optional<String> agent = agents.stream()
                .filter(name -> health.stream()
                        .anyMatch(each -> each.agent().equals(name)
                                && each.login() == AgentHealth.Login.SUBSCRIPTION
                                && !each.isBroken()))
                .findFirst();
        if (agent.isEmpty()) {
            report.accept(Finding.skipped(SUBJECT, "none of your agents is logged in to a subscription", null));
            return false;
        }
        String question = "Ask " + bridge.titleOf(agent.get())
                + " to say hello? It gets none of your code, and spends a little quota.";
        if (!asker.answer(question).orElse(false)) {
            return false;
        }
        Outcome outcome = askInEmptyFolder(bridge, agent.get());
        if (outcome.status() != Status.OK) {
            throw new Refusal(bridge.titleOf(outcome.agent()) + " did not answer: "
                    + outcome.ending().error());
        }
        print(bridge.titleOf(outcome.agent()), outcome.ending().answer());
        return true;
    }

    private Outcome askInEmptyFolder(Bridge bridge, String agent) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory(invocation.environment().tempDirectory(), "agent-bridge-hello");
        try {
            JobRequest request = JobRequest.builder("install", agent, QUESTION)
                    .directory(folder)
                    .timeout(Duration.ofMinutes(2))
                    .build();
            return bridge.submit(request, Observer.NONE).await();
        } finally {
            PrivateFiles.deleteTree(folder);
        }
    }

    private void fromStandIn() {
        try {
            print(
                    "the built-in stand-in, which spends no quota",
                    StandInAnswer.to(
                            "Say hello.",
                            invocation.environment(),
                            invocation.vendors().askable()));
        } catch (IOException e) {
            report.accept(Finding.warning(SUBJECT, "the stand-in gave none: " + e.getMessage(), null));
        }
    }

    private void print(String from, String answer) {
        invocation.out().println("\nYour first answer, from " + from + ":\n\n  " + Excerpts.oneLine(answer, 300));
    }
}
