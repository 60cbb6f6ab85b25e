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
import dev.agentbridge.install.Hosts;
import dev.agentbridge.install.InstallChoices;
import dev.agentbridge.install.Installer;
import dev.agentbridge.install.PlanList;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.Executables;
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
            "Copies this jar and a launcher to ~/.agent-bridge, registers the server and the plugin,"
                    + " and adds the instructions that tell your agents when to delegate."
                    + " It grants a permission only if you name it in an option, or say yes on a terminal. Running it twice changes nothing."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  agent-bridge install", "  agent-bridge install --agents AGENT,AGENT --allow"})
public final class InstallCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(
            names = "--agents",
            paramLabel = "LIST",
            description =
                    "The plans that may take work, in the order to try them, with commas between them. Each is AGENT[@ACCOUNT][:MODEL]."
                            + " It is saved as \"fallback\" in config.json. Without a saved list, a terminal asks about each agent.")
    private @Nullable String agents;

    @Option(names = "--no-self-test", description = "Skip the self-test at the end.")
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

    public InstallCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException {
        PrintStream out = invocation.out();
        Layout layout = invocation.layout();
        Report report = new Report(invocation);
        List<String> steps;
        try (ProcessRunner processes = new ProcessRunner(invocation.environment())) {
            Installer installer = new Installer(invocation.vendors(), layout, processes);
            steps = installer.install(
                    new InstallChoices(!noPlugin, allow, writes(), chosenPlans(processes)), asker(), report);
            if (!noSelfTest) {
                out.println();
                Captured selfTest = installer.selfTest();
                out.print(selfTest.stdoutText());
                if (!selfTest.succeeded()) {
                    out.print(selfTest.stderr());
                    report.accept(Finding.failed("self-test", "did not pass", "Run " + layout.command("doctor")));
                }
            }
        }
        out.println(steps.isEmpty() ? "" : "\nThese steps are left to you.\n");
        for (int i = 0; i < steps.size(); i++) {
            out.println((i + 1) + ". " + steps.get(i).indent(3).strip().replaceAll("(?m) +$", "") + "\n");
        }
        out.println("To check the result: " + layout.command("doctor"));
        if (Executables.find(Layout.SERVER_NAME, invocation.environment()).isEmpty()) {
            out.println("To type just `agent-bridge`, add this to your shell profile: " + layout.pathLine());
        }
        if (report.failed()) {
            out.println("\nThe installation is incomplete: see FAIL above.");
        }
        return report.exitCode();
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
    private @Nullable List<Target> chosenPlans(ProcessRunner processes) throws IOException {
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
        List<Descriptor> installed = new Hosts(invocation.vendors(), invocation.layout(), processes).installedAgents();
        return installed.isEmpty()
                ? null
                : PlanQuestions.ask(invocation.terminal(), installed).orElse(null);
    }
}
