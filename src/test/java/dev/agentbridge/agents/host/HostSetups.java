package dev.agentbridge.agents.host;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Makes the set-up that the installer would give a host in a sandbox. */
public final class HostSetups {
    private HostSetups() {}

    public static HostSetup withoutCli(Sandbox sandbox) throws IOException {
        return of(sandbox, Optional.empty());
    }

    public static HostSetup withCli(Sandbox sandbox, Path cli) throws IOException {
        return of(sandbox, Optional.of(cli));
    }

    private static HostSetup of(Sandbox sandbox, Optional<Path> cli) throws IOException {
        Layout layout = new Layout(sandbox.environment());
        return new HostSetup(
                new Vendors(Wiring.VENDORS), layout, new InstallRecord(layout.recordFile()), cli, sandbox.processes());
    }
}
