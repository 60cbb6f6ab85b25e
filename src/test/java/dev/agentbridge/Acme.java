package dev.agentbridge;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Executable;
import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.Prompts;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.agents.stream.StreamDecoder;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Supervision;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A vendor that exists only here, with a stream format and a host of its own. */
public final class Acme {
    static final Vendor VENDOR = new Vendor(
            Descriptor.named("acme", "Acme", new Executable("acme", "ACME_CLI", "Install Acme", List.of()))
                    .options(Set.of(AgentOptions.Choice.EFFORT))
                    .sessionVariables(Set.of("ACME_SESSION"))
                    .tool(new Descriptor.ToolText("Delegate to Acme.", "for anvils", "Any anvil", null))
                    .build(),
            AcmeAgent::new,
            new AcmeHost());

    private Acme() {}

    /** The product, with one more line in its list. */
    public static void main(String[] arguments) {
        Main.start(
                arguments,
                Stream.concat(Wiring.VENDORS.stream(), Stream.of(VENDOR)).toList());
    }

    private record AcmeAgent(VendorCli cli) implements Agent {
        @Override
        public ModelList models() {
            return new ModelList(Status.OK, List.of(), true, null);
        }

        @Override
        public AgentHealth health() {
            return cli.health(
                    variables(), () -> new VendorCli.LoginReport(AgentHealth.Login.SUBSCRIPTION, "anvil", ""));
        }

        @Override
        public Launch launch(AgentRun run) {
            Command command = new Command(List.of(cli.require().toString()), run.directory(), variables());
            return new Launch(
                    command,
                    Prompts.text(run.brief()),
                    false,
                    new Supervision(Launch.STDERR_BYTES, false, left -> false),
                    new AcmeDecoder(run));
        }

        private Map<String, String> variables() {
            return cli.variables(cli.environment(), Set.of());
        }
    }

    private record AcmeDecoder(AgentRun run) implements StreamDecoder {
        @Override
        public void event(JsonView event) {
            run.transcript().answer().say(event.get("says"));
        }

        @Override
        public void skipped(String head) {}

        @Override
        public CliReport report(String diagnostics) {
            return new CliReport.Answered();
        }
    }

    private static final class AcmeHost implements Host {
        @Override
        public void connect(HostSetup setup, Consumer<Finding> report) throws IOException {
            Files.writeString(file(setup), setup.layout().launcher().toString());
        }

        @Override
        public void disconnect(HostSetup setup, Consumer<Finding> report) throws IOException {
            Files.deleteIfExists(file(setup));
        }

        @Override
        public List<Finding> check(HostSetup setup, Optional<Path> repository) {
            return List.of(Finding.ok("Acme server", Files.exists(file(setup)) ? "registered" : "not registered"));
        }

        private static Path file(HostSetup setup) {
            return setup.environment().userHome().resolve(".acme-servers");
        }
    }
}
