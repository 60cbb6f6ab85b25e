package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.CheckSandbox;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.WriteSandbox;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.config.Rules;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.ProcessRunner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks what would keep each installed agent from working in one directory. */
final class DirectoryChecks {
    private final Agents agents;
    private final Path directory;

    DirectoryChecks(Invocation invocation, ProcessRunner processes, Path directory) {
        this.agents = new Agents(invocation.vendors(), invocation.environment(), processes);
        this.directory = directory;
    }

    /** Reports each agent that would refuse a read-only call, a write or an isolated write, with its reason. */
    List<Finding> refusals() {
        List<Finding> findings = new ArrayList<>();
        for (String agent : Vendors.names(agents.askable())) {
            String call = "a read-only call";
            try {
                if (agents.named(agent).installed()) {
                    Brief read =
                            Brief.builder(agent, "", Folders.real(directory)).build();
                    agents.check(read);
                    call = "a write";
                    agents.check(read.withAccess(Access.FULL));
                    call = "an isolated write";
                    agents.check(read.withAccess(Access.FULL).withIsolated(true));
                }
            } catch (Refusal e) {
                findings.add(Finding.warning(
                        agent + " calls", call + " in " + directory + " would be refused", e.getMessage()));
            }
        }
        return findings;
    }

    /** Reports whether each agent's writes can run in a sandbox, unless the user has switched sandboxes off. */
    List<Finding> confinedWrites() {
        try {
            Rules.ConfinedWrites setting = agents.rulesFiles().user().sandbox();
            return agents.all().stream()
                    .filter(agent -> setting != Rules.ConfinedWrites.OFF && agent.installed())
                    .map(agent -> confinedWrite(agent, setting == Rules.ConfinedWrites.ALWAYS, Folders.real(directory)))
                    .toList();
        } catch (Refusal reportedWithTheSettings) {
            return List.of();
        }
    }

    /** For each agent whose commands run in a sandbox, reports whether a job's check can run in one too. */
    List<Finding> confinedChecks() {
        List<Finding> findings = new ArrayList<>();
        for (Agent agent : agents.all().stream().filter(Agent::installed).toList()) {
            String subject = agent.name() + " verify";
            try {
                agent.confinement(directory)
                        .map(confinement -> new CheckSandbox(agents, agent).probe(confinement, directory))
                        .ifPresent(sandbox -> findings.add(Finding.ok(subject, "confined by " + sandbox.name())));
            } catch (Refusal e) {
                findings.add(Finding.warning(subject, "a write with verify would be refused", e.getMessage()));
            }
        }
        return findings;
    }

    private static Finding confinedWrite(Agent agent, boolean always, Path directory) {
        String subject = agent.name() + " sandbox";
        String writes = always ? "writes" : "queued writes";
        String refused = always ? "writes are refused" : "queued writes need --unconfined";
        WriteSandbox sandbox = agent.writeSandbox().orElse(null);
        if (sandbox == null) {
            // There is nothing to install, so this deserves a warning only where it stops every write.
            return always
                    ? Finding.warning(
                            subject, "none, so " + refused, "Use another agent, or change \"sandbox\" in config.json.")
                    : Finding.ok(subject, "none, so " + refused);
        }
        Optional<String> fault;
        try {
            fault = sandbox.fault(directory);
        } catch (Refusal unreadableSettings) {
            fault = Optional.of(unreadableSettings.getMessage());
        }
        return fault.map(fix -> Finding.warning(subject, "can't confine it, so " + refused, fix))
                .orElseGet(() -> Finding.ok(subject, writes + " are confined by " + sandbox.name()));
    }
}
