package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.Permission;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Gathered;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Claude Code as a program that starts us. */
final class ClaudeHost implements Host {
    @Override
    public void connect(HostSetup setup, Consumer<Finding> report) {
        report.accept(new ClaudeRegistration(setup).add());
    }

    @Override
    public boolean isConnected(HostSetup setup) {
        return new ClaudeRegistration(setup).check().level() == Finding.Level.OK;
    }

    @Override
    public void placeTexts(HostSetup setup, Delegates delegates, Consumer<Finding> report) {
        new ClaudeTexts(setup).placeSubagents(delegates, report);
        new ClaudeTexts(setup).placeSnippet(delegates, report);
        for (HostSetup other : otherProfiles(setup)) {
            new ClaudeTexts(other).placeSubagents(delegates, finding -> report.accept(finding.atWorstAWarning()));
        }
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
            new ClaudeTexts(profile).removeSubagents(report);
            // The rules go first, so that the plugin finds the file as it left it, and can restore it byte for byte.
            grants(profile).undoAll().ifPresent(report);
            new ClaudePlugin(profile).remove().ifPresent(report);
        }
    }

    @Override
    public void finishUninstall(HostSetup setup, boolean purge, Consumer<Finding> report) throws IOException {
        PrivateFiles.deleteTree(new ClaudePlugin(setup).folder());
        if (!purge) {
            new ClaudeTexts(setup).removeSnippet(report);
        }
    }

    @Override
    public List<Finding> check(HostSetup setup, Optional<Path> repository) {
        return List.of(
                new ClaudeRegistration(setup).check(), new ClaudePlugin(setup).check(allSettings(setup, repository)));
    }

    @Override
    public List<Finding> checkDelegation(HostSetup setup, Delegates delegates, Optional<Path> repository) {
        List<Finding> findings = new ArrayList<>(new ClaudeTexts(setup).check(delegates));
        PermissionRules rules = new PermissionRules(delegates);
        List<Path> files = new ArrayList<>(allSettings(setup, repository));
        files.add(Claude.managed("managed-settings.json"));
        if (!delegates.suggested().isEmpty()) {
            findings.add(rules.check(files));
        }
        rules.checkLeftOut(files).ifPresent(findings::add);
        return findings;
    }

    @Override
    public Optional<Finding> allow(HostSetup setup, Delegates delegates, Permission permission) {
        return Optional.of(
                delegates.agreed().isEmpty()
                        ? Finding.skipped(
                                "permission",
                                "no rule was added, because no other agent takes work from Claude Code",
                                null)
                        : grants(setup).grant(delegates, permission));
    }

    @Override
    public Optional<String> questionFor(HostSetup setup, Delegates delegates, Permission permission) {
        return grants(setup).question(delegates, permission);
    }

    @Override
    public void askBeforeWrites(HostSetup setup, Delegates delegates, Consumer<Finding> report) {
        grantsOfEachLogin(setup)
                .forEach(grants -> grants.askBeforeWrites(delegates).ifPresent(report));
    }

    @Override
    public void withdraw(HostSetup setup, Delegates delegates, boolean justChosen, Consumer<Finding> report) {
        grantsOfEachLogin(setup)
                .forEach(grants -> grants.withdraw(delegates, justChosen).ifPresent(report));
    }

    @Override
    public Optional<String> openStep(HostSetup setup, Delegates delegates) {
        Path settings = Claude.settingsFile(setup.environment());
        PermissionRules rules = new PermissionRules(delegates);
        if (delegates.suggested().isEmpty() || rules.check(List.of(settings)).level() == Finding.Level.OK) {
            return Optional.empty();
        }
        return Optional.of("""
                Let Claude Code delegate. With the rules below it sends tasks, and so your code, to %s
                without asking. A write call still asks first, because the agent then edits files and runs commands
                as you, with no further prompt. Claude Code's own "don't ask again" can't stop that question.
                If you agree, run this again with --allow, or with --allow-writes to stop that question too.
                Or merge this into %s:

                %s""".formatted(
                        Delegates.titles(delegates.suggested(), "and"),
                        settings,
                        rules.recommended().indent(2)));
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

    /** Returns the other logins that we were installed into and that still exist. The user's list holds for them too. */
    private static List<HostSetup> otherProfiles(HostSetup setup) {
        Path current = Claude.directory(setup.environment());
        return profiles(setup).stream()
                .filter(profile -> !Claude.directory(profile.environment()).equals(current))
                .filter(profile -> Files.isDirectory(Claude.directory(profile.environment())))
                .toList();
    }

    private static PermissionGrants grants(HostSetup setup) {
        return new PermissionGrants(Claude.settingsFile(setup.environment()), setup.record());
    }

    private static Stream<PermissionGrants> grantsOfEachLogin(HostSetup setup) {
        return Stream.concat(Stream.of(setup), otherProfiles(setup).stream()).map(ClaudeHost::grants);
    }

    private static List<Path> allSettings(HostSetup setup, Optional<Path> repository) {
        Path project = repository.orElse(setup.environment().workingDirectory()).resolve(".claude");
        return List.of(
                Claude.settingsFile(setup.environment()),
                project.resolve("settings.json"),
                project.resolve("settings.local.json"));
    }

    @Override
    public Optional<ConversationFiles> conversations() {
        return Optional.of(new ClaudeConversations());
    }

    @Override
    public Optional<Gathered> instructionsOfReader(
            String type, String source, Path directory, Environment environment) {
        return SubagentFiles.instructionsOfReader(type, source, directory, environment);
    }
}
