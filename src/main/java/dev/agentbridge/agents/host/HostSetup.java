package dev.agentbridge.agents.host;

import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.CommonVariables;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What is needed to set up a host. {@code cli} is the path of the vendor's CLI, or empty if that isn't installed. */
public final class HostSetup {
    /** Our own settings that a user may have exported in their shell. */
    private static final List<String> OUR_VARIABLES = CommonVariables.names("""
            AGENT_BRIDGE_LOG AGENT_BRIDGE_MAX_AGENTS AGENT_BRIDGE_MAX_CONCURRENT AGENT_BRIDGE_PASS_ENV
            AGENT_BRIDGE_READ_ONLY AGENT_BRIDGE_TOOLSET AGENT_BRIDGE_TRUST_HOOKS AGENT_BRIDGE_WAIT_SECONDS""");

    private final Vendors vendors;
    private final Layout layout;
    private final InstallRecord record;
    private final Optional<Path> cli;
    private final ProcessRunner processes;

    public HostSetup(
            Vendors vendors, Layout layout, InstallRecord record, Optional<Path> cli, ProcessRunner processes) {
        this.vendors = vendors;
        this.layout = layout;
        this.record = record;
        this.cli = cli;
        this.processes = processes;
    }

    public Layout layout() {
        return layout;
    }

    public InstallRecord record() {
        return record;
    }

    public Optional<Path> cli() {
        return cli;
    }

    public ProcessRunner processes() {
        return processes;
    }

    public Environment environment() {
        return layout.environment();
    }

    /** Returns the variables that anyone's entry must list, for a host that gives its servers no others. */
    public List<String> commonVariables() {
        return Stream.concat(OUR_VARIABLES.stream(), vendors.neededVariables().stream())
                .distinct()
                .toList();
    }

    /** Returns those, and the ones that this user's own settings name. */
    public List<String> variablesToPass() {
        Stream<String> configured =
                vendors.askable().stream().flatMap(agent -> agent.usersVariables().apply(environment()).stream());
        return Stream.of(commonVariables().stream(), configured, ChildEnvironment.passed(environment()).stream())
                .flatMap(names -> names)
                .filter(name -> name.matches("\\w+"))
                .distinct()
                .toList();
    }

    public HostSetup in(Environment other) {
        return new HostSetup(vendors, new Layout(other), record, cli, processes);
    }
}
