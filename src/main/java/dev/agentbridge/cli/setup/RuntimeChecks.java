package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.CheckSandbox;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.WriteSandbox;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Rules;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.BridgeState;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.mcp.McpDoor;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.DepthGuard;
import dev.agentbridge.process.GitProgram;
import dev.agentbridge.process.ProcessRunner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Checks what a call needs: a CLI that is logged in, git, readable settings and a log. */
final class RuntimeChecks {
    private RuntimeChecks() {}

    /** {@code whenUnusable} is the level for a CLI that can't serve. */
    static Finding agent(AgentHealth agent, Finding.Level whenUnusable) {
        Path program = agent.executable();
        if (program == null) {
            return new Finding(whenUnusable, agent.agent(), "not installed", agent.fix());
        }
        return Files.isExecutable(program)
                ? login(agent, whenUnusable)
                : new Finding(whenUnusable, agent.agent(), program + " is not executable", "Run `chmod +x` on it.");
    }

    /** Without Apple's developer tools, a Mac has a git that only fails. */
    static Finding git(Environment environment) {
        String loss = ", so writes would have no undo and are refused";
        try (ProcessRunner processes = new ProcessRunner(environment)) {
            GitProgram git = GitProgram.find(environment, processes).orElse(null);
            if (git == null) {
                return Finding.warning("git", "not on the PATH" + loss, "Install git.");
            }
            return Step.attempt("git", "Install git. On a Mac, `xcode-select --install` does.", () -> {
                        Captured version = git.run(
                                environment.workingDirectory(),
                                environment.variables(),
                                Duration.ofSeconds(30),
                                List.of("version"));
                        if (!version.succeeded()) {
                            throw new Refusal(git.path() + " doesn't run" + loss);
                        }
                        return Finding.ok("git", git.path().toString());
                    })
                    .atWorstAWarning();
        }
    }

    /** What each installed agent would refuse a read-only call, a write or an isolated write in this directory for. */
    static List<Finding> refusals(Invocation invocation, ProcessRunner processes, Path directory) {
        Agents agents = new Agents(invocation.vendors(), invocation.environment(), processes);
        List<Finding> findings = new ArrayList<>();
        for (String agent : Vendors.names(invocation.vendors().askable())) {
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

    /** Whether the check of each installed agent that has a sandbox can be confined too. */
    static List<Finding> sandboxes(Invocation invocation, ProcessRunner processes, Path directory) {
        Agents agents = new Agents(invocation.vendors(), invocation.environment(), processes);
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

    /** Whether each installed agent can be confined, unless the user has no write confined. */
    static List<Finding> confinedWrites(Invocation invocation, ProcessRunner processes, Path directory) {
        Agents agents = new Agents(invocation.vendors(), invocation.environment(), processes);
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

    /** Nothing to report unless it would refuse every call. */
    static Optional<Finding> depthGuard(Environment environment) {
        try {
            new DepthGuard(environment).check();
            return Optional.empty();
        } catch (Refusal e) {
            return Optional.of(Finding.failed(
                    "depth guard",
                    "every call from here is refused as a second hop",
                    "Outside a delegated agent, unset AGENT_BRIDGE_DEPTH."));
        }
    }

    static List<Finding> settingsAndLog(Environment environment, Bridge bridge) {
        try {
            Duration unused = McpDoor.patience(environment, bridge.vendors(), "");
            BridgeState state = bridge.state();
            return List.of(
                    Finding.ok("settings", state.readOnly() ? "valid; writes are switched off" : "valid"),
                    log(state.logFile()));
        } catch (Refusal e) {
            return List.of(Finding.failed("settings", e.getMessage(), "Calls are refused until that is fixed."));
        }
    }

    private static Finding login(AgentHealth agent, Finding.Level whenUnusable) {
        String name = agent.agent();
        String found =
                Objects.requireNonNullElse(agent.version(), "unknown version") + " at " + agent.executable() + "; ";
        if (agent.isBroken()) {
            return new Finding(whenUnusable, name, found + "logged in, but it can't work here", agent.fix());
        }
        return switch (agent.login()) {
            case SUBSCRIPTION ->
                Finding.ok(
                        name,
                        found + "logged in; your " + (agent.plan() == null ? "" : agent.plan() + " ")
                                + "subscription pays");
            case API_KEY -> Finding.ok(name, found + "logged in with an API key, whose account pays");
            case CLOUD_PROVIDER -> Finding.ok(name, found + "logged in; your cloud provider's account pays");
            case NONE -> new Finding(whenUnusable, name, found + "not logged in", agent.fix());
            case UNKNOWN ->
                Finding.warning(
                        name,
                        found + "can't tell whether it is logged in",
                        Objects.requireNonNullElse(agent.fix(), "Try it with `agent-bridge --self-test --live`."));
        };
    }

    private static Finding log(Path file) {
        Path existing = file;
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        boolean rightKind = existing.equals(file) != Files.isDirectory(existing);
        return rightKind && Files.isWritable(existing)
                ? Finding.ok("log", file.toString())
                : Finding.failed(
                        "log", file + " can't be written", "Make " + existing + " writable, or set AGENT_BRIDGE_LOG.");
    }
}
