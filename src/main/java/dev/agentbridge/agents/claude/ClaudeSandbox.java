package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.SandboxProbe;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.WriteSandbox;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.process.Bubblewrap;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Executables;
import dev.agentbridge.process.Shell;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Claude Code's own sandbox, as the confinement of a write. It is bubblewrap with socat on Linux, and Seatbelt on a Mac. */
record ClaudeSandbox(VendorCli cli) implements WriteSandbox {

    @Override
    public String name() {
        return "Claude Code's sandbox";
    }

    /** Without user namespaces the CLI reports a working sandbox and exits with 0, while each of its commands fails. */
    @Override
    public Optional<String> fault(Path directory) {
        Environment environment = cli.environment();
        UserSettings files = UserSettings.withProject(environment, directory);
        SandboxSettings settings = SandboxSettings.of(files, environment, directory, null, true);
        return settings.companysLoophole()
                .or(() -> OperatingSystem.MAC ? faultOfSeatbelt() : faultOfBubblewrap(settings, directory));
    }

    @Override
    public Confinement forCheck(Path directory) {
        return ClaudeConfinement.of(cli.environment(), directory, true).orElseThrow();
    }

    private Optional<String> faultOfSeatbelt() {
        return complaint(List.of("/usr/bin/sandbox-exec", "-p", "(version 1) (allow default)", "/usr/bin/true"))
                .map(said -> name() + " can't start (" + said + "). Run agent-bridge outside any other sandbox.");
    }

    private Optional<String> faultOfBubblewrap(SandboxSettings settings, Path directory) {
        Environment environment = cli.environment();
        Optional<Bubblewrap> bubblewrap = Executables.find("bwrap", environment)
                .flatMap(onPath ->
                        Bubblewrap.find(environment, Repositories.projectOf(directory, environment.userHome())));
        List<String> missing = new ArrayList<>(bubblewrap.isEmpty() ? List.of("bubblewrap") : List.of());
        if (Executables.find("socat", environment).isEmpty()) {
            missing.add("socat");
        }
        if (!missing.isEmpty()) {
            return Optional.of(name() + " needs " + Excerpts.listed(missing, "and")
                    + ". Use your package manager, as in `sudo apt install " + String.join(" ", missing) + "`.");
        }
        List<String> probe =
                new ArrayList<>(List.of(bubblewrap.orElseThrow().program().toString()));
        probe.addAll(
                List.of("--unshare-user", "--unshare-net", "--unshare-pid", "--ro-bind", "/", "/", "--dev", "/dev"));
        probe.addAll(settings.isNested() ? List.of() : List.of("--proc", "/proc"));
        probe.add("--");
        probe.addAll(Shell.arguments("exit 0", environment));
        return complaint(probe)
                .map(said -> name() + " can't start (" + said
                        + "). Allow bubblewrap unprivileged user namespaces on this machine.");
    }

    private Optional<String> complaint(List<String> probe) {
        Command command = new Command(probe, Path.of("/"), cli.variables(cli.environment(), Set.of()));
        return SandboxProbe.complaint(cli, command);
    }
}
