package dev.agentbridge.install;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.process.Executables;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes {@code agent-bridge} a command in the user's terminals, if they name that in an option or agree when asked. */
public final class CommandOnPath {
    /** Has an entry if the user has said no, so that an upgrade doesn't ask again. */
    private static final Section DECLINED = new Section("declined_path");

    private final Layout layout;
    private final InstallRecord record;
    private final UsersPath path;

    /** Where the user can type the bare command. */
    public enum Reach {
        THIS_TERMINAL,
        NEW_TERMINALS,
        NOWHERE
    }

    public CommandOnPath(Layout layout, ProcessRunner processes) throws IOException {
        this.layout = layout;
        this.record = new InstallRecord(layout.recordFile());
        this.path = OperatingSystem.WINDOWS
                ? new WindowsPath(layout, record, processes)
                : new ShellProfiles(layout, record);
    }

    /** {@code option} is what the user said on the command line, or null if they said nothing there. */
    public Reach follow(@Nullable Boolean option, Asker asker, Consumer<Finding> report) throws IOException {
        Optional<Boolean> wanted = option == null ? ask(asker) : Optional.of(option);
        if (wanted.equals(Optional.of(true))) {
            add(report);
        } else if (wanted.isPresent()) {
            path.remove(report);
            record.put(DECLINED, layout.bin(), "");
        }
        if (isOnPresentPath()) {
            return Reach.THIS_TERMINAL;
        }
        return path.wasAdded() ? Reach.NEW_TERMINALS : Reach.NOWHERE;
    }

    void remove(Consumer<Finding> report) throws IOException {
        path.remove(report);
    }

    private void add(Consumer<Finding> report) throws IOException {
        if (path.change().isEmpty()) {
            report.accept(Finding.warning(
                    "PATH",
                    "left as it is, because the installer doesn't know your shell's start-up file",
                    "Add " + layout.bin() + " to your PATH yourself."));
        }
        path.add(report);
        record.remove(DECLINED, layout.bin());
    }

    private Optional<Boolean> ask(Asker asker) throws IOException {
        if (isOnPresentPath()
                || path.wasAdded()
                || record.get(DECLINED, layout.bin()).isPresent()) {
            return Optional.empty();
        }
        return path.change()
                .flatMap(change -> asker.answer("You can have the command `agent-bridge` in every terminal. " + change
                        + "\nAdd it to your PATH?"));
    }

    private boolean isOnPresentPath() {
        return Executables.searchPath(layout.environment()).stream()
                .anyMatch(directory -> Folders.isSame(directory, layout.bin()));
    }
}
