package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.cli.setup.selftest.SelfTest;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.install.Asker;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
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

    /** Has an entry once the user has been asked, so that an upgrade doesn't ask again. */
    private static final Section OFFERED = new Section("offered_hello");

    static boolean wasOffered(Layout layout) throws IOException {
        return !new InstallRecord(layout.recordFile()).paths(OFFERED).isEmpty();
    }

    /** {@code plans} are those that may be asked, best first. */
    void fromAgentIfAgreed(List<Target> plans, Asker asker) throws IOException, InterruptedException {
        Bridge bridge = invocation.bridge();
        Optional<Target> plan =
                plans.stream().filter(each -> isOnSubscription(bridge, each)).findFirst();
        if (plan.isEmpty()) {
            report.accept(Finding.skipped(SUBJECT, "none of your agents is logged in to a subscription", null));
        }
        if (plan.isEmpty() || !agrees(title(bridge, plan.get()), asker)) {
            fromStandIn();
            return;
        }
        Outcome outcome = askInEmptyFolder(bridge, plan.get());
        if (outcome.status() == Status.OK) {
            print(title(bridge, plan.get()), outcome.ending().answer());
        } else if (outcome.status() != Status.CANCELLED && outcome.status() != Status.INTERRUPTED) {
            report.accept(Finding.warning(
                    SUBJECT,
                    title(bridge, plan.get()) + " did not answer: "
                            + outcome.ending().error(),
                    null));
            fromStandIn();
        }
    }

    /** An API key or a cloud would send a bill, which is more than the question says. */
    private boolean isOnSubscription(Bridge bridge, Target plan) {
        try {
            AgentHealth health = bridge.health(plan);
            return health.login() == AgentHealth.Login.SUBSCRIPTION && !health.isBroken();
        } catch (Refusal e) {
            report.accept(Finding.warning(SUBJECT, e.getMessage(), null));
            return false;
        }
    }

    private boolean agrees(String title, Asker asker) throws IOException {
        Optional<Boolean> answer =
                asker.answer("Ask " + title + " to say hello? It gets none of your code, and spends a little quota.");
        if (answer.isPresent()) {
            Path file = invocation.layout().recordFile();
            new InstallRecord(file).put(OFFERED, file, "");
        }
        return answer.orElse(false);
    }

    /** The job may not fall back, because the user has agreed to this plan alone, and the next one might bill them. */
    private Outcome askInEmptyFolder(Bridge bridge, Target plan) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory(invocation.environment().tempDirectory(), "agent-bridge-hello");
        try {
            JobRequest request = JobRequest.builder(JobRequest.SELF_TEST_TOOL, plan.agent(), QUESTION)
                    .directory(folder)
                    .timeout(Duration.ofMinutes(2))
                    .mayFallBack(false)
                    .build()
                    .to(plan);
            return ProgressLine.follow(invocation, "INT", progress -> bridge.submit(request, progress));
        } finally {
            PrivateFiles.deleteTree(folder);
        }
    }

    void fromStandIn() {
        new SelfTest(invocation.environment(), invocation.vendors().askable()).greet(finding -> {
            if (finding.level() == Finding.Level.OK) {
                print("the built-in stand-in, which spends no quota", finding.detail());
            } else {
                report.accept(Finding.warning(SUBJECT, "the stand-in gave none: " + finding.detail(), null));
            }
        });
    }

    private static String title(Bridge bridge, Target plan) {
        return bridge.titleOf(plan.agent()) + (plan.account() == null ? "" : " (" + plan.account() + ")");
    }

    private void print(String from, String answer) {
        invocation.out().println("\nYour first answer, from " + from + ":\n\n  " + Excerpts.oneLine(answer, 300));
    }
}
