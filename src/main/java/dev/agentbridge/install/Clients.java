package dev.agentbridge.install;

import dev.agentbridge.config.Environment;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Connects Claude Code and Cursor to the launcher for this user, and disconnects them. */
final class Clients {
    private final Layout layout;
    private final Clis clis;
    private final InstallRecord record;
    private final ProcessRunner processes;

    Clients(Layout layout, Clis clis, InstallRecord record, ProcessRunner processes) {
        this.layout = layout;
        this.clis = clis;
        this.record = record;
        this.processes = processes;
    }

    void connect(Consumer<Finding> report) throws IOException {
        report.accept(found("claude", clis.claude(), "CLAUDE_CLI_PATH"));
        if (clis.claude().isPresent()) {
            report.accept(new ClaudeRegistration(layout, record, processes)
                    .add(clis.claude().get()));
            report.accept(RoutingText.SUBAGENT.install(layout.subagent(), record));
            report.accept(RoutingText.SNIPPET.install(layout.snippet(), record));
        }
        report.accept(found("cursor-agent", clis.cursor(), "CURSOR_AGENT_BIN"));
        if (clis.hasCursor(layout)) {
            report.accept(cursor().add());
            report.accept(RoutingText.RULE.install(Layout.cursorRule(home()), record));
        }
    }

    void disconnect(Consumer<Finding> report) throws IOException {
        for (Layout profile : claudeProfiles()) {
            if (ServerEntry.mayBeIn(profile.claudeServers())
                    || record.get(Section.CLAUDE_CONFIGS, profile.claudeServers())
                            .isPresent()) {
                report.accept(new ClaudeRegistration(profile, record, processes).remove(clis.claude()));
            }
            remove(RoutingText.SUBAGENT, profile.subagent(), report);
        }
        if (ServerEntry.mayBeIn(Layout.cursorServers(home()))) {
            report.accept(cursor().remove());
        }
        remove(RoutingText.RULE, Layout.cursorRule(home()), report);
        List<Path> deepestFirst = record.paths(Section.DIRECTORIES).stream()
                .sorted(Comparator.reverseOrder())
                .toList();
        for (Path directory : deepestFirst) {
            UserFiles.deleteIfEmpty(directory);
        }
    }

    /** Each CLAUDE_CONFIG_DIR that was installed into, whatever the variable says now. */
    private List<Layout> claudeProfiles() {
        Environment standard = layout.environment().without(Layout.CLAUDE_CONFIG_DIR);
        List<Layout> recorded = record.paths(Section.CLAUDE_CONFIGS).stream()
                .map(file -> home().equals(file.getParent())
                        ? standard
                        : standard.with(Layout.CLAUDE_CONFIG_DIR, String.valueOf(file.getParent())))
                .map(Layout::new)
                .toList();
        return recorded.isEmpty() ? List.of(layout) : recorded;
    }

    private void remove(RoutingText text, Path file, Consumer<Finding> report) {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            report.accept(text.remove(file, record));
        }
    }

    private CursorRegistration cursor() {
        return new CursorRegistration(Layout.cursorServers(home()), layout, record);
    }

    private Path home() {
        return layout.environment().userHome();
    }

    private static Finding found(String name, Optional<Path> cli, String variable) {
        return cli.map(path -> Finding.ok(name, path.toString()))
                .orElseGet(() -> Finding.skipped(
                        name,
                        "not found, so skipped",
                        "To use it, install it or set " + variable + ", and run this again."));
    }
}
