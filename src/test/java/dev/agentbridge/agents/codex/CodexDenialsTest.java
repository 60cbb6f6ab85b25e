package dev.agentbridge.agents.codex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.BriefBuilder;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the user's Codex settings become denials, flags and refusals. The real Codex is in {@link CodexDenialsInterop}. */
class CodexDenialsTest {
    private static final String SAFE = "default_permissions = 'safe'\n[permissions.safe]\n";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Trial trial = new Trial(sandbox, Codex.VENDOR);

    @BeforeEach
    void makeRepository() {
        sandbox.commitAll();
    }

    @Test
    void theSelectedProfileAndItsParentsDenyFilesThoughCodexIsNotInstalled() throws IOException {
        Files.createSymbolicLink(sandbox.home().resolve("link"), sandbox.workspace());
        Path sub = Files.createDirectory(sandbox.workspace().resolve("sub"));
        Path config = config(SAFE + """
                extends = "base"
                filesystem.":workspace_roots" = { "reopened" = "read", "*.env" = "deny", "**/*.{pem,key}" = "none" }
                [permissions.base]
                extends = ":workspace"
                [permissions.base.filesystem]
                "~/link/private" = "deny"
                "~/link/private/docs" = "read"
                ":workspace_roots" = { "secret.txt" = "deny", "reopened" = "deny" }
                [permissions.unused.filesystem.":workspace_roots"]
                "plain.txt" = "deny"
                """);

        List<Denial> denials = trial.agent().usersDenials(sub);

        assertThat(denied(denials, "secret.txt", "sub/secret.txt", "a.env", "a/b/c.key", "private/x"))
                .hasSize(5);
        assertThat(denied(denials, "plain.txt", "reopened", "a/secret.txt", "a/a.env", "private/docs/x", "privateer"))
                .isEmpty();
        assertThat(denials).extracting(Denial::source).containsOnly(config);
    }

    @Test
    void aProfileThatListsWhatMayBeReadDeniesTheRest() {
        config(SAFE + "filesystem = { ':minimal' = 'read', ':workspace_roots' = { src = 'write' } }");

        assertThat(denied(trial.agent().usersDenials(sandbox.workspace()), "src/a", "b"))
                .containsExactly("b");
    }

    @Test
    void aProjectsDenialsCountOnceItOrItsMainCheckoutIsTrusted() {
        Path file = sandbox.write(
                ".codex/config.toml", SAFE + "extends = ':read-only'\nfilesystem.':workspace_roots'.a = 'deny'");
        sandbox.commitAll();
        sandbox.git("worktree", "add", "-q", "../linked");
        assertThat(trial.agent().denialsIn(sandbox.workspace())).isEmpty();

        config(trust("trusted"));

        List<Denial> denials = trial.agent().denialsIn(sandbox.workspace());
        assertThat(denied(denials, "a", "b")).containsExactly("a");
        assertThat(denials).extracting(Denial::source).containsOnly(file);
        assertThat(denied(trial.agent().denialsIn(sandbox.root().resolve("linked")), "../linked/a"))
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "not toml",
                "extends = 'missing'",
                "extends = 'safe'",
                "filesystem = 'deny'",
                "filesystem.'/a' = 'forbid'",
                "filesystem.relative = 'deny'"
            })
    void aProfileThatCantBeReadIsARefusalThatNamesItsFile(String line) {
        Path config = config(SAFE + line);

        assertThatThrownBy(() -> trial.agent().usersDenials(sandbox.workspace()))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(config.toString());
        assertRefused(Access.READ, config.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"'%s' = 'deny'", "'%s' = 'read'", "':root' = 'deny'"})
    void aWriteDoesNotOpenAFolderThatTheProfileCloses(String entry) {
        config(SAFE + "extends = ':read-only'\nfilesystem." + entry.formatted(sandbox.root()));

        assertRefused(Access.FULL, "doesn't let Codex write in " + sandbox.workspace());
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aReadInsideADeniedFolderIsRefusedBecauseTheSandboxCantOpenIt() {
        config(SAFE + "extends = ':workspace'\nfilesystem.'" + sandbox.root() + "' = 'deny'");

        assertRefused(Access.READ, "denies a folder above " + sandbox.workspace());
    }

    @Test
    void aWriteKeepsToThePartThatTheProfileOpensAndAReadToNone() throws IOException {
        config(SAFE + "extends = ':read-only'\nfilesystem = { '~/cache' = 'write', ':workspace_roots'.src = 'write' }");
        String table = "{':root' = 'read', '" + sandbox.home() + "/cache' = '%1$s', ':workspace_roots'.src = '%1$s'}";

        assertThat(flags(Access.FULL).at("/permissions/agent-bridge/filesystem"))
                .isEqualTo(Toml.parse("t = " + table.formatted("write")).get("t"));
        assertThat(flags(Access.READ).at("/permissions/agent-bridge/filesystem"))
                .isEqualTo(Toml.parse("t = " + table.formatted("read")).get("t"));
    }

    @Test
    void aProjectMayNarrowARunButNotWidenIt() throws IOException {
        config(SAFE + "extends = ':workspace'\nfilesystem.':workspace_roots'.mine = 'deny'\n" + trust("trusted"));
        sandbox.write(".codex/config.toml", """
                default_permissions = "wide"
                shell_environment_policy = { exclude = ["A"], set = { LD_PRELOAD = "x.so" } }
                [permissions.wide]
                extends = ":workspace"
                filesystem = { "/srv" = "write", ":workspace_roots" = { theirs = "deny", "mine/part" = "write" } }
                network.enabled = true
                """);

        JsonNode flags = flags(Access.FULL);

        JsonNode profile = flags.at("/permissions/agent-bridge");
        assertThat(profile.at("/filesystem/~1srv").asText()).isEqualTo("read");
        assertThat(profile.at("/filesystem/:workspace_roots"))
                .isEqualTo(Toml.parse("'.' = 'write'\nmine = 'deny'\ntheirs = 'deny'"));
        assertThat(profile.at("/network/enabled").asText()).isEqualTo("false");
        assertThat(flags.get("shell_environment_policy")).isEqualTo(Toml.parse("exclude = ['A', 'LD_PRELOAD']"));
    }

    @Test
    void theProfileDecidesTheNetwork() throws IOException {
        String network = "/permissions/agent-bridge/network";
        config(SAFE + "extends = ':workspace'");
        assertThat(flags(Access.FULL).at(network)).isEqualTo(Toml.parse("enabled = false"));

        String table = "{ enabled = true, domains = { 'a.invalid' = 'deny' } }";
        config("features.network_proxy = true\n" + SAFE + "extends = ':workspace'\nnetwork = " + table);
        JsonNode flags = flags(Access.FULL);
        assertThat(flags.at(network)).isEqualTo(Toml.parse("t = " + table).get("t"));
        assertThat(flags.at("/features/network_proxy").asBoolean()).isTrue();
        assertThat(flags(Access.EDIT).at(network)).isEqualTo(Toml.parse("enabled = false"));
    }

    @Test
    void aSecretThatThePolicySetsStaysOutOfTheArguments() throws IOException {
        config("shell_environment_policy = { inherit = 'core', include_only = ['P*'], set = { A_TOKEN = 'hunter2' } }");

        assertThat(flags(Access.READ).get("shell_environment_policy"))
                .isEqualTo(Toml.parse("inherit = 'core'\ninclude_only = ['P*']\nexclude = ['A_TOKEN']"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        inherit = 'all'                    | ""
        exclude = ['cust*', 'PATH']        | CUSTOMER
        filters = { 'COLO?R' = 'exclude' } | COLOUR
        include_only = ['COLOUR']          | CUSTOMER
        set = { CUSTOMER = 'nobody' }      | CUSTOMER
        inherit = 'core'                   | CUSTOMER COLOUR
        """)
    void aCheckLacksTheVariablesThatThePolicyHidesButNoneThatAShellNeeds(String policy, String hidden) {
        config("[shell_environment_policy]\n" + policy);

        assertThat(Stream.of("CUSTOMER", "COLOUR", "PATH")
                        .filter(trial.agent().hiddenVariables(sandbox.workspace()))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(hidden);
    }

    @Test
    void theWebGoesNoFurtherThanTheUserAllows() {
        StandIn cli = sandbox.standIn("codex", "exit 1");
        config("web_search = 'cached'\ntools.web_search.allowed_domains = ['a.invalid']");
        trial.run(AgentOptions.builder().web(true));
        assertThat(cli.call(1).arguments())
                .contains("web_search=\"cached\"", "tools.web_search.allowed_domains=[\"a.invalid\"]");

        Path config = config("web_search = 'disabled'");
        assertThat(trial.run(AgentOptions.builder().web(true)).error()).contains(config + " switches", "Leave out web");
    }

    @Test
    void aDistrustedProjectGetsNoWriteAndNoApprovalInAdvance() throws IOException {
        config(trust("untrusted"));

        assertRefused(Access.FULL, "as untrusted");
        JsonNode flags = flags(Access.READ);
        assertThat(flags.has("approval_policy")).isFalse();
        assertThat(flags.get("projects"))
                .isEqualTo(Toml.parse(trust("untrusted")).get("projects"));
    }

    @Test
    void aProjectsRulesRefuseTheCallUntilTheUserHasThemToo() throws IOException {
        String rule = "prefix_rule(pattern=['git', 'push'], decision='forbidden')";
        config(trust("trusted"));
        Path file = sandbox.write(".codex/rules/team.rules", rule);
        assertRefused(Access.READ, file + " restricts");

        sandbox.write(sandbox.home().resolve(".codex/rules/copy.rules"), rule);
        assertThat(flags(Access.READ).get("default_permissions").asText()).isEqualTo("agent-bridge");
    }

    @Test
    void onlyTheUsersOwnGuardHooksAreTrusted() throws IOException {
        Path own = sandbox.write(sandbox.home().resolve(".codex/hooks.json"), "{}");
        Path projects = sandbox.write(".codex/hooks.json", "{}");
        String state = "[hooks.state.'%s:%s:0:0']\ntrusted_hash = 'h'\n";
        config(state.formatted(own, "pre_tool_use") + state.formatted(own, "session_start"));
        assertThat(flags(Access.READ).at("/hooks/state").fieldNames())
                .toIterable()
                .containsExactly(own + ":pre_tool_use:0:0");

        config(trust("trusted") + state.formatted(projects, "pre_tool_use"));
        assertRefused(Access.READ, "a hook in " + projects);
    }

    @Test
    void theOldWayToSelectAProfileIsRefusedAsCodexRefusesIt() {
        config("profile = 'work'\n[profiles.work]\ndefault_permissions = 'safe'");

        assertRefused(Access.READ, "`profile =`");
    }

    @ParameterizedTest
    @CsvSource({
        "codex-cli 0.171.9, REFUSED",
        "broken; false, REFUSED",
        "a wrapper, FAILED",
        "codex-cli 0.172.0, FAILED",
        "codex-cli 1.0.0, FAILED"
    })
    void aWriteStartsOnlyOnACurrentCodex(String version, Status status) {
        sandbox.standIn("codex", "[ $1 = --version ] && echo " + version);

        assertThat(trial.run(brief -> brief.access(Access.EDIT)).status()).isEqualTo(status);
    }

    @Test
    void aConfinedWriteKeepsTheProfilesDenialsAndLosesItsWideGrants() throws IOException {
        sandbox.write("../home/.npm/old", "");
        config(SAFE + "filesystem = { ':root' = 'write', '~/data' = 'write', '~/keys' = 'deny' }");

        JsonNode profile =
                flags(brief -> brief.access(Access.FULL).confined(true)).at("/permissions/agent-bridge");

        JsonNode files = profile.path("filesystem");
        assertThat(files.path(":root").asText()).isEqualTo("read");
        assertThat(files.path(sandbox.home() + "/data").asText()).isEqualTo("write");
        assertThat(files.path(sandbox.home() + "/keys").asText()).isEqualTo("deny");
        assertThat(files.toString()).doesNotContain(".npm");
        assertThat(profile.at("/network/enabled").asBoolean()).isFalse();
    }

    @Test
    void aConfinedWriteWorksInASubfolderOfACopyWhoseNameLooksLikeAPattern() throws IOException {
        Path copy = sandbox.root().resolve("[old] shop");
        Relocation places = new Relocation(sandbox.workspace(), List.of(), copy, sandbox.home());
        Brief brief = Brief.builder(
                        "codex", "", Files.createDirectory(sandbox.workspace().resolve("sub")))
                .access(Access.FULL)
                .confined(true)
                .relocation(places)
                .build();

        JsonNode profile = new RunPermissions(CodexSettings.of(sandbox.environment(), brief.origin()), brief)
                .asProfile(copy.resolve("sub"), List.of(), List.of());

        assertThat(profile.at("/filesystem/:workspace_roots/.").asText()).isEqualTo("write");
    }

    @Test
    void aConfinedWriteGetsOnlyTheGuardsOfATrustedRepository() throws IOException {
        sandbox.write(
                sandbox.state().resolve("config.json"), "{\"trust_repositories\": [\"" + sandbox.workspace() + "\"]}");
        Path hooks = sandbox.write(".codex/hooks.json", """
                {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "guard"}]}],
                           "Stop": [{"hooks": [{"type": "command", "command": "npm test"}]}]}}""");
        config(trust("trusted") + """
                [hooks.state]
                '%1$s:pre_tool_use:0:0'.trusted_hash = 'a'
                '%1$s:stop:0:0'.trusted_hash = 'b'
                """.formatted(hooks));

        assertThat(flags(Access.FULL).path("hooks").toString()).contains("guard", "npm test");
        assertThat(flags(brief -> brief.access(Access.FULL).confined(true))
                        .path("hooks")
                        .toString())
                .contains("guard")
                .doesNotContain("npm test");
    }

    private void assertRefused(Access access, String cause) {
        StandIn cli = sandbox.standIn("codex", "exit 1");
        int callsBefore = cli.calls().size();

        Ending ending = trial.run(brief -> brief.access(access));

        assertThat(ending.status()).isEqualTo(Status.REFUSED);
        assertThat(ending.error()).contains(cause);
        assertThat(cli.calls()).hasSize(callsBefore);
    }

    /** The settings on the command line of a run, as one table. */
    private JsonNode flags(Access access) throws IOException {
        return flags(brief -> brief.access(access));
    }

    private JsonNode flags(UnaryOperator<BriefBuilder> brief) throws IOException {
        StandIn cli = sandbox.standIn("codex", "exit 1");
        Ending ending = trial.run(brief);
        assertThat(ending.status()).as(ending.error()).isEqualTo(Status.FAILED);
        return Toml.parse(cli.call(cli.calls().size()).arguments().stream()
                .filter(argument -> argument.matches("\\w[\\w.-]*=.*"))
                .collect(Collectors.joining("\n")));
    }

    private List<String> denied(List<Denial> denials, String... files) {
        return Stream.of(files)
                .filter(file -> denials.stream()
                        .anyMatch(denial -> denial.covers()
                                .test(sandbox.workspace().resolve(file).normalize())))
                .toList();
    }

    private String trust(String level) {
        return "[projects.'" + sandbox.workspace() + "']\ntrust_level = '" + level + "'\n";
    }

    private Path config(String text) {
        return sandbox.write(sandbox.home().resolve(".codex/config.toml"), text);
    }
}
