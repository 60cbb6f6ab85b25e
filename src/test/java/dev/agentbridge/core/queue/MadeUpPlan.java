package dev.agentbridge.core.queue;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Executable;
import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.WriteSandbox;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.process.Confinement;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** A vendor whose caps, login and sandbox a test sets, and that starts no process. */
final class MadeUpPlan {
    final String name;

    /** What its CLI says when it is asked for the caps. It is null for a plan that can't be asked. */
    volatile Supplier<List<CapUse>> caps;

    volatile boolean loggedIn = true;
    volatile boolean hasSandbox = true;
    volatile String sandboxFault;

    MadeUpPlan(String name) {
        this.name = name;
    }

    Vendor vendor() {
        Executable executable = new Executable(name, name.toUpperCase(Locale.ROOT) + "_CLI", "Install it", List.of());
        return new Vendor(
                Descriptor.named(name, name, executable)
                        .options(Set.of(AgentOptions.Choice.BUDGET))
                        .tool(new Descriptor.ToolText("Delegate.", "for tests", "Any", null))
                        .build(),
                Its::new,
                null);
    }

    private final class Its implements Agent, WriteSandbox {
        private final VendorCli cli;

        Its(VendorCli cli) {
            this.cli = cli;
        }

        @Override
        public VendorCli cli() {
            return cli;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public AgentHealth health() {
            return new AgentHealth(
                    name, null, null, loggedIn ? AgentHealth.Login.SUBSCRIPTION : AgentHealth.Login.NONE, null, null);
        }

        @Override
        public boolean tellsCaps() {
            return caps != null;
        }

        @Override
        public List<CapUse> caps(Duration timeout) {
            return caps.get();
        }

        @Override
        public Set<String> inheritedVariables() {
            return Set.of(name.toUpperCase(Locale.ROOT) + "_TOKEN");
        }

        @Override
        public Optional<WriteSandbox> writeSandbox() {
            return hasSandbox ? Optional.of(this) : Optional.empty();
        }

        @Override
        public Optional<String> fault(Path directory) {
            return Optional.ofNullable(sandboxFault);
        }

        @Override
        public Confinement forCheck(Path directory) {
            throw new UnsupportedOperationException("A test with a check passes --unconfined");
        }

        @Override
        public ModelList models() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Launch launch(AgentRun run) {
            throw new UnsupportedOperationException("The rig's script runs in place of the CLI");
        }
    }
}
