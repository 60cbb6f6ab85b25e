package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.cli.terminal.Question;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.model.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Asks the person at the terminal which of their agents may take work. */
final class PlanQuestions {
    private PlanQuestions() {}

    /** Returns the agents that got a yes, in the order given. It is empty if the input ended before the last answer. */
    static Optional<List<Target>> ask(Terminal terminal, List<Descriptor> installed) {
        terminal.err().println("""
                Which of your plans may take work? Your other agents will be told to delegate to those, and work moves to
                them when a plan runs out, so their vendors will get your code. They are tried in the order of these
                questions. `install --agents LIST` changes the list or its order later.
                """);
        List<Target> plans = new ArrayList<>();
        for (Descriptor agent : installed) {
            Optional<Boolean> answer =
                    Question.answer(terminal, "May " + agent.title() + " take work, and so get your code?");
            if (answer.isEmpty()) {
                terminal.err().println();
                return Optional.empty();
            }
            if (answer.get()) {
                plans.add(new Target(agent.name(), null));
            }
        }
        terminal.err().println();
        return Optional.of(plans);
    }
}
