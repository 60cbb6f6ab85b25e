package dev.agentbridge.install;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Takes back what {@link Installer} did, and nothing else. */
public final class Uninstaller {
    private final Layout layout;
    private final ProcessRunner processes;

    public Uninstaller(Layout layout, ProcessRunner processes) {
        this.layout = layout;
        this.processes = processes;
    }

    /** {@code purge} also deletes the log, the jobs and the user's {@code config.json}. */
    public void uninstall(boolean purge, Consumer<Finding> report) {
        try {
            InstallRecord record = new InstallRecord(layout.recordFile());
            List<Finding> findings = new ArrayList<>();
            new Clients(layout, Clis.find(layout.environment(), record), record, processes)
                    .disconnect(report.andThen(findings::add));
            if (findings.stream().anyMatch(finding -> finding.level() == Finding.Level.FAILED)) {
                report.accept(Finding.skipped("program", "kept, so that you can run this again", null));
                return;
            }
            for (Path repository : record.paths(Section.REPOSITORIES)) {
                if (Files.exists(Layout.cursorRule(repository))
                        || ServerEntry.mayBeIn(Layout.cursorServers(repository))) {
                    report.accept(Finding.skipped(
                            "repository",
                            "left " + repository + " as it is",
                            "Delete .cursor/rules/agent-bridge.mdc there, and the entry in .cursor/mcp.json."));
                }
            }
            if (!purge && Files.exists(layout.snippet())) {
                report.accept(RoutingText.SNIPPET.remove(layout.snippet(), record));
            }
            report.accept(purge ? purge() : removeProgram());
        } catch (IOException e) {
            throw new Refusal("Can't uninstall: " + Step.describe(e));
        }
    }

    private Finding removeProgram() throws IOException {
        boolean installed = false;
        for (Path file : List.of(layout.launcher(), layout.archive(), layout.jar(), layout.recordFile())) {
            installed |= Files.deleteIfExists(file);
        }
        PrivateFiles.deleteTree(layout.backups());
        PrivateFiles.deleteTree(layout.training());
        UserFiles.deleteIfEmpty(Objects.requireNonNull(layout.launcher().getParent()));
        UserFiles.deleteIfEmpty(layout.state());
        String kept = Files.exists(layout.state())
                ? "; the log, jobs and settings stay in " + layout.state() + " (--purge deletes them)"
                : "";
        return Finding.ok("program", (installed ? "removed" : "not installed") + kept);
    }

    private Finding purge() throws IOException {
        // By entry, so that a state directory that is a link is emptied too.
        for (Path entry : PrivateFiles.list(layout.state())) {
            PrivateFiles.deleteTree(entry);
        }
        UserFiles.deleteIfEmpty(layout.state());
        return Finding.ok("program", "deleted " + layout.state());
    }
}
