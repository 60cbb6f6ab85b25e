package dev.agentbridge.core.run;

import dev.agentbridge.agents.CheckSandbox;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Bubblewrap;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Confiner;
import dev.agentbridge.process.Shell;
import dev.agentbridge.workspace.copy.Copy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A check that is ready to start: in its agent's sandbox if that had one, and kept to the copy if it runs in one.
 *
 * @param line what the shell runs
 * @param inner the shell, before any sandbox was put around it
 * @param notes what the receipt says however the check ends
 * @param notesOnFailure what may explain a failure
 */
record PlacedCheck(String line, Command inner, Confiner.Confined outer, List<String> notes, List<String> notesOnFailure)
        implements AutoCloseable {

    /**
     * Places a check.
     *
     * @throws Refusal if it can't be confined, or if its result could be wrong
     */
    static PlacedCheck of(
            Check check,
            @Nullable Confinement confinement,
            @Nullable Copy workplace,
            Map<String, String> variables,
            CheckSandbox sandbox,
            Environment environment)
            throws IOException {
        Path directory = check.agent().directory();
        if (workplace == null) {
            Command shell = new Command(Shell.arguments(check.command(), environment), directory, variables);
            return confinement == null
                    ? plain(check.command(), shell)
                    : confined(check.command(), shell, sandbox.prepare(confinement, directory, null));
        }
        Relocation copy = workplace.places();
        NamedFiles named = NamedFiles.in(check.command(), directory, copy, environment);
        CheckSandbox.Ready ready = confinement == null ? null : sandbox.prepare(confinement, directory, copy);
        boolean isRedirected = ready != null && ready.confiner().redirects();
        // Reading every file of the project is worth it only if what they hold can change the check.
        boolean mentionsMatter = !isRedirected || copy.namesOriginal(check.command());
        NamedFiles mentions = NamedFiles.namingOriginal(mentionsMatter ? workplace.checkInputs() : List.of(), copy);
        String line = CheckLine.inCopy(check.command(), named, mentions);
        Command shell = new Command(Shell.arguments(line, environment), copy.inCopy(directory), copy.inCopy(variables));
        WaysBack ways = new WaysBack(check.command(), directory, named, mentions, environment);
        if (ready != null) {
            PlacedCheck confined = confined(line, shell, ready);
            return isRedirected ? confined : confined.unredirected(ways);
        }
        // Bubblewrap can show the copy at the workspace's path, but sudo and snaps don't work under it. So it is used
        // only for a check that might reach the workspace.
        if (ways.mayBeInstalledOutside()
                || ways.mention().isPresent()
                || ways.find().isPresent()) {
            Optional<Bubblewrap> bubblewrap = sandbox.redirecting(copy);
            return bubblewrap.isEmpty()
                    ? plain(line, shell).unredirected(ways)
                    : new PlacedCheck(
                            line,
                            shell,
                            new Confiner.Confined(bubblewrap.get().redirect(shell, copy), () -> {}),
                            List.of(),
                            List.of(
                                    "The verify command could have reached the workspace, so bubblewrap showed it the"
                                            + " private copy there. Programs that need setuid, such as sudo, don't work that way."));
        }
        return plain(line, shell);
    }

    /** True if this is all that the sandbox printed as it failed to start the shell. */
    boolean isSandboxFault(String output) {
        return isWrapped()
                && output.startsWith(Bubblewrap.COMPLAINT)
                && output.lines().count() == 1;
    }

    /** True for the command line of the sandbox program itself, which the check did not leave running. */
    boolean isSandboxProcess(String commandLine) {
        return isWrapped() && commandLine.endsWith((" " + String.join(" ", inner.arguments())).stripTrailing());
    }

    @Override
    public void close() {
        outer.cleanUp().run();
    }

    private boolean isWrapped() {
        return !inner.arguments().equals(outer.command().arguments());
    }

    private static PlacedCheck plain(String line, Command shell) {
        return new PlacedCheck(line, shell, new Confiner.Confined(shell, () -> {}), List.of(), List.of());
    }

    private static PlacedCheck confined(String line, Command shell, CheckSandbox.Ready ready) {
        String note = "The verify command ran in a sandbox (" + ready.confiner().name() + "), as its agent's commands"
                + " did. It could write only where they could, and in package caches"
                + (ready.confinement().network() ? "" : ", and it had no network")
                + ". The agent's own sandbox settings open more.";
        return new PlacedCheck(line, shell, ready.confine(shell), List.of(), List.of(note));
    }

    /**
     * For a check that nothing keeps out of the workspace: refuses it if it could lead there. Otherwise it adds a note
     * on any file that holds the workspace's path.
     */
    private PlacedCheck unredirected(WaysBack ways) {
        ways.find().ifPresent(way -> {
            boolean hasBubblewrap = !OperatingSystem.MAC && !OperatingSystem.WINDOWS;
            throw new Refusal(
                    way + (hasBubblewrap ? ", get bubblewrap working" : "") + ", or " + Advice.WRITE_IN_PLACE + ".");
        });
        List<String> doubts = ways.mention().stream()
                .map(file -> file + " names the workspace by its path. If the verify command followed that path,"
                        + " it saw the original there and not the private copy.")
                .toList();
        return new PlacedCheck(line, inner, outer, doubts, notesOnFailure);
    }
}
