package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.BridgeState;
import dev.agentbridge.mcp.McpDoor;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.DepthGuard;
import dev.agentbridge.process.GitProgram;
import dev.agentbridge.process.ProcessRunner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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

    /** Returns a finding only if the depth guard would refuse every call. */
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
