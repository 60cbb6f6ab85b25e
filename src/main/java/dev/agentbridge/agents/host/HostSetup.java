package dev.agentbridge.agents.host;

import dev.agentbridge.config.Environment;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import java.nio.file.Path;
import java.util.Optional;

/** What a host is set up with. {@code cli} is its vendor's, when that is installed. */
public record HostSetup(Layout layout, InstallRecord record, Optional<Path> cli, ProcessRunner processes) {
    public Environment environment() {
        return layout.environment();
    }

    public HostSetup in(Environment other) {
        return new HostSetup(new Layout(other), record, cli, processes);
    }
}
