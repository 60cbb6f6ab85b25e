package dev.agentbridge.install;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Resources;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.config.Environment;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.process.Shell;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Edits the user's own {@code Path}, which Windows keeps in the registry. */
record WindowsPath(Layout layout, InstallRecord record, ProcessRunner processes) implements UsersPath {
    /** The folder that we have added. One that the user had added before is not here, and so stays. */
    private static final Section ADDED = new Section("windows_path");

    private static final String BY_HAND = "Search the Start menu for \"environment variables\", and edit Path there.";

    @Override
    public Optional<String> change() {
        return Optional.of("This adds " + layout.bin() + " to the Path of your account.");
    }

    @Override
    public boolean wasAdded() {
        return record.get(ADDED, layout.bin()).isPresent();
    }

    @Override
    public void add(Consumer<Finding> report) {
        report.accept(Step.attempt("PATH", BY_HAND, () -> {
                    if (!edit("add")) {
                        return Finding.ok("PATH", "has " + layout.bin() + " already");
                    }
                    record.put(ADDED, layout.bin(), "");
                    return Finding.ok("PATH", "added " + layout.bin());
                })
                .atWorstAWarning());
    }

    @Override
    public void remove(Consumer<Finding> report) {
        if (wasAdded()) {
            report.accept(Step.attempt("PATH", BY_HAND, () -> {
                        edit("remove");
                        record.remove(ADDED, layout.bin());
                        return Finding.ok("PATH", "no longer has " + layout.bin());
                    })
                    .atWorstAWarning());
        }
    }

    /** Returns true if the value changed. The folder goes in a variable, so that PowerShell never reads it as code. */
    private boolean edit(String action) throws IOException {
        Environment environment = layout.environment()
                .with("AGENT_BRIDGE_PATH_ACTION", action)
                .with("AGENT_BRIDGE_PATH_FOLDER", layout.bin().toString());
        String script = Resources.script("user-path.ps1")
                .lines()
                .filter(line -> !line.strip().startsWith("#"))
                .collect(Collectors.joining(" "));
        Captured result = processes.capture(
                new Command(Shell.arguments(script, environment), environment.userHome(), environment.variables()),
                new byte[0],
                Duration.ofMinutes(1));
        if (!result.succeeded()) {
            throw new IOException("PowerShell could not change it. " + Excerpts.oneLine(result.stderr(), 300));
        }
        return result.stdoutText().contains("changed");
    }
}
