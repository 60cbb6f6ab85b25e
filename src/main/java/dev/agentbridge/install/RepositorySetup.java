package dev.agentbridge.install;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives one repository the rule and the server entry. Cursor doesn't reliably load a global rule, and its worker reads neither. */
public final class RepositorySetup {
    private final Layout layout;

    public RepositorySetup(Layout layout) {
        this.layout = layout;
    }

    /** With no directory, sets up the repository around the working directory. */
    public void init(@Nullable String directory, Consumer<Finding> report) {
        Environment environment = layout.environment();
        Path start = environment.resolve(directory == null ? "." : directory, layout.workingDirectory());
        if (!Files.isDirectory(start)) {
            throw new Refusal(start + " is not a directory. Name the repository to set up.");
        }
        try {
            Path real = start.toRealPath();
            Optional<Path> gitRoot = Repositories.projectRoot(real, environment.userHome());
            Path root = directory == null ? gitRoot.orElse(real) : real;
            if (Folders.isRootOrHome(root, environment.userHome())) {
                throw new Refusal(
                        "init sets up one repository, never the home directory or /. Run it in a repository, or name one.");
            }
            setUp(root, report);
            gitRoot.filter(top -> !top.equals(root))
                    .ifPresent(top -> report.accept(Finding.warning(
                            "repository",
                            "Cursor's CLI reads .cursor/mcp.json only at the git root",
                            "Run init for " + top + " too.")));
        } catch (IOException e) {
            throw new Refusal("Can't set up " + start + ": " + Step.describe(e));
        }
    }

    private void setUp(Path root, Consumer<Finding> report) throws IOException {
        InstallRecord record = new InstallRecord(layout.recordFile());
        record.put(Section.REPOSITORIES, root, "");
        report.accept(RoutingText.RULE.install(Layout.cursorRule(root), record));
        report.accept(new CursorRegistration(Layout.cursorServers(root), layout, record).add());
        if (!Files.exists(layout.launcher())) {
            report.accept(Finding.warning(
                    "launcher",
                    "the entry starts " + layout.launcher() + ", which is not there yet",
                    "Run ./install.sh."));
        }
    }
}
