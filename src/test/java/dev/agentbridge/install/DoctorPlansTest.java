package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.cli.Commands;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DoctorPlansTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Installing user = new Installing(sandbox);

    @Test
    void twoPlansAreEnoughAndThePermissionsAreThoseOfTheUsersOwnAgent() throws IOException {
        user.have("claude");
        sandbox.standIn("codex", "[ $1 != login ] || echo 'Logged in using ChatGPT' >&2");
        sandbox.write(user.settings(), """
                {"permissions": {"allow": ["mcp__agent-bridge__ask_cursor", "mcp__agent-bridge__job_result"]}}""");
        user.install();

        assertThat(doctor())
                .contains("asks before each ask_codex call", "you have no list")
                .doesNotContainIgnoringCase("cursor", "run without asking", "is usable");

        user.list("codex,claude:opus", true);
        assertThat(doctor())
                .containsPattern("ok +plans +your list is codex, claude:opus")
                .contains("calls to Codex run without asking");
    }

    @Test
    void onePlanIsSaidPlainlyWithTheWaysToAnother() throws IOException {
        user.have("claude");

        assertThat(doctor())
                .containsPattern("warn +plans +only Claude Code is usable")
                .contains("Install Cursor's CLI", "Install Codex")
                .doesNotContain("subagent", "permission");
    }

    @Test
    void whatOutlivedAChangeOfTheListIsNamed() throws IOException {
        user.have("cursor claude");
        user.allow();
        sandbox.write(user.config(), "{\"fallback\": [\"codex\"]}");

        assertThat(doctor())
                .containsPattern("warn +subagent .*sends work to Cursor")
                .containsPattern("warn +permission +ask_cursor can send code to Cursor without asking")
                .containsPattern("warn +rule .*written for other plans")
                .containsPattern("warn +plans +codex is on your list, but it is not installed");
    }

    @Test
    void anApprovalInCodexForAnAgentThatIsNotListedIsNamed() throws IOException {
        user.have("cursor claude codex");
        user.list("codex,claude", false);
        Files.writeString(
                sandbox.home().resolve(".codex/config.toml"),
                "default_tools_approval_mode = 'approve'\n",
                StandardOpenOption.APPEND);

        assertThat(doctor())
                .contains("Codex can send code to Cursor without asking")
                .doesNotContain("to Claude Code without asking");
    }

    @Test
    void eachAccountIsCheckedOnItsOwnLogin() throws IOException {
        sandbox.claude("""
                case "$1 $CLAUDE_CONFIG_DIR" in auth*/out) echo '{"loggedIn":false,"authMethod":"none"}'; exit 1;; esac
                """ + ClaudeMcp.SCRIPT);
        Path good = Files.createDirectory(sandbox.home().resolve("good"));
        Path out = Files.createDirectory(sandbox.home().resolve("out"));
        Path gone = sandbox.home().resolve("gone");
        sandbox.write(user.config(), """
                {"accounts": {"claude@good": {"home": "~/good"}, "claude@out": {"home": "~/out", "folders": ["~/wrok"]}, "claude@gone": {"home": "~/gone"}}}""");
        sandbox.set("CLAUDE_CONFIG_DIR", good);
        user.install();
        sandbox.unset("CLAUDE_CONFIG_DIR");

        assertThat(doctor())
                .containsPattern("ok +claude@good .*subscription pays")
                .doesNotContainPattern("(warn|FAIL) +claude@good")
                .containsPattern(
                        "FAIL +claude@out .*not logged in\n +Run `CLAUDE_CONFIG_DIR=" + out + " claude auth login`")
                .containsPattern("warn +claude@out .*wrok does not exist")
                .containsPattern("warn +claude@out .*not connected.*\n +Run CLAUDE_CONFIG_DIR=" + out
                        + " .*agent-bridge install")
                .containsPattern(
                        "FAIL +claude@gone .*does not exist\n.*CLAUDE_CONFIG_DIR=" + gone + " claude auth login");
        assertThat(gone).doesNotExist();
    }

    private String doctor() {
        return Commands.run(sandbox, "doctor").stdout();
    }
}
