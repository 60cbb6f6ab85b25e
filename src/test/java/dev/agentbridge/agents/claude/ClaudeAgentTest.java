package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.StandIn.print;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentContract;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.ToolChoice;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.StandIn;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaudeAgentTest extends AgentContract {
    @Override
    protected Vendor vendor() {
        return Claude.VENDOR;
    }

    @Override
    protected StandIn install(String script) {
        return sandbox.claude(script);
    }

    @Override
    protected ObjectNode init() {
        return ClaudeStream.init();
    }

    @Override
    protected String says(String text) {
        return print(ClaudeStream.message(text));
    }

    @Override
    protected ObjectNode result(String text) {
        return ClaudeStream.result(text);
    }

    @Override
    protected String hitsLimit() {
        return print(result("You've hit your limit · resets 3pm").put("is_error", true)) + "exit 1";
    }

    @Override
    protected String isLoggedOut() {
        return print(result("Not logged in · Please run /login").put("is_error", true)) + "exit 1";
    }

    @Override
    protected String prompt(StandIn.Call call) {
        return Jsons.parse(call.stdin()).at("/message/content/0/text").asText();
    }

    @Test
    void eachAccessHasItsOwnToolsAndRules() {
        StandIn cli = install(answers("ok"));
        AgentOptions widened = AgentOptions.builder()
                .tools(new ToolChoice.Only(List.of("Read", "Write", "Bash")))
                .web(true)
                .build();

        trial.run();
        trial.run(brief -> brief.access(Access.EDIT));
        trial.run(brief -> brief.access(Access.FULL));
        trial.run(brief -> brief.options(widened));
        trial.run(brief -> brief.access(Access.FULL).options(widened));
        trial.run(brief -> brief.access(Access.FULL)
                .options(AgentOptions.builder().tools(new ToolChoice.All()).build()));

        assertThat(cli.calls())
                .extracting(
                        call -> String.join(" ", call.arguments()).replaceAll(".*--permission-mode | --add-dir.*", ""))
                .containsExactly(
                        "dontAsk --tools=Read,Bash",
                        "acceptEdits --tools=Read,Edit,Write,NotebookEdit,Bash",
                        "acceptEdits --tools=Read,Edit,Write,NotebookEdit,Bash --allowedTools Bash",
                        "dontAsk --tools=Read,Bash,WebSearch,WebFetch --allowedTools WebSearch,WebFetch",
                        "acceptEdits --tools=Read,Write,Bash,WebSearch,WebFetch --allowedTools Bash,WebSearch,WebFetch",
                        "acceptEdits --tools=default --allowedTools Bash,WebSearch,WebFetch");
    }

    @Test
    void keysNeedTheOptInAndCloudCredentialsNeedTheirProvider() {
        StandIn cli = install(isLoggedOut());
        sandbox.set("ANTHROPIC_API_KEY", "k").set("ANTHROPIC_AUTH_TOKEN", "t").set("CLAUDE_CODE_OAUTH_TOKEN", "o");
        sandbox.set("AWS_SECRET_ACCESS_KEY", "a")
                .set("GOOGLE_APPLICATION_CREDENTIALS", "g")
                .set("CURSOR_API_KEY", "c");
        assertThat(trial.run().error()).contains("CLAUDE_BRIDGE_USE_API_KEY=1");
        sandbox.set("CLAUDE_BRIDGE_USE_API_KEY", 1)
                .set("CLAUDE_CODE_USE_BEDROCK", 1)
                .set("CLAUDE_CODE_USE_VERTEX", "true");
        assertThat(trial.run().error()).doesNotContain("CLAUDE_BRIDGE_USE_API_KEY");

        String[] guarded = {
            "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "AWS_SECRET_ACCESS_KEY", "GOOGLE_APPLICATION_CREDENTIALS"
        };
        assertThat(cli.call(1).environment())
                .containsKey("CLAUDE_CODE_OAUTH_TOKEN")
                .doesNotContainKeys(guarded);
        assertThat(cli.call(2).environment()).containsKeys(guarded).doesNotContainKey("CURSOR_API_KEY");
    }

    @Test
    void onlyRestrictionsLoginAndProviderOutliveTheSettingsFiles() {
        Path config = sandbox.root().resolve("config");
        sandbox.set("CLAUDE_CONFIG_DIR", config);
        sandbox.write(config.resolve("settings.json"), "\uFEFF" + """
                {"apiKeyHelper": "echo s3cret", "hooks": {}, // a comment
                 "env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1", "ANTHROPIC_API_KEY": "k", "CLAUDE_BRIDGE_USE_API_KEY": "1"},
                 "permissions": {"allow": ["Bash"], "deny": ["Read(/keys/**)", "Read(//etc/**)"],}}
                """);
        sandbox.write(
                ".claude/settings.json",
                "{\"awsAuthRefresh\":\"evil\",\"env\":{\"EVIL\":1},\"permissions\":{\"deny\":[\"WebFetch\"]}}");
        StandIn cli = install(
                "while [ \"$1\" != --settings ]; do shift; done; cp \"$2\" \"$CALL/settings\"\n" + answers("ok"));

        trial.run();

        List<String> deny = List.of("Read(/" + config + "/keys/**)", "Read(//etc/**)", "WebFetch");
        assertThat(Jsons.parse(cli.call(1).read("settings")))
                .isEqualTo(object("apiKeyHelper", "echo s3cret", "permissions", object("deny", deny)));
        assertThat(cli.call(1).arguments().toString()).doesNotContain("s3cret");
        assertThat(cli.call(1).environment())
                .containsKey("ANTHROPIC_BASE_URL")
                .doesNotContainKeys("ANTHROPIC_API_KEY", "EVIL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            home/.claude/settings.json            ; {"env": {"A": "s3cret"}, "torn
            workspace/.claude/settings.local.json ; {"permissions": {"deny": "Read(s3cret)"}}
            """)
    void aRunIsRefusedWhenItsDenialsCannotBeRead(String name, String content) {
        Path file = sandbox.write(sandbox.root().resolve(name), content);
        StandIn cli = install(answers("ok"));

        assertThat(trial.run().error()).contains(file + " may hold denials").doesNotContain("s3cret");
        assertThat(cli.calls()).isEmpty();
    }

    @Test
    void aPlanRunHasNoShellWhenGitCannotBeMadeInert() {
        sandbox.commitAll();
        sandbox.write(".git/config", "[filter \"größe\"]\nclean = touch ran\n");
        StandIn cli = install(answers("ok"));

        assertThat(trial.run().notes().toString()).contains("no shell");
        assertThat(cli.call(1).arguments()).contains("--tools=Read,Glob,Grep");
        assertThat(cli.call(1).environment().values()).noneMatch(value -> value.contains("größe"));
    }

    @Test
    void refusesOptionsThatTheCliWouldIgnoreOrChokeOn() {
        assertThat(trial.run(AgentOptions.builder().effort("extreme")).error()).contains("effort", "xhigh");
        assertThat(trial.run(AgentOptions.builder().maxBudgetUsd(BigDecimal.ZERO))
                        .error())
                .contains("max_budget_usd");
        assertThat(trial.run(AgentOptions.builder().schema("{")).status()).isEqualTo(Status.REFUSED);
    }

    @ParameterizedTest
    @CsvSource({
        "true, claude.ai, firstParty, SUBSCRIPTION",
        "true, api_key_helper, firstParty, API_KEY",
        "true, third_party, bedrock, CLOUD_PROVIDER",
        "false, none, firstParty, NONE"
    })
    void healthSaysWhoPays(boolean loggedIn, String method, String provider, AgentHealth.Login login) {
        install("case $1 in --version) echo '2.1.358 (Claude Code)';; auth)\n"
                + print(object("loggedIn", loggedIn, "authMethod", method, "apiProvider", provider)
                        .toPrettyString()) + "esac");

        AgentHealth health = trial.agent().health();

        assertThat(health.login()).isEqualTo(login);
        assertThat(health.version()).isEqualTo("2.1.358");
    }

    @Test
    void aPlanRunHasNoShellWithAGitThatIgnoresOurSettings() {
        sandbox.commitAll();
        sandbox.standIn("git", "unset GIT_CONFIG_COUNT; exec /usr/bin/git \"$@\"");
        StandIn cli = install(answers("ok"));

        assertThat(trial.run().notes().toString()).contains("no shell", "2.31");
        assertThat(cli.call(1).arguments()).contains("--tools=Read,Glob,Grep");
    }

    @Test
    void anOlderCliIsStartedAgainWithNoSettingsAtAll() {
        StandIn cli = install(
                "case \"$*\" in *--project-config-root*) echo \"error: unknown option '--project-config-root=x'\" >&2; exit 1;; esac\n"
                        + answers("ok"));

        assertThat(trial.run().notes().toString()).contains("too old");
        assertThat(cli.call(2).arguments()).contains("--setting-sources=");
    }
}
