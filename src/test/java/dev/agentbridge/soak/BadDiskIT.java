package dev.agentbridge.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When nothing can be stored, the answer still arrives through every door, with a warning. */
@EnabledOnOs(OS.LINUX)
class BadDiskIT {
    /** Puts the home and the temporary directory on tiny file systems that only the server sees, and fills them. */
    private static final String FILL = """
            for directory in "$HOME" "$TMPDIR"; do
              mount -t tmpfs -o size=64k full "$directory" || exit 1
              cat /dev/zero > "$directory/filler" 2> /dev/null
            done
            exec "$@"
            """;

    private static final List<String> FULL = List.of("unshare", "--map-root-user", "--mount", "sh", "-c", FILL, "sh");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @EnumSource
    void aFullDisk(Door door) throws Exception {
        assertAnswers(door, FULL, "No space left");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cursor", "claude"})
    void anEditorsServersAreLeftOutWhenTheDiskIsFull(String agent) throws Exception {
        assumeAllowed(FULL);
        try (StandIns standIns = new StandIns(sandbox)) {
            Call withServers = new Call(1, Call.Act.ANSWER, Call.Conduct.WAIT, false, 0, 0);

            assertThat(new SoakedAcp(sandbox, FULL, agent)
                            .send(withServers)
                            .reply()
                            .get()
                            .text())
                    .contains(withServers.answer(), "so the agent ran without them");
            assertThat(standIns.survivors()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aReadOnlyHome(Door door) throws Exception {
        Files.setPosixFilePermissions(sandbox.home(), PosixFilePermissions.fromString("r-x------"));
        // Root ignores permissions until it gives up the right to.
        List<String> wrapper = Files.isWritable(sandbox.home())
                ? List.of("setpriv", "--bounding-set=-dac_override", "--inh-caps=-all")
                : List.of();
        assertAnswers(door, wrapper, "permission denied");
    }

    private void assumeAllowed(List<String> wrapper) {
        List<String> trial = new ArrayList<>(List.of("env"));
        trial.addAll(wrapper);
        trial.add("true");
        assumeTrue(sandbox.run(sandbox.command(trial), "").exitCode() == 0, "This system doesn't allow " + wrapper);
    }

    private void assertAnswers(Door door, List<String> wrapper, String cause) throws Exception {
        assumeAllowed(wrapper);
        sandbox.write("README", "text");
        sandbox.commitAll();
        try (StandIns standIns = new StandIns(sandbox)) {
            Server server = door.open(sandbox, wrapper, false);
            // Reads and writes, for both agents over MCP, and both whole and streamed through the proxy.
            for (int number = 0; number < 4; number++) {
                Call call = new Call(
                        number,
                        Call.Act.ANSWER,
                        Call.Conduct.WAIT,
                        number >= 2,
                        0,
                        List.of(2, 5, 1, 6).get(number));
                if (call.write()) {
                    assertThat(server.send(call)
                                    .reply()
                                    .handle((reply, error) -> reply + " " + error)
                                    .get())
                            .contains("The write was not started", cause, "without_undo");
                    continue;
                }
                Server.Reply reply = server.send(call).reply().get();

                assertThat(reply.status()).as("%s: %s", call, reply.text()).isEqualTo("ok");
                assertThat(reply.text()).contains(call.answer());
                if (door == Door.PROXY) {
                    Waits.until(
                            "the terminal warns",
                            () -> server.stderr().contains("#" + (call.number() + 1) + " Warning: "));
                }
                assertThat(door == Door.PROXY ? server.stderr() : reply.text()).contains("Warning: ", cause);
            }
            assertThat(sandbox.workspace().resolve("file-3.txt")).doesNotExist();
            assertThat(standIns.survivors()).isEmpty();
        }
    }
}
