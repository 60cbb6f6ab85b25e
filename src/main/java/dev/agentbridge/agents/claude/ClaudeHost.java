package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.RoutingText;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Claude Code as a program that starts us. */
final class ClaudeHost implements Host {
    @Override
    public void connect(HostSetup setup, Consumer<Finding> report) {
        report.accept(new ClaudeRegistration(setup).add());
        report.accept(subagent(setup).install(setup.record()));
        report.accept(snippet(setup).install(setup.record()));
    }

    @Override
    public void setUpPlugin(HostSetup setup, boolean wanted, Consumer<Finding> report) throws IOException {
        ClaudePlugin plugin = new ClaudePlugin(setup);
        (wanted ? Optional.of(plugin.add()) : plugin.remove()).ifPresent(report);
    }

    @Override
    public void disconnect(HostSetup setup, Consumer<Finding> report) throws IOException {
        for (HostSetup profile : profiles(setup)) {
            ClaudeRegistration registration = new ClaudeRegistration(profile);
            Path file = registration.file();
            if (ServerEntry.mayBeIn(file)
                    || setup.record().get(ClaudeRegistration.CONFIGS, file).isPresent()) {
                report.accept(registration.remove());
            }
            subagent(profile).remove(setup.record()).ifPresent(report);
            new ClaudePlugin(profile).remove().ifPresent(report);
        }
    }

    @Override
    public void finishUninstall(HostSetup setup, boolean purge, Consumer<Finding> report) throws IOException {
        PrivateFiles.deleteTree(new ClaudePlugin(setup).folder());
        if (!purge) {
            snippet(setup).remove(setup.record()).ifPresent(report);
        }
    }

    @Override
    public List<Finding> check(HostSetup setup, Optional<Path> repository) {
        Path project = repository.orElse(setup.environment().workingDirectory()).resolve(".claude");
        List<Path> settings = List.of(
                settings(setup.environment()),
                project.resolve("settings.json"),
                project.resolve("settings.local.json"));
        return List.of(
                new ClaudeRegistration(setup).check(),
                subagent(setup).check(setup.layout()),
                new ClaudePlugin(setup).check(settings),
                PermissionRules.check(settings));
    }

    @Override
    public Optional<Finding> allow(HostSetup setup) {
        return Optional.of(PermissionRules.grant(settings(setup.environment()), setup.record()));
    }

    @Override
    public Optional<String> openStep(HostSetup setup) {
        Path settings = settings(setup.environment());
        if (PermissionRules.check(List.of(settings)).level() == Finding.Level.OK) {
            return Optional.empty();
        }
        return Optional.of("""
                Let Claude Code delegate. With the rules below it sends tasks to Cursor without asking, and Cursor
                reads your code. A write call still asks first, because Cursor then edits files and runs any command
                as you, with no further prompt. Leave out the "ask" line to allow that too.
                If you agree, run this again with --allow, or merge this into %s:

                %s""".formatted(settings, PermissionRules.recommended().indent(2)));
    }

    @Override
    public List<Environment> installedLogins(HostSetup setup) {
        return profiles(setup).stream().map(HostSetup::environment).toList();
    }

    @Override
    public Optional<ClientLimits> clientLimits(String client) {
        return client.equals("claude-code") ? Optional.of(ClientLimits.NONE) : Optional.empty();
    }

    /** Returns a set-up for each CLAUDE_CONFIG_DIR that we were installed into, whatever the variable says now. */
    private static List<HostSetup> profiles(HostSetup setup) {
        Environment standard = setup.environment().without(Claude.CONFIG_DIR);
        List<HostSetup> recorded = setup.record().paths(ClaudeRegistration.CONFIGS).stream()
                .map(file -> standard.userHome().equals(file.getParent())
                        ? standard
                        : standard.with(Claude.CONFIG_DIR, String.valueOf(file.getParent())))
                .map(setup::in)
                .toList();
        return recorded.isEmpty() ? List.of(setup) : recorded;
    }

    static Path settings(Environment environment) {
        return Claude.directory(environment).resolve("settings.json");
    }

    private static RoutingText subagent(HostSetup setup) {
        return new RoutingText("subagent", Claude.directory(setup.environment()).resolve("agents/cursor-delegate.md"));
    }

    private static RoutingText snippet(HostSetup setup) {
        return new RoutingText("snippet", setup.layout().state().resolve("claude-md-snippet.md"));
    }

    @Override
    public Optional<ConversationFiles> conversations() {
        return Optional.of(new ClaudeConversations());
    }
}
