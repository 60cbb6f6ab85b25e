package dev.agentbridge.cli.setup.selftest;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.config.Version;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.AgentHealth;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Tries the user's real CLIs, on their plans. A CLI that we have never run has our {@link Assumptions} tested, and each
 * other one is asked a question. The report is printed in one piece at the end, and holds nothing private.
 */
public final class LiveCheck {
    private static final String QUESTION = "What is 17 + 25? Reply with the number alone, and use no tools.";
    private static final String ANSWER = "42";

    /** Only this much of a version goes into the report, since a CLI may print anything after it. */
    private static final Pattern VERSION = Pattern.compile("^\\d{1,4}(\\.\\d{1,4}){1,2}(-\\p{XDigit}{7}\\b)?");

    private final Invocation invocation;
    private final Bridge bridge;
    private final Trials trials;
    private final List<Finding> findings = new ArrayList<>();
    private volatile boolean stopping;

    public LiveCheck(Invocation invocation) {
        this.invocation = invocation;
        this.bridge = invocation.bridge();
        this.trials = new Trials(bridge, invocation.terminal().err());
    }

    /** Runs the check and reports its findings. Returns false, with nothing reported, if it was stopped. */
    public boolean run(Consumer<Finding> report) {
        PrintStream out = invocation.out();
        List<AgentHealth> installed =
                bridge.health().stream().filter(AgentHealth::installed).toList();
        if (installed.isEmpty()) {
            report.accept(Finding.skipped("live check", "no agent's CLI is installed", "Run `agent-bridge doctor`."));
            return true;
        }

        out.println("\nThe live check spends a little quota. Ctrl-C stops it.");
        installed.forEach(cli -> out.println("  " + cli.agent() + " gets "
                + (isUntried(cli) ? "five short tasks in a scratch repository." : "one question.")));
        try {
            for (AgentHealth cli : installed) {
                check(cli);
            }
        } catch (InterruptedException stopped) {
            return false;
        }
        if (stopping) {
            return false;
        }

        out.println("\nThe report from here on has no private data, so you can paste it into a bug report.");
        out.println("agent-bridge " + Version.NUMBER + " on " + System.getProperty("os.name") + " "
                + System.getProperty("os.arch") + ", Java " + Runtime.version().feature());
        findings.forEach(report);
        return true;
    }

    private void check(AgentHealth cli) throws InterruptedException {
        findings.add(versionAndLogin(cli));
        if (!isUntried(cli) || !testAssumptions(cli.agent())) {
            findings.add(question(cli.agent()));
        }
    }

    private static Finding versionAndLogin(AgentHealth cli) {
        Matcher version = VERSION.matcher(Objects.requireNonNullElse(cli.version(), ""));
        boolean hasVersion = version.find();
        String login = switch (cli.login()) {
            case SUBSCRIPTION -> "logged in";
            case API_KEY -> "on an API key";
            case CLOUD_PROVIDER -> "on a cloud provider";
            case NONE -> "not logged in";
            case UNKNOWN -> "its login can't be read";
        };
        String detail = (hasVersion ? "version " + version.group() : "its version can't be read") + ", " + login;
        boolean isWell =
                hasVersion && cli.login() != AgentHealth.Login.NONE && cli.login() != AgentHealth.Login.UNKNOWN;
        return isWell ? Finding.ok(cli.agent(), detail) : Finding.warning(cli.agent(), detail, null);
    }

    /** Returns false if the agent could be given no job in a scratch repository. */
    private boolean testAssumptions(String agent) throws InterruptedException {
        try {
            ScratchRepository scratch = new ScratchRepository(invocation.environment());
            try {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> abandon(scratch), "live-check"));
                return new Assumptions(agent, trials, scratch, finding -> findings.add(indented(finding)))
                        .test(invocation.environment());
            } catch (InterruptedException stopped) {
                // The agent may still be ending, and must not write to the repository once that has been deleted.
                bridge.close();
                throw stopped;
            } finally {
                scratch.delete();
            }
        } catch (IOException e) {
            invocation.terminal().err().println("  " + IoErrors.describe(e));
            findings.add(
                    indented(Finding.failed("scratch", "the repository could not be made, read or deleted", null)));
            return false;
        }
    }

    /** Cleans up after a signal, which ends the JVM without running a {@code finally} block. */
    private void abandon(ScratchRepository scratch) {
        stopping = true;
        bridge.close();
        try {
            scratch.delete();
        } catch (IOException e) {
            LoggerFactory.getLogger(LiveCheck.class).warn("Could not delete {}: {}", scratch.root(), e.toString());
        }
    }

    private Finding question(String agent) throws InterruptedException {
        Trial trial = trials.run(Trials.request(agent, "a question", QUESTION));
        if (!trial.succeeded()) {
            return indented(trial.failure("question"));
        }
        return indented(
                trial.answerHas(ANSWER)
                        ? Finding.ok("question", "17 + 25 = " + ANSWER)
                        : Finding.failed("question", "asked for 17 + 25, it gave another answer", null));
    }

    private boolean isUntried(AgentHealth cli) {
        return Vendors.names(invocation.vendors().with(Descriptor.Trait.UNTRIED))
                .contains(cli.agent());
    }

    /** Shows a finding under the line of its CLI. */
    private static Finding indented(Finding finding) {
        return new Finding(finding.level(), "  " + finding.subject(), finding.detail(), finding.fix());
    }
}
