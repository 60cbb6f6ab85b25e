package dev.agentbridge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Account;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StatusIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void showsCapsWithTheirPaceInLocalTime() throws IOException {
        Instant reset = Instant.now().plus(Duration.ofHours(1));
        store(new CapUse("five_hour", 0.93, reset), new CapUse("seven_day", 0.93, reset));

        String status = sandbox.set("TZ", "Asia/Kolkata").runJar("status").stdout();

        String local = DateTimeFormatter.ofPattern("HH:mm").format(reset.atZone(ZoneId.of("Asia/Kolkata")));
        assertThat(status)
                .containsPattern("5-hour +█{18}░{2} +93% +resets .*" + local + " +at this pace, runs out")
                .containsPattern("7-day .* on pace")
                .contains("No job is running")
                .doesNotContain("Cursor", "Codex");
        Instant end =
                Instant.parse(Jsons.parse(sandbox.runHere("status", "--json").stdout())
                        .at("/plans/claude/caps/0/runs_out_at")
                        .asText());
        assertThat(Duration.between(end, reset).toMinutes())
                .as("7% lasts 18 minutes, after 93% in four hours")
                .isBetween(35L, 42L);
    }

    @Test
    void aReadingIsNotCurrentAfterItsReset() throws IOException {
        store(new CapUse("five_hour", 0.93, Instant.now().minusSeconds(1)));
        sandbox.claude("");
        sandbox.cursor("");

        assertThat(sandbox.runHere("status").stdout())
                .contains("Its current usage is unknown", "only when it refuses a call")
                .doesNotContain("93");
        assertThat(sandbox.runHere("stats").stdout()).containsPattern("93% used as of .*, and reset since");
    }

    @Test
    void showsLimitsAndRunningJobs() {
        StandIn cursor = sandbox.cursor("if [ $N = 1 ]; then\n" + CursorStream.hitsLimit() + "fi\n"
                + StandIn.waitFor(sandbox.root().resolve("gate")));
        sandbox.runHere("ask", "cursor", "--model", "big", "Hit the limit.");
        sandbox.start(sandbox.jar("ask", "cursor", "Take long."));
        cursor.call(2);

        assertThat(sandbox.runHere("status").stdout())
                .contains("At its limit for big")
                .containsPattern("Running\n  \\S+  cursor  plan  .*workspace[^\n]*\n$");
        assertThat(Jsons.parse(sandbox.runHere("status", "--json").stdout())
                        .at("/running/0/task")
                        .asText())
                .isEqualTo("Take long.");
    }

    private void store(CapUse... caps) throws IOException {
        new LimitStore(sandbox.state(), Account.usual("claude")).saveCaps(List.of(caps), Instant.now());
    }
}
