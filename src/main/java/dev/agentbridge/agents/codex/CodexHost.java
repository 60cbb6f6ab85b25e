package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.Permission;
import dev.agentbridge.config.Environment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Codex as a program that starts us. */
final class CodexHost implements Host {
    /** Codex gives up on a call after 300 seconds, even if the call reports progress. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(280);

    @Override
    public void connect(HostSetup setup, Consumer<Finding> report) {
        CodexRegistration current = new CodexRegistration(setup);
        report.accept(current.add());
        // An entry that an earlier release made for another login doesn't set HOST_MARK, which keeps the entry's calls
        // on that login.
        for (Path file : setup.record().paths(CodexRegistration.CONFIGS)) {
            CodexRegistration other = new CodexRegistration(setup, file);
            if (!file.equals(current.file()) && other.lacksMark()) {
                report.accept(other.add().atWorstAWarning());
            }
        }
    }

    /** Removes our entry from every {@code CODEX_HOME} that it was installed into, whatever that variable says now. */
    @Override
    public void disconnect(HostSetup setup, Consumer<Finding> report) {
        CodexHooks.installed(setup).forEach(hooks -> hooks.remove().ifPresent(report));
        Set<Path> files = new LinkedHashSet<>(setup.record().paths(CodexRegistration.CONFIGS));
        // The user may have added the entry by hand, and it too would start a launcher that has gone.
        if (new CodexRegistration(setup).isRegistered()) {
            files.add(Codex.configFile(setup.environment()));
        }
        files.forEach(file -> report.accept(new CodexRegistration(setup, file).remove()));
    }

    @Override
    public List<Finding> check(HostSetup setup, Optional<Path> repository) {
        return List.of(new CodexRegistration(setup).check(), new CodexHooks(setup).check());
    }

    @Override
    public List<Finding> checkDelegation(HostSetup setup, Delegates delegates, Optional<Path> repository) {
        return new CodexApprovals(setup).check(delegates);
    }

    @Override
    public Optional<Finding> allow(HostSetup setup, Delegates delegates, Permission permission) {
        return permission == Permission.WRITES ? new CodexApprovals(setup).grant(delegates) : Optional.empty();
    }

    @Override
    public Optional<String> questionFor(HostSetup setup, Delegates delegates, Permission permission) {
        return permission == Permission.WRITES ? new CodexApprovals(setup).question(delegates) : Optional.empty();
    }

    @Override
    public void askBeforeWrites(HostSetup setup, Delegates delegates, Consumer<Finding> report) {
        for (Path file : setup.record().paths(CodexRegistration.CONFIGS)) {
            new CodexApprovals(setup, file).askAgain(delegates).ifPresent(report);
        }
    }

    @Override
    public void withdraw(HostSetup setup, Delegates delegates, boolean justChosen, Consumer<Finding> report) {
        for (Path file : setup.record().paths(CodexRegistration.CONFIGS)) {
            new CodexApprovals(setup, file).withdraw(delegates).ifPresent(report);
        }
    }

    @Override
    public boolean isConnected(HostSetup setup) {
        return new CodexRegistration(setup).isRegistered();
    }

    @Override
    public Optional<String> openStep(HostSetup setup, Delegates delegates) {
        return new CodexApprovals(setup).openStep(delegates);
    }

    @Override
    public List<Environment> installedLogins(HostSetup setup) {
        Environment usual = setup.environment().without(Codex.HOME);
        return setup.record().paths(CodexRegistration.CONFIGS).stream()
                .map(file -> file.equals(Codex.configFile(usual))
                        ? usual
                        : usual.with(Codex.HOME, String.valueOf(file.getParent())))
                .toList();
    }

    @Override
    public Optional<ClientLimits> clientLimits(String client) {
        return Optional.of(new ClientLimits(
                LONGEST_WAIT,
                true,
                meta -> meta.get("x-codex-turn-metadata") instanceof Map<?, ?> turn
                        && "read-only".equals(turn.get("sandbox_mode"))));
    }

    @Override
    public Optional<ConversationFiles> conversations() {
        return Optional.of(new CodexConversations());
    }

    @Override
    public void setUpPlugin(HostSetup setup, boolean wanted, Consumer<Finding> report) {
        CodexHooks hooks = new CodexHooks(setup);
        (wanted ? Optional.of(hooks.add()) : hooks.remove()).ifPresent(report);
    }

    @Override
    public Optional<HostHooks> hooks(VendorCli cli) {
        return Optional.of(new HookCalls(cli));
    }
}
