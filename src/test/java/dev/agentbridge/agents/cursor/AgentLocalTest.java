package dev.agentbridge.agents.cursor;

import static dev.agentbridge.testing.StandIn.print;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.Vendor;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.testing.StandIn;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AgentLocalTest extends CursorContract {
    @Override
    protected Vendor vendor() {
        return AgentLocal.VENDOR;
    }

    @Override
    protected StandIn install(String script) {
        return sandbox.standIn("agent-local", script);
    }

    @Override
    protected String isLoggedOut() {
        return print(init()) + "echo 'LocalProviderError: Unauthorized (HTTP 401)' >&2; exit 1";
    }

    @Test
    void eachVariableSetsItsFlag() {
        List<String> onByDefault =
                List.of("--authless", "--trust", "--approve-mcps", "--stream-partial-output", "--disable-auto-update");
        StandIn cli = install(answers("ok"));
        trial.run(brief -> brief.access(Access.EDIT));
        onByDefault.forEach(flag ->
                sandbox.set("AGENT_LOCAL_" + flag.substring(2).replace('-', '_').toUpperCase(Locale.ROOT), "Off"));
        sandbox.set("AGENT_LOCAL_SINGLE_TURN", "yes")
                .set("AGENT_LOCAL_SANDBOX", "enabled")
                .set("AGENT_LOCAL_MODEL", "m");
        trial.run(brief -> brief.access(Access.EDIT));
        trial.run(AgentOptions.builder().authless(true));

        assertThat(cli.call(1).arguments())
                .startsWith("--print", "--output-format", "stream-json", "--model", "gpt-5.5")
                .containsAll(onByDefault)
                .doesNotContain("--single-turn", "--sandbox", "--force");
        assertThat(cli.call(2).arguments())
                .containsSequence("--model", "m")
                .containsSequence("--single-turn", "--sandbox", "enabled")
                .doesNotContainAnyElementsOf(onByDefault);
        assertThat(cli.call(3).arguments()).contains("--authless");

        sandbox.set("AGENT_LOCAL_SANDBOX", "maybe");
        assertThat(trial.run().error()).contains("AGENT_LOCAL_SANDBOX", "enabled or disabled");
    }

    @Test
    void theProvidersKeyIsPassedOnButNeverRepeated() {
        sandbox.set("CURSOR_LOCAL_AGENT_API_KEY", "no-known-format")
                .set("CURSOR_LOCAL_AGENT_BASE_URL", "http://127.0.0.1:1");
        sandbox.set("ANTHROPIC_BASE_URL", "http://127.0.0.1:2");
        StandIn cli =
                install(says("It is no-known-format") + "echo \"Bad key $CURSOR_LOCAL_AGENT_API_KEY\" >&2; exit 1");

        assertThat(trial.run().toString()).contains("Bad key", "It is").doesNotContain("no-known-format");
        assertThat(cli.call(1).environment())
                .containsKeys("CURSOR_LOCAL_AGENT_API_KEY", "CURSOR_LOCAL_AGENT_BASE_URL")
                .doesNotContainKey("ANTHROPIC_BASE_URL");
    }

    @Test
    void anImageIsAFileForTheTurn() {
        StandIn cli =
                install("while [ \"$1\" != --image ]; do shift; done; cp \"$2\" \"$CALL/image\"\n" + answers("ok"));

        trial.run(brief -> brief.attachments(List.of(new Attachment.Image("../shot.PNG", "image/png", "cGl4ZWxz"))));

        assertThat(cli.call(1).read("image")).isEqualTo("pixels");
        assertThat(cli.call(1).stdin()).contains("shot.PNG", "/images/1.png");
    }

    @Test
    void listsTheUsersChoicesWithTheDefault() {
        sandbox.set("AGENT_LOCAL_MODELS", " a, b,,a ");

        assertThat(trial.agent().models().models())
                .extracting(ModelList.Model::id)
                .containsExactly("gpt-5.5", "a", "b");
    }

    @Test
    void aReadOnlyTurnApprovesMcpServersOnlyForTheEditorOrWhenToldTo() {
        StandIn cli = install(answers("ok"));

        trial.run();
        trial.run(AgentOptions.builder().mcpServers(List.of(new McpServer.Stdio("a", "/a", List.of(), Map.of()))));
        sandbox.set("AGENT_LOCAL_APPROVE_MCPS", "true");
        trial.run();

        assertThat(cli.calls())
                .extracting(call -> call.arguments().contains("--approve-mcps"))
                .containsExactly(false, true, true);
    }
}
