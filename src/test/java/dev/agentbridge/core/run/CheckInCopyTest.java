package dev.agentbridge.core.run;

import static dev.agentbridge.core.run.CheckedJobs.isolated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Decisions;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A check in a private copy must not pass because it reached the workspace, or because a path in it was rewritten. */
class CheckInCopyTest {
    private static final String BREAK = "echo 'def (' > src/sums.py";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @ValueSource(strings = {"cursor", "codex"})
    void anEnvironmentOutsideTheWorkspaceTestsTheCopy(String agent) throws InterruptedException {
        CheckedJobs.needBubblewrap(sandbox);
        // Only the script knows where the environment is.
        sandbox.write("test.sh", installedIn("../elsewhere/env") + "/bin/python -B -c 'import sums'");
        sandbox.write("pyproject.toml", "");

        Outcome broken = CheckedJobs.run(sandbox, BREAK, isolated(agent, "sh test.sh"));
        Outcome sound = CheckedJobs.run(sandbox, "echo 'a = 2' > src/sums.py", isolated(agent, "sh test.sh"));

        assertThat(broken.status()).isEqualTo(Status.VERIFY_FAILED);
        assertThat(broken.verification().outputTail()).contains("SyntaxError");
        assertThat(sound.status()).as(sound.toString()).isEqualTo(Status.OK);
    }

    @ParameterizedTest
    @CsvSource({
        "../env, active, python -c 'import sums'",
        "../env, named, ENV/bin/python -c 'import sums'",
        "../env, scripted, sh outer.sh",
        "../home/.cache/pypoetry/virtualenvs/sums-1, managed, sh test.sh"
    })
    void withoutBubblewrapSuchAResultIsHeldWithTheReason(String place, String how, String check)
            throws InterruptedException {
        CheckedJobs.breakBubblewrap(sandbox);
        Path environment = installedIn(place);
        sandbox.write("test.sh", "$HOME/.cache/pypoetry/virtualenvs/*/bin/python -c 'import sums'");
        sandbox.write("outer.sh", "sh inner.sh");
        sandbox.write("inner.sh", environment + "/bin/python -c 'import sums'");
        if (how.equals("active")) {
            sandbox.set("PATH", environment + "/bin:" + sandbox.bin() + ":/usr/bin:/bin");
        }

        Outcome job = CheckedJobs.run(sandbox, BREAK, isolated("cursor", check.replace("ENV", environment.toString())));

        assertThat(job.status()).isEqualTo(Status.FAILED);
        assertThat(job.standing()).isEqualTo(Changes.Standing.HELD);
        assertThat(job.ending().error()).contains(environment.toString(), "sums.pth", "inside the workspace");
        assertThat(sandbox.workspace().resolve("src/sums.py")).hasContent("a = 1");
    }

    @Test
    void aScriptOrALinkThatLeadsToTheWorkspaceTestsTheCopy() throws IOException, InterruptedException {
        CheckedJobs.needBubblewrap(sandbox);
        sandbox.write("test.sh", "cd " + sandbox.workspace() + " && grep good state");
        sandbox.write("outer.sh", "sh test.sh");
        sandbox.write("state", "good");
        Path tool = sandbox.write("tool", "#!/bin/sh\nexit 0\n");
        tool.toFile().setExecutable(true);
        Files.createSymbolicLink(sandbox.bin().resolve("linked"), tool);

        for (String check : List.of("sh test.sh", "for f in t*.sh; do sh $f; done", "linked")) {
            Outcome job = CheckedJobs.run(sandbox, "echo bad > state; echo 'exit 1' > tool", isolated("cursor", check));

            assertThat(job.status()).as(check).isEqualTo(Status.VERIFY_FAILED);
        }
        CheckedJobs.breakBubblewrap(sandbox);
        for (String check : List.of("sh test.sh", "sh outer.sh", "for f in t*.sh; do sh $f; done", "linked")) {
            Outcome job = CheckedJobs.run(sandbox, "echo bad > state", isolated("cursor", check));

            assertThat(job.ending().error()).contains("could not run", "the original instead");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', quoteCharacter = '^', textBlock = """
            touch made              @ ! grep -q ROOT run.sh                       @ VERIFY_FAILED
            touch made              @ ! cat ROOT/run.sh | grep -F -m 1 "ROOT/data" @ VERIFY_FAILED
            touch made              @ ! git grep -q --untracked -e 'cat ROOT/data' @ VERIFY_FAILED
            echo $PWD/data > run.sh @ ! grep -q ROOT run.sh                       @ VERIFY_FAILED
            echo $PWD/more > run.sh @ grep -q ROOT/more ROOT/run.sh               @ OK
            echo data > run.sh      @ cd ROOT && ! grep -rq -- ROOT run.sh        @ OK
            touch made              @ cd ROOT && test -f run.sh -a -f ROOT/made   @ OK
            touch made              @ ! ls | xargs -r grep -q ROOT/data           @ VERIFY_FAILED
            touch made              @ ! find . -name '*.sh' -exec grep -s ROOT/data {} + @ VERIFY_FAILED
            touch made              @ test -z "$(cat r* | sed -n '\\,ROOT/data,p')" @ FAILED
            touch made              @ test -z "$(sed -n '\\,ROOT/data,p' run.sh)" @ FAILED
            """)
    void aPathThatIsSearchedForIsFoundAsItWouldBeAfterLanding(String work, String check, Status status)
            throws InterruptedException {
        CheckedJobs.breakBubblewrap(sandbox);
        sandbox.write("run.sh", "cat " + sandbox.workspace() + "/data\n");

        Outcome job = CheckedJobs.run(
                sandbox,
                work,
                isolated("cursor", check.replace("ROOT", sandbox.workspace().toString())));

        assertThat(job.status()).as(job.toString()).isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({
        "NOTES.md, sh test.sh",
        ".vscode/settings.json, sh test.sh",
        ".eslintcache, sh test.sh",
        "settings.py, grep -q good state"
    })
    void withoutBubblewrapAPathThatTheCheckWontFollowHoldsNothing(String file, String check)
            throws InterruptedException {
        CheckedJobs.breakBubblewrap(sandbox);
        sandbox.write("test.sh", "grep good state");
        sandbox.write(file, sandbox.workspace().toString());

        assertThat(CheckedJobs.run(sandbox, "echo good > state", isolated("cursor", check))
                        .status())
                .isEqualTo(Status.OK);
    }

    @ParameterizedTest
    @CsvSource({
        "build/Makefile, sh test.sh",
        "build/debug/CMakeCache.txt, sh test.sh",
        "build/a/b/c/build.ninja, sh test.sh build/a/b/c",
        "../outside/CMakeCache.txt, sh test.sh ../outside",
        "files.txt, sh test.sh",
        "files.txt, cat files.txt | xargs grep good"
    })
    void aListOfPathsOrAGeneratedBuildFileLeadsNoCheckToTheWorkspace(String file, String check)
            throws InterruptedException {
        CheckedJobs.needBubblewrap(sandbox);
        sandbox.write(".gitignore", "build\n");
        sandbox.write("state", "good");
        sandbox.write(file, sandbox.workspace() + "/state\n");
        sandbox.write(
                "test.sh",
                "grep good $(cat "
                        + file.replace("build", "b*d")
                                .replace("..", sandbox.root().toString())
                                .replace("outside", "o*e")
                        + ")");
        check = check.replace("..", sandbox.root().toString());

        Outcome redirected = CheckedJobs.run(sandbox, "echo bad > state", isolated("cursor", check));
        CheckedJobs.breakBubblewrap(sandbox);
        Outcome held = CheckedJobs.run(sandbox, "echo bad > state", isolated("cursor", check));

        assertThat(redirected.status()).isEqualTo(Status.VERIFY_FAILED);
        assertThat(held.ending().error()).contains("could not run", file.replace("..", ""));
        assertThat(Decisions.asCommands(held, "agent-bridge")).contains("--force");
    }

    @Test
    void theAgentIsToldBothPathsAndTheReceiptShowsWhatRan() throws InterruptedException {
        Path root = sandbox.workspace();
        Rig rig = CheckedJobs.rig(sandbox, "touch made");

        Outcome job = rig.submit(isolated("cursor", "ls " + root).task("Remove the string " + root + "/data"))
                .await();

        Path copy = rig.started.get(0).relocation().copy();
        assertThat(rig.started.get(0).task()).contains(copy + "/data", "project " + root, "as text");
        assertThat(job.verification().command()).isEqualTo("ls " + copy);
        assertThat(job.subject().verify()).isEqualTo("ls " + root);
    }

    /** Makes a virtual environment with an editable install of the workspace, as pip leaves it. */
    private Path installedIn(String place) {
        Path environment = sandbox.workspace().resolve(place).normalize();
        sandbox.write("src/sums.py", "a = 1\n");
        String script = "python3 -m venv --without-pip $0 && cd $0/lib/*/site-packages && echo $1/src > sums.pth";
        Sandbox.Finished made = sandbox.run(
                sandbox.command(List.of(
                        "sh",
                        "-c",
                        script,
                        environment.toString(),
                        sandbox.workspace().toString())),
                "");
        assertThat(made.exitCode()).as(made.stderr()).isZero();
        return environment;
    }
}
