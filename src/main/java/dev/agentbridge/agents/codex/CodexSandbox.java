package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Finds out why Codex's sandbox can't start, and removes the files that the sandbox leaves behind. */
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
    List<Path> placeholders(AgentRun run) {
        Environment environment = credentials.cli().environment();
        Path directory = Folders.real(run.directory());
        Stream<Path> usual = Stream.of(directory, environment.tempDirectory(), Path.of("/tmp"))
                .flatMap(CodexSandbox::guardedIn);
        Stream<Path> usersOwn = new RunPermissions(
                        CodexSettings.of(environment, run.brief().origin()), run.brief())
                .guardedPaths(directory).stream().flatMap(Folders::upFrom).filter(path -> path.startsWith(directory));
        return Stream.concat(usual, usersOwn)
                .filter(path -> Files.notExists(path, LinkOption.NOFOLLOW_LINKS))
                .toList();
    }

    static Stream<Path> guardedIn(Path writable) {
        return GUARDED.stream().map(writable::resolve);
    }

    static void remove(List<Path> placeholders) {
        for (Path path : placeholders) {
            try {
                if (Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS) && Files.size(path) == 0) {
                    Files.delete(path);
                }
                UserFiles.deleteIfEmpty(path);
            } catch (IOException e) {
                LoggerFactory.getLogger(CodexSandbox.class).debug("Left {} alone", path, e);
            }
        }
    }
}
