package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.GitExcludes;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Permission;
import dev.agentbridge.agents.host.RoutingText;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.agents.host.Template;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Cursor as a program that starts us. It reads the same files under the home directory and under a repository. */
final class CursorHost implements Host {
    static final String RULE_FILE = ".cursor/rules/agent-bridge.mdc";

    private static final String SERVERS = ".cursor/mcp.json";

    /** The repositories in which we made git ignore {@link #SERVERS}. */
    private static final InstallRecord.Section HIDDEN = new InstallRecord.Section("cursor_excludes");

    /**
     * True if the editor or the CLI is installed. The editor can call us, to ask Claude for example, without Cursor's
     * CLI.
     */
    @Override
    public boolean isPresent(HostSetup setup) {
        return setup.cli().isPresent()
                || Files.isDirectory(setup.environment().userHome().resolve(".cursor"));
    }

    @Override
    public void connect(HostSetup setup, Consumer<Finding> report) throws IOException {
        report.accept(registration(setup, setup.environment().userHome()).add());
    }

    @Override
    public void placeTexts(HostSetup setup, Delegates delegates, Consumer<Finding> report) {
        report.accept(ruleFile(setup.environment().userHome()).install(setup.record(), rule(delegates)));
    }

    @Override
    public void disconnect(HostSetup setup, Consumer<Finding> report) throws IOException {
        Path home = setup.environment().userHome();
        if (ServerEntry.mayBeIn(servers(home))) {
            report.accept(registration(setup, home).remove());
        }
        ruleFile(home).remove(setup.record()).ifPresent(report);
        for (Path root : setup.record().paths(InstallRecord.Section.REPOSITORIES)) {
            if (!Files.isDirectory(root)) {
                report.accept(Finding.skipped(
                        "repository",
                        root + " is no longer there",
                        "If you have moved it, delete the agent-bridge entry in its " + SERVERS + ", and " + RULE_FILE
                                + "."));
                continue;
            }
            leaveRepository(setup, root, report);
            for (Path worktree : Repositories.linkedWorkTrees(root)) {
                if (ServerEntry.mayBeIn(servers(worktree))) {
                    report.accept(portableIn(setup, worktree).remove());
                }
            }
        }
    }

    /**
     * A repository needs its own files, because Cursor doesn't reliably load a global rule file, and Cursor's worker
     * reads neither that file nor the global server entry.
     */
    @Override
    public void setUpRepository(HostSetup setup, Delegates delegates, Path root, Consumer<Finding> report)
            throws IOException {
        report.accept(ruleFile(root).install(setup.record(), rule(delegates)));
        registerInRepository(setup, root, report);
        Repositories.projectRoot(root, setup.environment().userHome())
                .filter(top -> !top.equals(root))
                .map(top -> Finding.warning(
                        "repository",
                        "Cursor's CLI reads .cursor/mcp.json only at the git root",
                        "Run init for " + top + " too."))
                .ifPresent(report);
    }

    @Override
    public void refreshRepository(HostSetup setup, Delegates delegates, Path root, Consumer<Finding> report)
            throws IOException {
        if (Files.exists(ruleFile(root).file())) {
            report.accept(ruleFile(root).install(setup.record(), rule(delegates)));
        }
        if (ServerEntry.mayBeIn(servers(root))
                && portable(setup.layout()).isOurs(ServerEntry.in(JsonFile.read(servers(root))))) {
            registerInRepository(setup, root, report);
        }
    }

    /** A rule that has been committed stays, since it names no launcher and the user's team may rely on it. */
    private static void leaveRepository(HostSetup setup, Path root, Consumer<Finding> report) throws IOException {
        GitExcludes git = new GitExcludes(setup.environment(), setup.processes(), root);
        if (ServerEntry.mayBeIn(servers(root))) {
            report.accept(portableIn(setup, root).remove());
        }
        if (setup.record().get(HIDDEN, root).isPresent() && !Files.exists(servers(root))) {
            git.unhide(SERVERS);
        }
        if (Files.exists(ruleFile(root).file()) && git.tracks(RULE_FILE)) {
            report.accept(Finding.skipped(
                    "rule",
                    "left " + ruleFile(root).file() + ", which is committed",
                    "Delete it if nobody else uses it."));
        } else {
            ruleFile(root).remove(setup.record()).ifPresent(report);
        }
    }

    @Override
    public List<Finding> check(HostSetup setup, Optional<Path> repository) {
        return List.of(registration(setup, setup.environment().userHome()).check());
    }

    @Override
    public List<Finding> checkDelegation(HostSetup setup, Delegates delegates, Optional<Path> repository) {
        List<Finding> findings = new ArrayList<>();
        findings.add(ruleFile(setup.environment().userHome()).check(setup, rule(delegates)));
        repository.flatMap(root -> checkRepository(setup, delegates, root)).ifPresent(findings::add);
        return findings;
    }

    private static Optional<Finding> checkRepository(HostSetup setup, Delegates delegates, Path root) {
        String init = "Run " + setup.layout().command("init");
        if (!Files.exists(ruleFile(root).file())) {
            return delegates.suggested().isEmpty()
                    ? Optional.empty()
                    : Optional.of(Finding.warning(
                            "repository",
                            root + " has no rule file of ours, and Cursor may not load the global one",
                            init));
        }
        Finding rule = ruleFile(root).check(setup, rule(delegates));
        return Optional.of(
                rule.level() == Finding.Level.OK
                        ? Finding.ok("repository", root + " has our rule file for Cursor")
                        : Finding.warning("repository", rule.detail(), init));
    }

    /** The editor keeps its allowlist in its own settings, and a file of ours would replace that whole list. */
    @Override
    public Optional<Finding> allow(HostSetup setup, Delegates delegates, Permission permission) {
        if (permission != Permission.WRITES || delegates.agreed().isEmpty()) {
            return Optional.empty();
        }
        List<String> tools =
                delegates.agreed().stream().map(Descriptor::askTool).toList();
        return Optional.of(Finding.skipped(
                "permission",
                "Cursor's own settings decide whether it asks, and were not changed",
                "To stop its question, add " + Excerpts.listed(tools, "and") + " to Cursor's allowlist of MCP tools."));
    }

    @Override
    public Optional<String> openStep(HostSetup setup, Delegates delegates) {
        if (delegates.suggested().isEmpty()
                || setup.record().paths(InstallRecord.Section.REPOSITORIES).stream()
                        .anyMatch(root -> Files.exists(ruleFile(root).file()))) {
            return Optional.empty();
        }
        return Optional.of("In each repository, run this. Cursor does not reliably load a global rule.\n\n  "
                + setup.layout().command("init"));
    }

    /**
     * Adds our entry to the repository's {@code mcp.json}. A path on this machine is written only if git ignores the
     * file. A file that lists other servers may be meant to be committed, so it gets the portable entry.
     */
    private static void registerInRepository(HostSetup setup, Path root, Consumer<Finding> report) throws IOException {
        Path file = servers(root);
        GitExcludes git = new GitExcludes(setup.environment(), setup.processes(), root);
        boolean ignoredAlready = git.ignores(SERVERS);
        boolean hidden = !ServerEntry.mayHaveOthers(file) && git.hide(SERVERS);
        if (hidden && !ignoredAlready) {
            setup.record().put(HIDDEN, root, "");
        }
        report.accept((hidden ? registration(setup, root) : portableIn(setup, root)).add());
        if (hidden) {
            report.accept(Finding.ok("repository", "git ignores " + file + ", which names your home directory"));
        }
    }

    /** Returns an entry that names the home directory as {@code ${userHome}}, which Cursor expands on each machine. */
    private static ServerEntry portable(Layout layout) {
        Path home = layout.environment().userHome();
        UnaryOperator<Path> fromHome =
                file -> file.startsWith(home) ? Path.of("${userHome}").resolve(home.relativize(file)) : file;
        return new ServerEntry(
                layout,
                OperatingSystem.WINDOWS
                        ? List.of("java", "@" + fromHome.apply(layout.argumentFile()))
                        : List.of(fromHome.apply(layout.launcher()).toString()));
    }

    /** A whole team may share this entry, so it names none of one user's own variables. */
    private static CursorRegistration portableIn(HostSetup setup, Path root) {
        return new CursorRegistration(servers(root), portable(setup.layout()), setup.commonVariables(), setup);
    }

    private static CursorRegistration registration(HostSetup setup, Path root) {
        return new CursorRegistration(servers(root), setup);
    }

    private static Path servers(Path root) {
        return root.resolve(SERVERS);
    }

    /**
     * Returns the rule for these agents. With no agreed agent there is still a rule, which tells Cursor to wait for the
     * user. Deleting the file instead would take it out of repositories in which it is committed.
     */
    private static Template rule(Delegates delegates) {
        if (delegates.agreed().isEmpty()) {
            Template onRequest = new Template("agent-bridge-on-request.mdc");
            delegates.suggested().forEach(onRequest::about);
            return onRequest;
        }
        return new Template("agent-bridge.mdc").aboutPreferred(delegates);
    }

    private static RoutingText ruleFile(Path root) {
        return new RoutingText("rule", root.resolve(RULE_FILE));
    }

    @Override
    public Optional<ConversationFiles> conversations() {
        return Optional.of(new CursorConversations());
    }
}
