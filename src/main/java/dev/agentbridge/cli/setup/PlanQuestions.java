package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.cli.terminal.Question;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Asks the person at the terminal which of their agents may take work, and in what order. */
final class PlanQuestions {
    private PlanQuestions() {}

    /** Returns the agents that got a yes, in the user's order. It is empty if the input ended before the last yes or no. */
    static Optional<List<Target>> ask(Terminal terminal, List<Descriptor> installed) {
        List<String> titles = installed.stream().map(Descriptor::title).toList();
        terminal.err().println("Found " + Excerpts.listed(titles, "and") + ".\n");
        terminal.err().println("""
                Which of your plans may take work? Your other agents will be told to delegate to those, and work moves to
                them when a plan runs out, so their vendors will get your code. `install --agents LIST` changes this later.
                """);
        List<Descriptor> chosen = new ArrayList<>();
        for (Descriptor agent : installed) {
            Optional<Boolean> answer =
                    Question.answer(terminal, "May " + agent.title() + " take work, and so get your code?");
            if (answer.isEmpty()) {
                terminal.err().println();
                return Optional.empty();
            }
            if (answer.get()) {
                chosen.add(agent);
            }
        }
        List<Descriptor> ordered = chosen.size() > 1 ? askForOrder(terminal, chosen) : chosen;
        terminal.err().println();
        return Optional.of(
                ordered.stream().map(agent -> new Target(agent.name(), null)).toList());
    }

    private static List<Descriptor> askForOrder(Terminal terminal, List<Descriptor> agents) {
        terminal.err().println("\nWork goes to the first plan that has room:");
        for (int i = 0; i < agents.size(); i++) {
            terminal.err().println("  " + (i + 1) + ". " + agents.get(i).title());
        }
        String prompt = "Press Enter to keep this order, or type the numbers in yours, such as 2 1:";
        while (true) {
            Optional<List<Descriptor>> order =
                    inOrder(agents, Question.line(terminal, prompt).orElse(""));
            if (order.isPresent()) {
                return order.get();
            }
            prompt = "Type numbers from 1 to " + agents.size() + ", each once, or just press Enter:";
        }
    }

    /** Puts the agents that the answer names first, by number or by name. It is empty if the answer is no such list. */
    private static Optional<List<Descriptor>> inOrder(List<Descriptor> agents, String answer) {
        if (answer.matches("(?i)|y|yes")) {
            return Optional.of(agents);
        }
        List<Descriptor> named = new ArrayList<>();
        for (String word : answer.split("[\\s,.]+|(?<=\\d)(?=\\d)", 0)) {
            Optional<Descriptor> agent = IntStream.range(0, agents.size())
                    .filter(i -> word.equals(Integer.toString(i + 1))
                            || word.equalsIgnoreCase(agents.get(i).name()))
                    .mapToObj(agents::get)
                    .findFirst();
            if (agent.isEmpty() || named.contains(agent.get())) {
                return Optional.empty();
            }
            named.add(agent.get());
        }
        return Optional.of(
                Stream.concat(named.stream(), agents.stream()).distinct().toList());
    }
}
