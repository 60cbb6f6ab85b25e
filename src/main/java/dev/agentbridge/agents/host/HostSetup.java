package dev.agentbridge.agents.host;

import dev.agentbridge.config.Environment;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import java.nio.file.Path;
import java.util.Optional;

/** What is needed to set up a host. {@code cli} is the path of the vendor's CLI, or empty if that isn't installed. */
public final class HostSetup {
    private final Layout layout;
    private final InstallRecord record;
    private final Optional<Path> cli;
    private final ProcessRunner processes;

    public HostSetup(Layout layout, InstallRecord record, Optional<Path> cli, ProcessRunner processes) {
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

    public HostSetup in(Environment other) {
        return new HostSetup(new Layout(other), record, cli, processes);
    }
}
