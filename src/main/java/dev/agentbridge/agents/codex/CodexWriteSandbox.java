package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.SandboxProbe;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.WriteSandbox;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Shell;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Codex's own sandbox, as the confinement of a write. {@link RunPermissions} says what it allows. */
record CodexWriteSandbox(VendorCli cli) implements WriteSandbox {

    @Override
    public String name() {
        return CodexConfiner.NAME;
    }

    /** The probe brings a profile of its own, since the user's settings may turn the sandbox off. */
    @Override
    public Optional<String> fault(Path directory) {
        Command empty = new Command(
                Shell.arguments("exit 0", cli.environment()), directory, cli.variables(cli.environment(), Set.of()));
        Confinement readOnly =
                Confinement.closed(false).with(Objects.requireNonNull(directory.getRoot()), Confinement.Level.READ);
        return SandboxProbe.complaint(
                        cli,
                        new CodexConfiner(cli)
                                .confine(empty, readOnly, "agent-bridge-probe")
                                .command())
                .map(said -> name() + " can't start (" + said + "). "
                        + (said.startsWith(CodexSandbox.COMPLAINT)
                                ? "Allow unprivileged user namespaces on this machine."
                                : "Update Codex, or mend what it names."));
    }

    @Override
    public Confinement forCheck(Path directory) {
        return CodexConfinement.of(
                CodexSettings.of(cli.environment(), directory), cli.descriptor().name(), true);
    }
}
