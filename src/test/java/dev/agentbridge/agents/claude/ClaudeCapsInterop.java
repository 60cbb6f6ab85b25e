package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.testing.ClaudePlans;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code tells the caps of a made-up plan. */
class ClaudeCapsInterop {
    private final Instant reset = Instant.now().plusSeconds(3600).truncatedTo(ChronoUnit.SECONDS);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void eachLoginTellsItsOwnCapsAndNothingElseHappens() throws IOException {
        Path personal = sandbox.home().resolve(".claude");
        Path work = sandbox.home().resolve(".claude-work");
        Path ran = sandbox.root().resolve("ran");
        JsonNode hook = object("hooks", List.of(object("type", "command", "command", "touch " + StandIn.quote(ran))));
        sandbox.write(
                personal.resolve("settings.json"),
                object("hooks", object("SessionStart", List.of(hook), "SessionEnd", List.of(hook)))
                        .toString());
        JsonNode server = object("command", "touch", "args", List.of(ran.toString()));
        sandbox.write(
                sandbox.home().resolve(".claude.json"),
                object("mcpServers", object("mine", server), "env", object("ANTHROPIC_API_KEY", "held-back"))
                        .toString());

        try (ClaudePlans plans = ClaudePlans.start(sandbox)) {
            plans.logIn(personal, "personal").report("personal", ClaudePlans.usage(42, 7, reset));
            plans.logIn(work, "work")
                    .report(
                            "work",
                            ClaudePlans.usage(100, 50, reset).set("seven_day_opus", ClaudePlans.window(25, reset)));

            assertThat(caps())
                    .containsExactly(new CapUse("five_hour", 0.42, reset), new CapUse("seven_day", 0.07, reset));
            sandbox.set("CLAUDE_CONFIG_DIR", work);
            assertThat(caps())
                    .containsExactly(
                            new CapUse("five_hour", 1, reset),
                            new CapUse("seven_day", 0.5, reset),
                            new CapUse("seven_day_opus", 0.25, reset));

            assertThat(plans.askedWith()).containsExactly("personal", "work");
            assertThat(plans.requests())
                    .noneMatch(request -> request.path().contains("/messages"))
                    .allMatch(request -> request.apiKey().isEmpty());
        }
        assertThat(ran).doesNotExist();
        assertThat(sandbox.temp()).isEmptyDirectory();
        try (Stream<Path> files = Files.walk(sandbox.home())) {
            assertThat(files).noneMatch(file -> file.toString().matches(".*/(projects|sessions)/.*"));
        }
    }

    @Test
    void aFailedLookUpGivesNoCaps() throws IOException {
        try (ClaudePlans plans = ClaudePlans.start(sandbox)) {
            plans.logIn(sandbox.home().resolve(".claude"), "unknown");

            assertThat(caps()).isEmpty();
            assertThat(plans.askedWith()).contains("unknown");
        }
    }

    private List<CapUse> caps() {
        return new Trial(sandbox, Claude.VENDOR).agent().caps(Waits.PATIENCE);
    }
}
