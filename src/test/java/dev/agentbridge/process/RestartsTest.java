package dev.agentbridge.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestartsTest {
    /** Writes down where and how it was started, and then stays unless it is told not to. */
    private static final String SERVER = """
            printf '%s|' "$PWD" "$PORT" "$@" > "$OUT.new"; mv "$OUT.new" "$OUT"
            [ -n "$ONCE" ] || sleep 120
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theCommandStartsTheServerAsItWasAndNothingElseOfTheAgentsLine() throws IOException {
        sandbox.write("my web/serve.sh", SERVER);
        Path out = sandbox.root().resolve("out");
        sandbox.set("OUT", out);

        List<EndedProcess> ended = leftBy(
                "touch once; (cd 'my web' && PORT=4000 sh serve.sh \"it's\" '$HOME;' '' 'a\n\u001b!b' | cat; true) &");

        Files.move(out, Path.of(out + ".1"));
        assertThat(ended).hasSize(1);
        String line = Shell.lineForUser(ended.get(0).restart(), sandbox.workspace());
        assertThat(line).doesNotContain("touch", "cat", "\n", "\u001b").contains("my web' && PORT=4000 sh serve.sh");
        sandbox.run(sandbox.set("ONCE", "1").command(List.of("bash", "-c", line)), "");
        assertThat(out).hasSameBinaryContentAs(Path.of(out + ".1")).content().contains("my web|4000|it's|$HOME;||a\n");
    }

    @Test
    void secretsAreHiddenInTheNameAndInTheCommand() {
        sandbox.write("serve.sh", SERVER);
        sandbox.write("tls.key", "from-a-file");
        sandbox.set("OUT", sandbox.root().resolve("out"));

        List<EndedProcess> ended =
                leftBy("DB_PASSWORD=hunter2 SEED=$(cat tls.key) sh serve.sh --token abc --api-key=def"
                        + " --key tls.key postgres://me:Zq81xw7Lp@db.acme.io/app &");

        assertThat(ended.toString())
                .doesNotContain("hunter2", "from-a-file", "abc", "def", "Zq81xw7Lp")
                .contains("DB_PASSWORD=[REDACTED]", "SEED=[REDACTED]", "--key tls.key", "db.acme.io");
    }

    @Test
    void aLoopInTheBackgroundGetsNoCommandForItsPresentStep() {
        sandbox.set("OUT", sandbox.root().resolve("out"));

        assertThat(leftBy("while touch \"$OUT\"; do sleep 120; done &"))
                .extracting(EndedProcess::restart)
                .containsOnlyNulls()
                .hasSize(1);
    }

    @Test
    void withoutProcTheFolderAndTheWordsAreFoundToo() {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/lsof")) || Files.isExecutable(Path.of("/usr/sbin/lsof")));
        Process server = sandbox.start(sandbox.set("PORT", "4000").command(List.of("sh", "-c", "read line", "a b")));

        SeenProcess.Start start = new PsTable().startsOf(List.of(server.pid())).get(server.pid());

        assertThat(start.words()).containsExactly("sh", "-c", "read line", "a b");
        assertThat(start.directory()).isEqualTo(sandbox.workspace().toString());
        assertThat(start.variables()).containsEntry("PORT", "4000");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            npm run dev             | npm run dev
            npm run dev --port 3000 | npm run dev -- --port 3000
            npm exec vite --open    | npm exec -- vite --open
            next-server (v15.0.0)   |
            """)
    void aTitleGivesACommandOnlyWhereItIsNpms(String title, String command) {
        sandbox.standIn("npm", "");
        List<SeenProcess> tree = List.of(seen(2, 1, false, title), seen(3, 2, false, "sh", "-c", "vite"));

        assertThat(lines(tree, "")).containsExactly(command);
    }

    @Test
    void ofTheAgentsOwnChildrenOnlyItsCommandsAreOffered() {
        List<SeenProcess> tree = List.of(
                seen(2, 1, true, "cat", "--serve-mcp"),
                seen(3, 1, true, "bash", "-c", "source snapshot && eval 'sleep 5'"),
                seen(4, 3, false, "sleep", "5"),
                seen(5, 1, true, "sleep", "6"));

        assertThat(lines(tree, "sleep 6")).containsExactly(null, "sleep 5", "sleep 6");
    }

    @Test
    void aProgramFromAnotherPathIsGivenByItsPath() {
        Path own = sandbox.standIn("sleep", "").executable();
        SeenProcess process = seen(2, 1, false, "sleep", "5");

        assertThat(new Restarts(List.of(), Map.of("PATH", "/usr/bin:/bin"))
                        .of(List.of(process))
                        .get(0)
                        .restart()
                        .words())
                .containsExactly(own.toString(), "5");
    }

    @Test
    void whatTheShellFilledInIsHiddenWhereverItStands() {
        sandbox.write("serve.sh", SERVER);
        sandbox.write("values", "A=sword; B=fishes; C=marlin");
        sandbox.set("OUT", sandbox.root().resolve("out"));

        List<EndedProcess> ended = leftBy(". ./values; PG=\"x $A\" sh serve.sh -p$B --id \"$C\" $PWD/values &");

        assertThat(ended.toString()).doesNotContain("sword", "fishes", "marlin");
        assertThat(Shell.lineForUser(ended.get(0).restart(), sandbox.workspace()))
                .isEqualTo("PG='[REDACTED]' sh serve.sh '-p[REDACTED]' --id '[REDACTED]' " + sandbox.workspace()
                        + "/values");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bash -c '. ./values; exec sh serve.sh --pin $A --id $(cat id) dev' &", "sh start.sh &"})
    void whatAnInnerShellFilledInIsHiddenToo(String line) {
        sandbox.write("serve.sh", SERVER);
        sandbox.write("start.sh", "# It's quick.\n. ./values\nexec sh serve.sh --pin $A --id \"$(cat id)\" dev\n");
        sandbox.write("values", "A=sword");
        sandbox.write("id", "marlin");
        sandbox.set("OUT", sandbox.root().resolve("out"));

        assertThat(leftBy(line).toString())
                .contains("sh serve.sh --pin [REDACTED] --id [REDACTED] dev")
                .doesNotContain("sword", "marlin");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bin/dev &", "cat id | xargs sh serve.sh --id &"})
    void whatXargsOrAScriptOfAnyNameFilledInIsHidden(String line) {
        sandbox.write("serve.sh", SERVER);
        sandbox.write("bin/dev", "#!/usr/bin/env bash\nexec sh serve.sh --id \"$(cat id)\"\n");
        SeenProcess server = seen(2, 1, false, "sh", "serve.sh", "--id", "marlin");

        assertThat(lines(List.of(server), line)).containsExactly("sh serve.sh --id '[REDACTED]'");
    }

    @Test
    void aVariableIsGivenOnlyWithTheValueThatWasTypedOrTheFolderThatWasMeant() {
        sandbox.write("serve.sh", SERVER);
        sandbox.write("values", "export TENANT=sword");
        sandbox.set("OUT", sandbox.root().resolve("out"));

        List<EndedProcess> ended = leftBy("TENANT=test true; . ./values; LIB=$PWD N=$((1+2)) sh serve.sh &");

        assertThat(ended.get(0).restart().variables()).containsExactly("LIB=" + sandbox.workspace(), "N=3");
        assertThat(ended.get(0).restart().withText(any -> "[REDACTED]").variables())
                .containsExactly("LIB=[REDACTED]", "N=[REDACTED]");
    }

    @Test
    void theOptionForRedissPasswordMeansSomethingElseToOtherPrograms() {
        assertThat(SecretWords.hiddenIn("/bin/redis-cli -h db -a hunter monitor", "/"))
                .endsWith("-a [REDACTED] monitor");
        assertThat(SecretWords.hiddenIn("serve -a localhost --auth none", "/")).doesNotContain("REDACTED");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            cat --requirepass hunter         | cat --requirepass [REDACTED]
            cat -u admin:hunter              | cat -u admin:[REDACTED]
            cat --user=admin:hunter          | cat --user=admin:[REDACTED]
            cat -H 'X-Api-Key: hunter two'   | cat -H X-Api-Key: [REDACTED]
            cat -u 1000:1000 --bypass cache  | cat -u 1000:1000 --bypass cache
            cat -H 'Accept: text/html'       | cat -H Accept: text/html
            """)
    void aTypedPasswordIsKnownByItsPlace(String line, String shown) {
        String[] words =
                ShellWords.all(line).stream().map(ShellWords.Word::value).toArray(String[]::new);

        List<EndedProcess> ended = new Restarts(List.of(line), Map.of())
                .of(
                        List.of(seen(2, 1, false, words)),
                        List.of(new UnfinishedCommand("true; " + line.replace("cat", "tac"), "/")));

        assertThat(ended.get(0).commandLine()).isEqualTo(shown);
        assertThat(ended).hasSize(2).asString().doesNotContain("hunter", "two");
    }

    @Test
    void aCommandThatNeverCompletedIsNamedOnce() {
        List<UnfinishedCommand> open = List.of(
                new UnfinishedCommand("cd web && sleep 5", "/"),
                new UnfinishedCommand("PORT=1 npm run dev", "/web"),
                new UnfinishedCommand("make | tee log", "/"),
                new UnfinishedCommand("vite", null));

        assertThat(new Restarts(List.of(), sandbox.environment().variables())
                        .of(List.of(seen(2, 1, false, "sleep", "5")), open))
                .extracting(ended ->
                        ended.restart() == null ? null : Shell.lineForUser(ended.restart(), sandbox.workspace()))
                .containsExactly("sleep 5", "cd /web && PORT=1 npm run dev", "cd / && bash -c 'make | tee log'", null);
    }

    private List<String> lines(List<SeenProcess> tree, String typed) {
        return new Restarts(List.of(typed), sandbox.environment().variables())
                .of(tree).stream()
                        .map(ended -> ended.restart() == null
                                ? null
                                : Shell.lineForUser(ended.restart(), sandbox.workspace()))
                        .toList();
    }

    private SeenProcess seen(long pid, long parent, boolean childOfProgram, String... words) {
        SeenProcess.Start start = new SeenProcess.Start(
                List.of(words),
                sandbox.workspace().toString(),
                sandbox.environment().variables(),
                false,
                "",
                "");
        return new SeenProcess(pid, parent, childOfProgram, String.join(" ", words), start);
    }

    /** Runs a line as an agent's shell would, and ends what it leaves once that has written to {@code $OUT}. */
    private List<EndedProcess> leftBy(String line) {
        Map<String, String> given = sandbox.environment().variables();
        String script = line + "\nuntil [ -e \"$OUT\" ]; do :; done";
        try {
            Supervised run = sandbox.processes()
                    .start(
                            new Command(List.of("/bin/sh", "-c", script), sandbox.workspace(), given),
                            new Scripts(),
                            new Supervision(1000, false, any -> false));
            return new Restarts(List.of(line), given)
                    .of(run.await(Waits.PATIENCE, new Cancellation()).ended());
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
