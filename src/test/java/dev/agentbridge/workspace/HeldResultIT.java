package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Results that must not land by themselves, and a person or a client who then lands them. */
class HeldResultIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);
    private ScriptedWriter writer;

    @BeforeEach
    void startServer() {
        scene.sh(
                "echo 'export a' > index.js; commit; git config user.name User; git config user.email user@example.invalid");
        writer = ScriptedWriter.here(sandbox);
    }

    @Test
    void twoJobsThatAddALineAtOnePlaceAreLandedWithTwoCommandsAndAnEdit() {
        McpClient.Result first = writer.write("echo 'export b' >> index.js", "hold", true);
        McpClient.Result second = writer.write("echo 'export c' >> index.js", "hold", true);
        assertThat(sandbox.runHere("status").stdout()).contains(first.jobId(), second.jobId(), "expires");

        assertThat(sandbox.runHere("apply", first.jobId()).exitCode()).isZero();
        // This try is not needed. It shows what a person is told who doesn't know of the conflict yet.
        Sandbox.Finished conflict = sandbox.runHere("apply", second.jobId());
        Sandbox.Finished marked = sandbox.runHere("apply", second.jobId(), "--markers");

        assertThat(conflict.exitCode()).isOne();
        assertThat(conflict.stderr())
                .contains(
                        "job " + first.jobId() + " has changed it",
                        "export b",
                        "export c",
                        second.jobId() + " --markers")
                .doesNotContain("To apply: ");
        assertThat(marked.exitCode()).as(marked.stderr()).isZero();
        assertThat(scene.sh("cat index.js"))
                .isEqualTo("export a\n<<<<<<< workspace\nexport b\n=======\nexport c\n>>>>>>> job " + second.jobId()
                        + "\n");
        assertThat(scene.sh("sed -i '/^[<=>]/d' index.js; cat index.js")).isEqualTo("export a\nexport b\nexport c\n");
        assertThat(writer.agent().calls()).hasSize(2);
    }

    @Test
    void whatIsEditedInTheOpenFolderLandsOnABranchAndBadOptionsLeaveItHeld() {
        String id = writer.write("echo 'export b' >> index.js", "hold", true).jobId();

        Sandbox.Finished open = sandbox.runHere("open", "last");
        assertThat(open.exitCode()).as(open.stderr()).isZero();
        scene.sh("cd " + StandIn.quote(open.stdout().strip()) + "; grep 'export b' index.js; echo mine > notes");
        assertThat(sandbox.runHere("apply", id, "--markers", "--branch", "work").exitCode())
                .isEqualTo(2);
        Sandbox.Finished branched = sandbox.runHere("apply", "last", "--branch", "work");

        assertThat(branched.stdout()).contains("on the new branch work");
        assertThat(scene.sh("git status --short; git show work:index.js work:notes"))
                .isEqualTo("export a\nexport b\nmine\n");
    }

    @Test
    void onlyForceLandsAFailedCheck() {
        McpClient.Result job = writer.write("echo 1 > new", "isolate", true, "verify", "false");

        assertThat(writer.control("apply", job).status()).isEqualTo("verify_failed");
        assertThat(writer.control("apply", job).status()).isEqualTo("verify_failed");
        assertThat(sandbox.workspace().resolve("new")).doesNotExist();
        assertThat(writer.control("apply", job, "force", true).text()).contains("Landed", "Verify had failed");
        assertThat(sandbox.workspace().resolve("new")).exists();
    }

    @Test
    void aSlowCheckOutlivesTheCallAndCanBeCancelledOrFollowed() {
        Path gate = sandbox.write(sandbox.root().resolve("gate"), "");
        String check = "until [ -e " + StandIn.quote(gate) + " ]; do sleep 0.05; done";
        McpClient.Result job = writer.write("echo 1 > new", "hold", true, "verify", check);
        scene.sh("rm ../gate; echo edited > other");
        sandbox.set("AGENT_BRIDGE_WAIT_SECONDS", 1);
        McpClient impatient = McpClient.startHere(sandbox);

        McpClient.Result running = impatient.call("job_control", "job_id", job.jobId(), "action", "apply");
        assertThat(running.status()).isEqualTo("running");
        assertThat(sandbox.runJar("cancel", job.jobId()).stdout()).contains(running.jobId() + " is cancelled");
        assertThat(sandbox.workspace().resolve("new")).doesNotExist();

        running = impatient.call("job_control", "job_id", job.jobId(), "action", "apply");
        scene.sh("touch ../gate");
        assertThat(writer.client().call("job_result", "job_id", running.jobId()).text())
                .contains("Landed the changes to 1 file", "status: ok");
        assertThat(sandbox.workspace().resolve("new")).exists();
    }

    @Test
    void aResultIsHeldAfterACheckoutAndDuringARebaseAndCostsNoRetry() {
        scene.sh(
                "git checkout -qb side; echo side > index.js; commit; git checkout -q main; echo main > index.js; commit");

        McpClient.Result moved =
                writer.write("echo 1 > first\n" + asUser("git checkout -q side"), "isolate", true, "retries", 2);
        McpClient.Result rebasing = writer.write(
                "echo 2 > second\n" + asUser("git rebase main > /dev/null 2>&1"), "isolate", true, "retries", 2);

        assertThat(moved.text()).contains("status: conflict", "began on the branch main", "now on the branch side");
        assertThat(rebasing.text()).contains("status: conflict", "in the middle of a rebase");
        assertThat(writer.control("apply", rebasing).text()).contains("in the middle of a rebase");
        assertThat(writer.agent().calls()).hasSize(2);
        scene.sh("git rebase --abort; test ! -e first; test ! -e second");
        assertThat(writer.control("apply", rebasing).status()).isEqualTo("ok");
        assertThat(writer.control("apply", moved).text()).contains("Landed", "began on the branch main");
    }

    @Test
    void aDatabaseInUseIsNeitherLandedOnNorUndone() throws IOException, InterruptedException {
        Assumptions.assumeTrue(Files.isExecutable(Path.of("/usr/bin/python3")));
        String connect = "import sqlite3; db = sqlite3.connect('dev.db', isolation_level=None); ";
        String python = "/usr/bin/python3 -c \"" + connect + "%s\"";
        scene.sh("echo '*.db-*' > .gitignore; "
                + python.formatted(
                        "db.execute('pragma journal_mode=wal'); db.execute('create table mine(x)'); db.close()"));
        String addTable = python.formatted("db.execute('create table %s(x)'); db.close()");
        McpClient.Result inPlace = writer.write(addTable.formatted("earlier"));
        Process app = sandbox.start(sandbox.command(List.of(
                "/usr/bin/python3",
                "-c",
                connect + "db.execute('select * from mine'); open('../ready', 'w'); input();"
                        + " db.execute('insert into mine values(1)'); db.close()")));
        Waits.untilExists(sandbox.root().resolve("ready"));

        McpClient.Result isolated = writer.write(addTable.formatted("later"), "isolate", true);
        McpClient.Result undo = writer.control("undo", inPlace);
        app.getOutputStream().write('\n');
        app.getOutputStream().close();

        assertThat(isolated.text()).contains("status: conflict", "dev.db (a program is writing to it");
        assertThat(undo.text()).contains("dev.db (a program is writing to it");
        assertThat(app.waitFor()).isZero();
        assertThat(
                        scene.sh(
                                python.formatted(
                                        "print(db.execute('pragma integrity_check').fetchall(), db.execute('select * from mine').fetchall())")))
                .isEqualTo("[('ok',)] [(1,)]\n");
    }

    @Test
    void aRunningJobIsNotPrunedAfterALongSleep() {
        int call = writer.send("echo 1 > new\n" + StandIn.waitFor(sandbox.root().resolve("gate")), "isolate", true);
        Path copy = writer.agent().call(1).workingDirectory();
        Waits.untilExists(copy.resolve("new"));
        // Each server prunes at most once an hour, and the first has to be done with that.
        Waits.untilExists(sandbox.state().resolve("pruned"));
        scene.sh("cd ~/.agent-bridge; find pruned jobs running snapshots -exec touch -d '8 days ago' {} +");

        sandbox.runHere("ask", "cursor", "Anything.");
        scene.sh("test -n \"$(find ~/.agent-bridge/pruned -mtime -1)\"; touch ../gate");

        McpClient.Result job = writer.client().result(call);
        assertThat(job.receipt()).contains("status: ok", "landed from a private copy");
        assertThat(sandbox.runHere("jobs", job.jobId()).stderr()).contains("echo 1 > new");
    }

    @Test
    void aFullDiskIsNoConflictAndCostsNoRetry() {
        String small = "mount -t tmpfs -o size=256k small \"$1\" || exit 1; cd \"$1\"; shift; exec \"$@\"";
        List<String> command = new ArrayList<>(List.of(
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                small,
                "sh",
                sandbox.workspace().toString()));
        Assumptions.assumeTrue(sandbox.run(
                                sandbox.command(Stream.concat(command.stream(), Stream.of("true"))
                                        .toList()),
                                "")
                        .exitCode()
                == 0);
        command.addAll(sandbox.jarCommand(
                List.of(), "ask", "cursor", "--write", "--isolate", "--retries", "2", "Run:\n$ seq 100000 > big\n"));

        Sandbox.Finished ask = sandbox.run(sandbox.command(command), "");

        assertThat(ask.stderr()).contains("status: failed", "No space left", "held");
        assertThat(writer.agent().calls()).hasSize(1);
    }

    @Test
    void statsTellAHeldResultFromAnUndoneOne() {
        writer.write("echo 1 > held", "hold", true);
        writer.control("apply", writer.write("echo 1 > kept", "hold", true));

        assertThat(Jsons.parse(sandbox.runHere("stats", "--json").stdout()).at("/by_agent/cursor/writes"))
                .isEqualTo(Jsons.object("kept", 1, "undone", 0, "not_landed", 1, "failed_check", 0, "total", 2));
    }

    /** Has the stand-in act as the user, in the workspace, whose path is spelt so that the task doesn't name it. */
    private static String asUser(String command) {
        return "(cd \"$(dirname \"$HOME\")/workspace\" && " + command + "); true";
    }
}
