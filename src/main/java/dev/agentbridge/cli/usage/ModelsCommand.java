package dev.agentbridge.cli.usage;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.Vocabulary;
import java.io.PrintStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
        name = "models",
        description = "List the models that an agent offers. Spends no tokens.",
        footer = {"  agent-bridge models", "  agent-bridge models {agent1}"})
public final class ModelsCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(
            arity = "0..1",
            paramLabel = "AGENT",
            description = "Default: every agent, with each model shown as AGENT:MODEL.")
    private @Nullable String name;

    public ModelsCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        List<Descriptor> askable = invocation.vendors().askable();
        Bridge bridge = invocation.bridge();
        Target named =
                name == null ? null : bridge.meantBy(WrongUsage.unlessAgent("AGENT", name, invocation.agentNames()));
        List<Descriptor> agents = named == null
                ? invocation.vendors().listed(invocation.environment())
                : Vendors.named(askable, named.agent()).stream().toList();
        PrintStream err = invocation.terminal().err();
        boolean listed = false;
        for (Descriptor agent : agents) {
            ModelList list = bridge.listModels(
                    "list_" + agent.name() + "_models", named != null ? named : Target.parse(agent.name()));
            list.models()
                    .forEach(
                            model -> invocation.out().println((name == null ? agent.name() + ":" : "") + model.line()));
            listed |= !list.models().isEmpty();
            if (list.models().isEmpty()) {
                err.println(Vocabulary.FLAGS.of(
                        Objects.requireNonNullElse(list.problem(), agent.title() + " listed no models.")));
            } else if (agent.billing() != null) {
                err.println(agent.title() + ": " + agent.billing());
            }
        }
        return listed ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
