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

/** What Codex's sandbox does to the machine around it. */
record CodexSandbox(CodexAccount account) {
    /** How bubblewrap begins its complaints. */
    static final String COMPLAINT = "bwrap:";

    /** While a command runs, these are made in each writable folder, to be mounted read-only. */
    private static final List<String> GUARDED = List.of(".agents", ".aws", ".codex", ".git");

    /** Why it can't start here. Calls no model. */
    Optional<String> fault() {
        VendorCli.Printed probe = account.cli().ask(account.variables(), "sandbox", "--", "true");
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
     * What a write would make, and leave behind if it is stopped. Codex guards a path that doesn't exist by putting an
     * empty file or folder there, or at the first missing folder above it.
     */
    List<Path> placeholders(AgentRun run) {
        Environment environment = account.cli().environment();
        Path directory = Folders.real(run.directory());
        Stream<Path> usual = Stream.of(directory, environment.tempDirectory(), Path.of("/tmp"))
                .flatMap(root -> GUARDED.stream().map(root::resolve));
        Stream<Path> usersOwn = new RunPermissions(
                        CodexSettings.of(environment, run.brief().origin()), run.brief())
                .guardedPaths(directory).stream().flatMap(Folders::upFrom).filter(path -> path.startsWith(directory));
        return Stream.concat(usual, usersOwn)
                .filter(path -> Files.notExists(path, LinkOption.NOFOLLOW_LINKS))
                .toList();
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
