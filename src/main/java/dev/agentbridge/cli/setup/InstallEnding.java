package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.install.CommandOnPath.Reach;
import java.io.PrintStream;
import java.util.List;

/** The installer's last words: the steps that are left to the user, and what to try first. */
record InstallEnding(Invocation invocation, Reach reach) {
    void printSteps(List<String> steps) {
        PrintStream out = invocation.out();
        if (!steps.isEmpty()) {
            out.println("\nThese steps are left to you.");
        }
        for (int i = 0; i < steps.size(); i++) {
            out.println("\n" + (i + 1) + ". " + steps.get(i).indent(3).strip().replaceAll("(?m) +$", ""));
        }
    }

    /** {@code agent} is a name that {@code ask} takes. */
    void printWhatToTry(String agent) {
        PrintStream out = invocation.out();
        out.println("\nTry this first, in one of your repositories"
                + (reach == Reach.NEW_TERMINALS ? " and in a new terminal:\n" : ":\n"));
        out.println("  " + command("ask " + agent + " 'What does this project do?'") + "\n");
        printWhereToLook();
    }

    void printHowToGetAnAgent() {
        PrintStream out = invocation.out();
        out.println("\nNo coding agent is installed yet, and agent-bridge is of use with two or more:\n");
        for (Descriptor agent : invocation.vendors().askable()) {
            out.println("- " + agent.executable().howToInstall() + ".");
        }
        out.println("\nLog in to each, and then run " + invocation.layout().command("install") + "\n");
        printWhereToLook();
    }

    private void printWhereToLook() {
        PrintStream out = invocation.out();
        out.println("To see the commands: " + command("help"));
        out.println("To check the set-up: " + command("doctor"));
        if (reach == Reach.NOWHERE) {
            out.println("To type just `agent-bridge`: " + command("install --add-to-path"));
        }
    }

    private String command(String arguments) {
        return reach == Reach.NOWHERE ? invocation.layout().command(arguments) : Layout.SERVER_NAME + " " + arguments;
    }
}
