package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static dev.agentbridge.testing.PlanUser.paid;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.ClaudePlans;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code, with a personal login in its usual folder and a work login in another. */
class TwoLoginsInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox("hé me");

    private PlanUser user;
    private Path work;
    private Path launcher;

    @BeforeEach
    void logIn() throws IOException {
        user = new PlanUser(sandbox.withoutClassArchive());
        work = sandbox.home().resolve(".claude-work");
        launcher = sandbox.state().resolve("bin/agent-bridge");
        logIn(sandbox.home().resolve(".claude"), "personal");
        logIn(work, "work");
    }

    @Test
    void aLaterInstallForWorkMovesNoCallToTheWorkLogin() throws IOException {
        user.install();
        sandbox.set("CLAUDE_CONFIG_DIR", work + "/");
        user.install();

        // Only the plugin sees this answer, which shows that the work plan is used up.
        script(paid(says("On credit.")));
        user.prompts("Work.");

        sandbox.unset("CLAUDE_CONFIG_DIR");
        script(says("Mine."));
        Sandbox.Finished personal = launch("ask", "claude", "Something personal.");
        assertThat(user.api().authorizations()).containsOnly("Bearer personal");
        assertThat(personal.stdout()).isEqualTo("Mine.\n");
        assertThat(personal.stderr()).doesNotContain("uses the login");

        sandbox.set("CLAUDE_CONFIG_DIR", work + "/");
        assertThat(launch("ask", "claude", "More work.").stderr())
                .contains("was not started", "paid_usage", "uses the login in " + work);
        assertThat(user.prompts("/bridge")).contains("with the login in " + work, "unless paid_usage is set");
    }

    @Test
    void aHostOnTheUsualFolderKeepsItsLoginThoughTheFirstInstallWasForWork() throws IOException {
        sandbox.set("CLAUDE_CONFIG_DIR", work);
        user.install();
        sandbox.unset("CLAUDE_CONFIG_DIR");
        user.install();
        script(says("At work."));
        assertThat(launch("ask", "claude", "From a terminal.").stderr()).contains("uses the login in " + work);
        assertThat(user.api().authorizations()).containsOnly("Bearer work");

        script(
                uses("mcp__agent-bridge__ask_claude", "task", "Through the server."),
                says("The server's answer."),
                uses("Bash", "command", StandIn.quote(launcher) + " ask claude 'Through the shell.'"),
                says("The shell's answer."),
                says("Done."));
        user.prompts("--allowedTools=Bash,mcp__agent-bridge__ask_claude", "Delegate twice.");

        assertThat(user.api().requests().get(4).toString()).contains("The server's answer.", "The shell's answer.");
        assertThat(user.api().authorizations()).containsOnly("Bearer personal");
        assertThat(user.prompts("/bridge")).contains("Claude Code").doesNotContain(work.toString());
    }

    @Test
    void eachFolderRunsOnItsOwnAccountAndOnesCapDoesNotStopTheOther() throws IOException {
        Path office = sandbox.write("office/a.txt", "a").getParent();
        user.configure(Jsons.object(
                        "fallback",
                        List.of("claude"),
                        "accounts",
                        Jsons.object(
                                "claude@work",
                                        Jsons.object("home", "~/.claude-work", "folders", List.of(office.toString())),
                                "claude@new",
                                        Jsons.object(
                                                "home",
                                                Files.createDirectory(
                                                                sandbox.home().resolve(".claude-new"))
                                                        .toString())))
                .toString());
        // The token that this leaves in the environment would beat any folder's login.
        user.script(PlanUser.limit());
        String atWork =
                sandbox.runJar("ask", "claude", "--cwd", "office", "Work.").stderr();
        assertThat(atWork).contains("claude@work (", "has hit its usage limit", "agent: claude@work");
        assertThat(user.api().authorizations()).containsOnly("Bearer work");

        user.script(says("Never sent."));
        assertThat(sandbox.runJar("ask", "claude@new", "Anything.").stderr())
                .contains("auth_required", "CLAUDE_CONFIG_DIR=", ".claude-new' claude auth login");
        assertThat(user.api().requests()).isEmpty();

        script(says("Mine."));
        try (ClaudePlans plans = ClaudePlans.start(sandbox)) {
            plans.logIn(sandbox.home().resolve(".claude"), "personal")
                    .report("personal", ClaudePlans.usage(20, 5, Instant.now().plusSeconds(3600)));
            assertThat(sandbox.runJar("ask", "auto", "--cwd", "office", "More work.")
                            .stderr())
                    .contains("claude is at its usage limit");
            assertThat(sandbox.runJar("ask", "auto", "Something personal.").stdout())
                    .isEqualTo("Mine.\n");
            assertThat(user.api().authorizations()).containsOnly("Bearer personal");
            assertThat(plans.askedWith()).containsExactly("personal");
        }
    }

    private void script(JsonNode... turns) throws IOException {
        user.script(turns);
        sandbox.unset("CLAUDE_CODE_OAUTH_TOKEN");
    }

    private void logIn(Path folder, String token) {
        sandbox.write(
                folder.resolve(".credentials.json"),
                Jsons.object(
                                "claudeAiOauth",
                                Jsons.object(
                                        "accessToken",
                                        token,
                                        "expiresAt",
                                        4_102_444_800_000L,
                                        "scopes",
                                        List.of("user:inference")))
                        .toString());
    }

    private Sandbox.Finished launch(String... arguments) {
        return sandbox.run(
                sandbox.command(Stream.concat(Stream.of(launcher.toString()), Stream.of(arguments))
                        .toList()),
                "");
    }
}
