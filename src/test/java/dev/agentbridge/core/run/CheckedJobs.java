package dev.agentbridge.core.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.testing.Sandbox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** Makes write jobs with a check, whose agent is a shell script that runs outside any sandbox. */
final class CheckedJobs {
    static final String NO_NAMESPACES = "bwrap: No permissions to create new namespace";

    private CheckedJobs() {}

    static Rig rig(Sandbox sandbox, String script) {
        return rig(sandbox, (agent, brief, directory, observer, cancellation) -> {
            Sandbox.Finished work = sandbox.run(
                    sandbox.command(List.of("/bin/sh", "-ec", script)).directory(directory.toFile()), "");
            assertThat(work.exitCode()).as(work.stderr()).isZero();
            return Rig.ok();
        });
    }

    /** The rig gets the real time, since with a clock years ahead it would prune a copy that is in use. */
    static Rig rig(Sandbox sandbox, Rig.Script agent) {
        Rig rig = new Rig(sandbox, 1, agent);
        rig.now = Instant.now();
        return rig;
    }

    static JobRequestBuilder write(String agent, String verify) {
        return Rig.request("task").agent(agent).access(Access.FULL).verify(verify);
    }

    static JobRequestBuilder isolated(String agent, String verify) {
        return write(agent, verify).isolation(Isolation.LAND);
    }

    static Outcome run(Sandbox sandbox, String script, JobRequestBuilder request) throws InterruptedException {
        return rig(sandbox, script).submit(request).await();
    }

    static void needBubblewrap(Sandbox sandbox) {
        Path program = Path.of("/usr/bin/bwrap");
        List<String> probe =
                List.of(program.toString(), "--ro-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "true");
        assumeTrue(
                Files.exists(program) && sandbox.run(sandbox.command(probe), "").exitCode() == 0,
                "bubblewrap can't start here");
    }

    /** Puts a bubblewrap on the PATH that fails as it does on a machine without user namespaces. */
    static void breakBubblewrap(Sandbox sandbox) {
        sandbox.write(sandbox.bin().resolve("bwrap"), "#!/bin/sh\necho '" + NO_NAMESPACES + "' >&2\nexit 1\n")
                .toFile()
                .setExecutable(true);
    }
}
