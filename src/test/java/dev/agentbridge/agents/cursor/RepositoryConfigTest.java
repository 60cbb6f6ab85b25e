package dev.agentbridge.agents.cursor;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A read-only run in a repository whose own files would let Cursor change things. */
class RepositoryConfigTest {
    private static final String FLAG = "--disable-project-configs";
    private static final String CLAUDE_HOOK = "{\"hooks\":{\"Stop\":[{\"hooks\":[{\"command\":\"make\"}]}]}}";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Trial trial = new Trial(sandbox, Cursor.VENDOR);
    private StandIn cli;

    @BeforeEach
    void install() {
        cli = sandbox.cursor(CursorStream.answers("ok"));
    }

    @Test
    void rulesThatOnlyAllowReadingStayInForce() {
        rules(List.of("Read(src/**)", "WebFetch(example.com)"), List.of("Read(.env*)"));

        assertThat(trial.run().notes()).isEmpty();
        assertThat(cli.call(1).arguments()).doesNotContain(FLAG);
    }

    @ParameterizedTest
    @CsvSource({"cursor, Read(.env)", "cursor, Shell(cat)", "agent-local, Mcp(db:*)"})
    void rulesThatAllowMoreAreSwitchedOffOnlyWhenNoDenialIsLost(String agent, String denial) {
        Trial either = agent.equals("cursor") ? trial : new Trial(sandbox, AgentLocal.VENDOR);
        sandbox.set("AGENT_LOCAL_COMMAND", sandbox.bin().resolve("cursor-agent"));
        rules(List.of("Shell(ls)"), List.of(denial));
        Brief read = Brief.builder(agent, "Look.", sandbox.workspace()).build();
        Path users = sandbox.home().resolve(".cursor/cli-config.json");

        assertThatThrownBy(() -> either.agent().check(read))
                .hasMessageContainingAll(".cursor/cli.json", denial, users.toString());
        assertThat(either.run(brief -> brief.access(Access.FULL)).notes()).isEmpty();
        assertThat(cli.call(1).arguments()).doesNotContain(FLAG);

        sandbox.write(
                users, object("permissions", object("deny", List.of(denial))).toString());
        assertThat(either.run().notes().toString()).contains("ignored the file");
        assertThat(cli.call(2).arguments()).contains(FLAG);

        sandbox.set("CURSOR_CONFIG_DIR", sandbox.root().resolve("other"));
        assertThat(either.run().error()).contains("other/cli-config.json");
    }

    @Test
    void aSubfoldersAllowRulesDoNotSwitchOffTheRootsDenials() {
        rules(List.of(), List.of("Read(.env)"));
        sandbox.write("web/.cursor/cli.json", "{\"permissions\": {\"allow\": [\"Shell(ls)\"]}}");
        sandbox.commitAll();

        assertThat(trial.run(brief -> brief.origin(sandbox.workspace().resolve("web")))
                        .error())
                .contains("Read(.env)");
        assertThat(cli.calls()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "workspace/.cursor/cli.json, READ",
        "workspace/.cursor/cli.json, FULL",
        "home/.cursor/cli-config.json, FULL"
    })
    void denialsThatCannotBeReadRefuseTheCall(String name, Access access) {
        Path file = sandbox.write(sandbox.root().resolve(name), "{\"permissions\": {\"deny\": [\"Read(.env)\"");

        assertThat(trial.run(brief -> brief.access(access)).error()).contains(file + " may hold denials");
        assertThat(cli.calls()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "Read(ROOT/workspace/.env), REFUSED",
        "Write(ROOT/work*/db/**), REFUSED",
        "Read(~/shortcut/**/.env), REFUSED",
        "Read(ROOT/workspace), REFUSED",
        "Read(/**/.env), OK",
        "Read(~/.ssh/**), OK",
        "Shell(ROOT/workspace/deploy), OK",
        "Read(.env), OK"
    })
    void anIsolatedWriteIsRefusedWhenADenialWouldMissTheCopy(String rule, Status status) throws IOException {
        Files.createSymbolicLink(sandbox.home().resolve("shortcut"), sandbox.workspace());
        rules(List.of(), List.of(rule.replace("ROOT", sandbox.root().toString())));

        assertThat(trial.run(brief -> brief.access(Access.FULL).isolated(true)).status())
                .isEqualTo(status);
        assertThat(trial.run(brief -> brief.access(Access.FULL)).status()).isEqualTo(Status.OK);
    }

    @Test
    void soIsOneWhoseCopyWouldLackTheFile() {
        rules(List.of(), List.of("Read(.env)"));
        Path web = sandbox.write("web/a", "").getParent();

        assertThat(trial.run(brief -> brief.origin(web).access(Access.FULL).isolated(true))
                        .error())
                .contains(".cursor/cli.json", "would lack that file");
    }

    @Test
    void theRepositorysServersAreApprovedOnlyForAWrite() {
        sandbox.write(".cursor/mcp.json", "{}");
        AgentOptions options = AgentOptions.builder()
                .mcpServers(List.of(new McpServer.Stdio("s", "s", List.of(), Map.of())))
                .build();

        trial.run(brief -> brief.options(options));
        trial.run(brief -> brief.options(options).access(Access.FULL));

        assertThat(cli.call(1).arguments()).contains("--plugin-dir").doesNotContain("--approve-mcps");
        assertThat(cli.call(2).arguments()).contains("--approve-mcps");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            .cursor/hooks.json          ; {"hooks":{"sessionStart":[{"command":"make"}]}}                 ; REFUSED
            .cursor/hooks.json          ; {"hooks":{"torn                                                 ; REFUSED
            .cursor/hooks.json          ; {"hooks":{"afterFileEdit":[{"command":"make"}],"stop":[]}}      ; OK
            .claude/settings.local.json ; {"hooks":{"PostToolUse":[{"matcher":"Edit|Read","hooks":[{}]}]}} ; REFUSED
            .claude/settings.json       ; {"hooks":{"PostToolUse":[{"matcher":"Edit|Write","hooks":[{}]}]}} ; OK
            .claude/settings.json       ; {"permissions":{}, /* no hooks */}                              ; OK
            """)
    void hooksThatCouldFireRefuseAPlanRunFromAnySubdirectory(String file, String content, Status status) {
        sandbox.write(file, content);
        Path module = sandbox.write("module/a.txt", "").getParent();

        assertThat(trial.run(brief -> brief.origin(module)).status()).isEqualTo(status);
        assertThat(cli.calls()).hasSize(status == Status.OK ? 1 : 0);
    }

    @Test
    void hooksRunInAWriteOrOnceTheUserHasTrustedThem() {
        sandbox.write(".claude/settings.json", CLAUDE_HOOK);
        assertThat(trial.run().error()).contains("settings.json", "AGENT_BRIDGE_TRUST_HOOKS=1");
        assertThat(trial.run(brief -> brief.access(Access.FULL)).status()).isEqualTo(Status.OK);

        sandbox.set("CLAUDE_PROJECT_DIR", sandbox.workspace());
        assertThat(trial.run().notes().toString()).contains("settings.json", "may have run");

        sandbox.write(".cursor/hooks.json", "{\"hooks\":{\"stop\":[{\"command\":\"make\"}]}}");
        assertThat(trial.run().error()).contains("hooks.json");

        sandbox.set("AGENT_BRIDGE_TRUST_HOOKS", "1");
        assertThat(trial.run().notes().toString()).contains("hooks.json", "may have run");
    }

    @Test
    void theUsersOwnHooksAreNoRepositorysEvenUnderALinkedHome() throws IOException {
        sandbox.write(sandbox.home().resolve(".claude/settings.json"), CLAUDE_HOOK);
        Path notes = Files.createDirectory(sandbox.home().resolve("notes"));
        sandbox.set("HOME", Files.createSymbolicLink(sandbox.root().resolve("link"), sandbox.home()));

        assertThat(trial.run(brief -> brief.origin(notes)).status()).isEqualTo(Status.OK);
    }

    private void rules(List<String> allow, List<String> deny) {
        sandbox.write(
                ".cursor/cli.json",
                object("permissions", object("allow", allow, "deny", deny)).toString());
    }
}
