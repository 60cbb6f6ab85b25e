package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Question;
import dev.agentbridge.cli.terminal.Report;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.install.Asker;
import dev.agentbridge.install.CommandOnPath;
import dev.agentbridge.install.Hosts;
import dev.agentbridge.install.InstallChoices;
import dev.agentbridge.install.Installer;
import dev.agentbridge.install.PlanList;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "install",
        description = {
            "Install or upgrade, and connect your coding agents.",
            "Copies the program to ~/.agent-bridge, registers the server and the plugin,"
                    + " and adds the instructions that tell your agents when to delegate."
                    + " It grants a permission only if you name it in an option, or say yes on a terminal. Running it twice changes nothing."
        },
        footer = {"  agent-bridge install", "  agent-bridge install --agents {agent3},{agent1} --allow --add-to-path"})
public final class InstallCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(
            names = "--agents",
            paramLabel = "LIST",
            description =
                    "The plans that may take work, in the order to try them, with commas between them. Each is AGENT[@ACCOUNT][:MODEL]."
                            + " It is saved as \"fallback\" in config.json. Without a saved list, a terminal asks about each agent and their order.")
    private @Nullable String agents;

    @Option(names = "--no-self-test", description = "Skip the self-test and the first answer.")
    private boolean noSelfTest;

    @Option(
            names = "--no-plugin",
            description = "Leave out the plugin that lets another agent continue a conversation at a usage limit.")
    private boolean noPlugin;

    @Option(
            names = "--allow",
            description =
                    "Let your agents give each other read-only tasks without asking, where they can tell those from writes.")
    private boolean allow;

    @Option(
            names = "--allow-writes",
            negatable = true,
            description =
                    "Like --allow, and also stop the question before each task that edits files and runs commands."
                            + " Later installs keep the choice, and --no-allow-writes takes it back.")
    private @Nullable Boolean allowWrites;

    @Option(
            names = "--add-to-path",
            negatable = true,
            description =
                    "Make agent-bridge a command in new terminals, with a line in your shell's start-up file. --no-add-to-path takes it out.")
    private @Nullable Boolean addToPath;

    @Option(
            names = "--hello",
            negatable = true,
            description =
                    "End with a first answer from one of your agents, which spends a little quota. With --no-hello, the built-in stand-in answers.")
    private @Nullable Boolean hello;

    public InstallCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Layout layout = invocation.layout();
        boolean isUpgrade = layout.isInstalled();
        Report report = new Report(invocation);
        try (ProcessRunner processes = new ProcessRunner(invocation.environment())) {
            List<Descriptor> installed = new Hosts(invocation.vendors(), layout, processes).installedAgents();
            Installer installer = new Installer(invocation.vendors(), layout, processes);
            List<String> steps = installer.install(
                    new InstallChoices(!noPlugin, allow, writes(), chosenPlans(installed)), asker(), report);
            InstallEnding ending = new InstallEnding(
                    invocation, new CommandOnPath(layout, processes).follow(addToPath, asker(), report));
            if (!noSelfTest) {
                runSelfTest(installer, report);
            }
            if (report.failed()) {
                ending.printSteps(steps);
                invocation.out().println("\nThe installation is incomplete: see FAIL above.");
                return report.exitCode();
            }
            List<Target> list = new PlanList(invocation.vendors(), layout).entries();
            showFirstAnswer(list, installed, isUpgrade, report);
            ending.printSteps(steps);
            if (installed.isEmpty()) {
                ending.printHowToGetAnAgent();
            } else {
                ending.printWhatToTry(list.isEmpty() ? installed.get(0).name() : "auto");
            }
        }
        return report.exitCode();
    }

    private void runSelfTest(Installer installer, Report report) throws IOException {
        PrintStream out = invocation.out();
        out.println();
        Captured selfTest = installer.selfTest();
        out.print(selfTest.stdoutText());
        if (!selfTest.succeeded()) {
            out.print(selfTest.stderr());
            report.accept(Finding.failed(
                    "self-test", "did not pass", "Run " + invocation.layout().command("doctor")));
        }
    }

    /** The question comes once, and only for a plan on the list. An upgrade needs no answer from the stand-in. */
    private void showFirstAnswer(List<Target> list, List<Descriptor> installed, boolean isUpgrade, Report report)
            throws IOException, InterruptedException {
        FirstAnswer answer = new FirstAnswer(invocation, report);
        boolean mayAsk = hello == null && invocation.terminal().interactive() && !list.isEmpty();
        if (Boolean.TRUE.equals(hello)) {
            List<Target> any = installed.stream()
                    .map(agent -> new Target(agent.name(), null))
                    .toList();
            answer.fromAgentIfAgreed(list.isEmpty() ? any : list, question -> Optional.of(true));
        } else if (!noSelfTest && mayAsk && !FirstAnswer.wasOffered(invocation.layout())) {
            answer.fromAgentIfAgreed(list, asker());
        } else if (!noSelfTest && !isUpgrade) {
            answer.fromStandIn();
        }
    }

    private InstallChoices.Writes writes() {
        if (allowWrites == null) {
            return InstallChoices.Writes.AS_BEFORE;
        }
        return allowWrites ? InstallChoices.Writes.UNASKED : InstallChoices.Writes.ASK_FIRST;
    }

    private Asker asker() {
        Terminal terminal = invocation.terminal();
        if (!terminal.interactive()) {
            return Asker.NOBODY;
        }
        return question -> {
            Optional<Boolean> answer = Question.answer(terminal, "\n" + question);
            terminal.err().println();
            return answer;
        };
    }

    /** Returns the plans that the user gives with the option or in answer to our questions, or null if they give none. */
    private @Nullable List<Target> chosenPlans(List<Descriptor> installed) throws IOException {
        PlanList list = new PlanList(invocation.vendors(), invocation.layout());
        if (agents != null) {
            try {
                return list.parse(agents);
            } catch (Refusal e) {
                throw new WrongUsage("--agents: " + e.getMessage());
            }
        }
        if (!invocation.terminal().interactive() || !list.isUnset()) {
            return null;
        }

        return installed.isEmpty()
                ? null
                : PlanQuestions.ask(invocation.terminal(), installed).orElse(null);
    }
}
