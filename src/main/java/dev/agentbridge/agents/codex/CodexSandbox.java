package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.store.Placeholders;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds out why Codex's sandbox can't start, and which files it leaves behind. */
record CodexSandbox(CodexCredentials credentials) {
    /** The prefix of the error messages of bubblewrap, the program that Codex uses as its sandbox on Linux. */
    static final String COMPLAINT = "bwrap:";

    /** While a command runs, Codex creates these in each writable folder, so that it can mount them read-only. */
    private static final List<String> GUARDED = List.of(".agents", ".aws", ".codex", ".git");

    /**
     * Returns why the sandbox can't start on this machine, or empty if bubblewrap reports no error. No model is called.
     */
    Optional<String> fault() {
        VendorCli.Printed probe = credentials.cli().ask(credentials.variables(), "sandbox", "--", "true");
        return probe.stderr()
                .lines()
                .filter(line -> !probe.succeeded() && line.startsWith(COMPLAINT))
                .findFirst()
                .map(CodexSandbox::explain);
    }

    static String explain(String complaint) {
        return "Codex's sandbox can't start, so none of its commands or edits can run ("
                + Excerpts.firstLine(complaint, 200)
                + "). Allow unprivileged user namespaces on this machine, or ask another agent.";
    }

    /**
     * Returns the placeholders that Codex would create during a write, and would leave behind if it were stopped. Codex
     * protects a path that doesn't exist by putting an empty file or folder there, or at the first missing folder above
     * it.
     */
    Placeholders.Kinds placeholders(AgentRun run) {
        Environment environment = credentials.cli().environment();
        Path directory = Folders.real(run.directory());
        RunPermissions permissions =
                new RunPermissions(CodexSettings.of(environment, run.brief().origin()), run.brief());
        Stream<Path> usual = Stream.concat(Stream.of(directory), permissions.writablePaths(directory).stream())
                .flatMap(CodexSandbox::guardedIn);
        Stream<Path> usersOwn = permissions.guardedPaths(directory).stream()
                .flatMap(Folders::upFrom)
                .filter(path -> path.startsWith(directory));
        return new Placeholders.Kinds(Stream.concat(usual, usersOwn).toList(), directory, List.of());
    }

    static Stream<Path> guardedIn(Path writable) {
        return GUARDED.stream().map(writable::resolve);
    }

    /**
     * On Windows, Codex can't write until a kind of sandbox is named. If the user has named none, this returns the one that
     * needs no administrator rights.
     */
    static Optional<String> kindOnWindows(VendorCli cli) {
        return OperatingSystem.WINDOWS
                        && CodexCredentials.of(cli)
                                .config()
                                .at("/windows/sandbox")
                                .isMissingNode()
                ? Optional.of("unelevated")
                : Optional.empty();
    }
}
