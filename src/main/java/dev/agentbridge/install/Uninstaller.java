package dev.agentbridge.install;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.vendor.Vendors;
import dev.agentbridge.vendor.host.Finding;
import dev.agentbridge.vendor.host.Layout;
import dev.agentbridge.vendor.host.Step;
import dev.agentbridge.vendor.host.UserFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Takes back what {@link Installer} did, and nothing else. */
public record Uninstaller(Vendors vendors, Layout layout, ProcessRunner processes) {

    /** {@code purge} also deletes the log, the jobs and the user's {@code config.json}. */
    public void uninstall(boolean purge, Consumer<Finding> report) {
        try {
            if (new Hosts(vendors, layout.environment(), processes).disconnect(purge, report)) {
                report.accept(purge ? purge() : removeProgram());
            } else {
                report.accept(Finding.skipped("program", "kept, so that you can run this again", null));
            }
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
