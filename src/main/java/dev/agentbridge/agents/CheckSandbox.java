package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Bubblewrap;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Confiner;
import dev.agentbridge.process.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a sandbox for the check of one agent's work: bubblewrap, or else one that an installed CLI brings. Each is tried
 * on an empty command first, because one that can't start exits just as a failed test does.
 */
public final class CheckSandbox {

    private final Agents agents;
    private final Agent agent;
    private final Environment environment;

    /** A sandbox that has started within this confinement. */
    public record Ready(
            Confiner confiner,
            Confinement confinement,
            @Nullable Relocation copy) {
        public Confiner.Confined confine(Command command) {
            return confiner.confine(command, confinement, copy);
        }
    }

    public CheckSandbox(Agents agents, Agent agent) {
        this.agents = agents;
        this.agent = agent;
        this.environment = agent.cli().environment();
    }

    /** Returns how a check in this directory must be confined, if at all. It refuses if no sandbox can do that. */
    public Optional<Confinement> required(Path directory, boolean ofConfinedWrite) {
        Optional<Confinement> confinement = wanted(directory, ofConfinedWrite);
        confinement.ifPresent(wanted -> probe(wanted, directory));
        return confinement;
    }

    /** Like {@link #required}, but tries no sandbox. */
    public Optional<Confinement> wanted(Path directory, boolean ofConfinedWrite) {
        if (!ofConfinedWrite) {
            return agent.confinement(directory);
        }
        WriteSandbox sandbox = agent.writeSandbox()
                .orElseThrow(
                        () -> new Refusal("The write was confined, and " + agent.name() + " has no sandbox here."));
        return Optional.of(sandbox.forCheck(directory));
    }

    /** Returns the sandbox that would serve. It doesn't search for the files that patterns cover, which can be slow. */
    public Confiner probe(Confinement confinement, Path directory) {
        return firstThatStarts(confinement, directory, null).confiner();
    }

    /** Prepares a check that starts now in the user's directory, or in its counterpart in the copy. */
    public Ready prepare(Confinement confinement, Path directory, @Nullable Relocation copy) throws IOException {
        Path workplace = copy == null ? directory : copy.inCopy(directory);
        Path project = projectOf(directory);
        Confinement settled = confinement.settled(copy);
        // Our snapshots and other copies hold whatever is hidden in the project.
        if (settled.listed(Confinement.Level.HIDDEN::equals).stream().anyMatch(place -> place.startsWith(project))) {
            for (Path store : new OurCopies(environment).stores(directory, workplace)) {
                settled = settled.restricting(store, Confinement.Level.HIDDEN);
            }
        }
        return firstThatStarts(settled, directory, copy);
    }

    /** Returns bubblewrap if it can put this copy at its workspace's path, for a check that is not confined. */
    public Optional<Bubblewrap> redirecting(Relocation copy) {
        return Bubblewrap.find(environment, copy.original())
                .filter(program -> SandboxProbe.complaint(
                                agent.cli(), program.redirect(emptyCommand(copy.copy()), copy))
                        .isEmpty());
    }

    private Ready firstThatStarts(Confinement confinement, Path directory, @Nullable Relocation copy) {
        Optional<Bubblewrap> bubblewrap = Bubblewrap.find(environment, projectOf(directory));
        List<Confiner> candidates = Stream.concat(
                        bubblewrap.stream(), agents.all().stream().flatMap(each -> each.confiner().stream()))
                .toList();
        List<String> faults = new ArrayList<>();
        for (Confiner confiner : candidates) {
            Ready ready = new Ready(confiner, confinement, copy);
            Optional<String> fault = fault(ready, copy == null ? directory : copy.inCopy(directory));
            if (fault.isEmpty()) {
                return ready;
            }
            faults.add(confiner.name() + ": " + fault.get());
        }
        String fix = bubblewrap.isPresent()
                ? "Allow bubblewrap unprivileged user namespaces on this machine"
                : OperatingSystem.MAC || OperatingSystem.WINDOWS ? "Fix that" : "Install bubblewrap";
        throw new Refusal("The commands of " + agent.name()
                + " run in a sandbox, so the check needs one too, and none can start (" + String.join("; ", faults)
                + "). "
                + fix + ", or " + Advice.LEAVE_OUT_CHECK + " and have the agent run the check itself.");
    }

    private Path projectOf(Path directory) {
        return Repositories.projectOf(directory, environment.userHome());
    }

    private Optional<String> fault(Ready ready, Path workplace) {
        try {
            Confiner.Confined probe = ready.confine(emptyCommand(Folders.real(workplace)));
            Optional<String> fault = SandboxProbe.complaint(agent.cli(), probe.command());
            probe.cleanUp().run();
            return fault;
        } catch (Refusal e) {
            return Optional.of(e.getMessage());
        }
    }

    private Command emptyCommand(Path directory) {
        return new Command(
                Shell.arguments("exit 0", environment),
                directory,
                agent.cli().children().of(environment, Set.of()));
    }
}
