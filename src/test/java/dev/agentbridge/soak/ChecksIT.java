package dev.agentbridge.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Shows that each of the soak's checks can fail, by planting what it looks for beside a sound job. */
@EnabledOnOs(OS.LINUX)
class ChecksIT {
    private static final Call ANSWER = new Call(1, Call.Act.ANSWER, Call.Conduct.WAIT, false, 0, 1);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theAuditFindsEachPlantedFault() throws Exception {
        try (StandIns standIns = new StandIns(sandbox)) {
            Server server = Door.MCP.open(sandbox, List.of(), false);
            String id = server.send(ANSWER).reply().get().jobId();
            server.end(Call.Conduct.VANISH);
            Path log = sandbox.state().resolve("log.jsonl");
            Path record = sandbox.state().resolve("jobs/" + id + "/job.json");
            String row = Files.readString(log);
            assertThat(Audit.of(sandbox, standIns, Set.of(id))).isEmpty();

            assertFound(standIns, log, "", "log:");
            assertFound(standIns, log, row + row, "log:");
            assertFound(standIns, log, row.replace("\"ok\"", "\"failed\""), "log:");
            assertFound(standIns, log, row + row.replace(id, "unknown"), "record:");
            assertFound(standIns, log, row + "{\"torn", "record:");
            assertFound(standIns, log, row.replace("}\n", ",\"files_changed\":1,\"landed\":false}\n"), "landing:");
            assertFound(standIns, log, "{\"handed_over_to\":\"claude\"," + row.substring(1) + row, "log:");
            String unlogged = "\"handedOverFrom\":[{\"status\":\"CANCELLED\"}]";
            assertFound(standIns, record, Files.readString(record).replace("\"handedOverFrom\":[]", unlogged), "log:");
            assertFound(standIns, record, Files.readString(record).replace("\"OK\"", "\"RUNNING\""), "running:");
            assertFound(standIns, record, "", "record:");
            assertFound(standIns, sandbox.state().resolve("running/" + id), "", "running:");
            assertFound(standIns, sandbox.state().resolve("sessions/a.json"), "{}{", "record:");
            assertFound(standIns, sandbox.state().resolve("acp/turn-1.jsonl"), "{\n{}\n", "record:");
            assertFound(standIns, sandbox.state().resolve("sessions/.a.json.1.tmp"), "", "temp:");
            assertFound(standIns, sandbox.temp().resolve("left"), "", "temp:");
            assertThat(Audit.of(sandbox, standIns, Set.of("told"))).containsExactly("record: job told is not stored");

            // With no server above it, nothing ends the three children of the verify stand-in.
            sandbox.run(sandbox.command(List.of(sandbox.bin().resolve("verify").toString())), "");
            Waits.until("the children are noted", () -> standIns.survivors().size() == 3);
            assertThat(Audit.of(sandbox, standIns, Set.of()))
                    .hasSize(3)
                    .allMatch(fault -> fault.startsWith("process:"));
        }
    }

    @Test
    void aJobThatStaysShowsAsGrowth() throws Exception {
        try (StandIns standIns = new StandIns(sandbox)) {
            Server server = new SoakedMcp(sandbox, List.of());
            server.send(ANSWER).reply().get();
            ResourceUse before = ResourceUse.of(sandbox, server.process.pid());
            Path started = sandbox.root().resolve("started");
            sandbox.claude("touch " + StandIn.quote(started) + "\n"
                    + StandIn.waitFor(sandbox.root().resolve("gate")));

            server.send(ANSWER);
            Waits.untilExists(started);

            assertThat(ResourceUse.of(sandbox, server.process.pid()).growthSince(before))
                    .anyMatch(fault -> fault.startsWith("growth: thread"))
                    .anyMatch(fault -> fault.startsWith("growth: descriptor pipe"));
        }
    }

    @Test
    void aWrongReplyIsAFault() {
        Tally tally = new Tally();
        List<Server.Reply> wrong = List.of(
                new Server.Reply("ok", "Answer 2.", ""),
                new Server.Reply("failed", "", ""),
                new Server.Reply("timed_out", "", ""),
                new Server.Reply("cancelled", "", ""),
                new Server.Reply("interrupted", "", ""),
                new Server.Reply("refused", "", ""));

        wrong.forEach(reply -> tally.replied(Door.MCP, ANSWER, reply, Duration.ZERO, false));

        assertThat(tally.faults()).hasSameSizeAs(wrong);
    }

    @Test
    void aMessageThatIsLostOrRefusedYetFollowedIsAFault() {
        Tally tally = new Tally();
        tally.replied(Door.MCP, ANSWER, new Server.Reply("ok", ANSWER.steeredAnswer(), ""), Duration.ZERO, false);
        tally.steered(ANSWER, "steer");
        tally.replied(Door.MCP, ANSWER, new Server.Reply("ok", ANSWER.answer(), ""), Duration.ZERO, false);

        assertThat(tally.faults()).hasSize(2);
        assertThat(tally.missed()).hasSize(4);
    }

    private void assertFound(StandIns standIns, Path file, String planted, String kind) throws IOException {
        String sound = Files.exists(file) ? Files.readString(file) : null;
        sandbox.write(file, planted);
        assertThat(Audit.of(sandbox, standIns, Set.of()))
                .as("%s holding %s", file, planted)
                .singleElement()
                .asString()
                .startsWith(kind);
        if (sound == null) {
            Files.delete(file);
        } else {
            sandbox.write(file, sound);
        }
    }
}
