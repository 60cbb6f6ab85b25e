package dev.agentbridge.agents.codex;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.HostSetups;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodexRegistrationTest {
    private static final List<String> PIECES = List.of(
            "# Größe [mcp_servers.agent-bridge]\n",
            "\n",
            "  \n",
            "k%d = 'a#b' # why\n",
            "k%d = [\n  [1], # one\n]\n",
            "k%d = {\n  time = 07:32, # TOML 1.1\n  escape = \"\\e\\x41\",\n}\n",
            "k%d = \"\"\"\n[mcp_servers.agent-bridge]\ncommand = 1\n\"\"\"\n",
            "[mcp_servers.\"other %d\"]\n",
            "[[list]]\n",
            "[t%d.agent-bridge] # x\n");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void anyFileGetsTheEntryOnceAndComesBackByteForByte() throws IOException {
        Random random = new Random(1);
        for (int round = 0; round < 100; round++) {
            StringBuilder pieces = new StringBuilder(random.nextInt(4) == 0 ? "\uFEFF" : "");
            for (int piece = random.nextInt(8); piece > 0; piece--) {
                pieces.append(PIECES.get(random.nextInt(PIECES.size())).formatted(piece));
            }
            String text = pieces.toString().replace("\n", random.nextBoolean() ? "\n" : "\r\n");
            text = random.nextBoolean() ? text : text.stripTrailing();
            CodexRegistration registration = registration(text);

            assertThat(registration.add().changed()).as(text).isTrue();
            assertThat(registration.add().changed()).isFalse();
            assertThat(registration.check().level()).isEqualTo(Finding.Level.OK);
            assertThat(Files.readString(file())).startsWith(text);
            registration.remove();
            assertThat(Files.readString(file())).isEqualTo(text);
        }
        assertThat(sandbox.home().resolve("agent-bridge-saved-settings")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n[projects.a]\nb = 1\n", "[projects.a]\n", "\n# Mine.\n\n\n[a]\n", "\n# The end.\n"})
    void whatCodexOrTheUserAppendsLaterStays(String later) throws IOException {
        CodexRegistration registration = registration("a1 = 1\n\n");
        registration.add();
        Files.writeString(file(), Files.readString(file()) + later);

        registration.remove();

        assertThat(Files.readString(file())).isEqualTo("a1 = 1\n\n" + later);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"mcp_servers = { a = { command = 'a' } }\n", "mcp_servers.a.command = 'a'\n", "[mcp_servers]\n"})
    void serversInAnyFormTakeTheEntry(String text) throws IOException {
        CodexRegistration registration = registration(text);

        registration.add();
        assertThat(registration.check().level()).isEqualTo(Finding.Level.OK);
        registration.remove();

        assertThat(Files.readString(file())).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "startup_timeout_sec = 44\n",
                "tools.ask_claude.approval_mode = 'prompt'\n",
                "enabled = true # why\n"
            })
    void whatTheUserAddedToTheEntryIsSaved(String added) throws IOException {
        CodexRegistration registration = registration("");
        registration.add();
        Files.writeString(file(), Files.readString(file()) + added);
        Path saved = sandbox.home().resolve("agent-bridge-saved-settings/config.toml");

        assertThat(registration.remove().detail()).endsWith("is saved in " + saved);

        assertThat(saved).content().contains(added);
        assertThat(Files.getPosixFilePermissions(saved)).hasSize(2);
        assertThat(file()).isEmptyFile();
    }

    @Test
    void theEntryPassesOnWhatEachVendorNeedsAndTheKeysOfTheUsersProviders() throws IOException {
        sandbox.set("AGENT_BRIDGE_PASS_ENV", "NPM_TOKEN");
        CodexRegistration registration = registration("[model_providers.corp]\nenv_key = 'CORP_KEY'\n");
        registration.add();

        assertThat(ServerTable.in(Toml.read(file()))
                        .path("env_vars")
                        .valueStream()
                        .map(JsonNode::asText))
                .doesNotHaveDuplicates()
                .contains(
                        "DBUS_SESSION_BUS_ADDRESS",
                        "XDG_RUNTIME_DIR",
                        "AGENT_CLI_CREDENTIAL_STORE",
                        "CURSOR_CONFIG_DIR",
                        "CODEX_CA_CERTIFICATE",
                        "ALL_PROXY",
                        "AWS_PROFILE",
                        "ANTHROPIC_VERTEX_PROJECT_ID",
                        "CORP_KEY",
                        "NPM_TOKEN");

        Files.writeString(file(), Files.readString(file()).replace("env_key = 'CORP_KEY'", ""));
        assertThat(registration.remove().detail()).doesNotContain("saved");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "env = {}\n",
                "env = { A = '{' }\n",
                "env.A = '{'\nenv.B = ''\n",
                "[mcp_servers.agent-bridge.env]\nA = '{'\n"
            })
    void anEarlierEntryOfAnotherLoginGainsTheMarkAndKeepsItsOwnVariables(String env) throws IOException {
        HostSetup setup = registration("").setup();
        Path other = sandbox.write(
                sandbox.root().resolve("other/config.toml"),
                ServerTable.HEADER + "\ncommand = "
                        + Toml.quoted(setup.layout().launcher().toString()) + "\n" + env);
        setup.record().put(CodexRegistration.CONFIGS, other, "");

        new CodexHost().connect(setup, finding -> {});

        JsonNode variables = ServerTable.in(Toml.read(other)).path("env");
        assertThat(variables.path("AGENT_BRIDGE_FROM_CODEX").asText()).isEqualTo("1");
        assertThat(variables.path("A").asText()).isEqualTo(env.contains("A =") ? "{" : "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "env_vars = [ # mine\n\"MINE\"]\n"})
    void anEntryMadeByHandKeepsWhatItHasAndGainsTheVariables(String list) throws IOException {
        String command = "command = '" + sandbox.state().resolve("bin/agent-bridge") + "'\n";
        String rest = "[mcp_servers.agent-bridge.env]\nA = \"b\"\n\n# About the next.\n[next]\n";
        CodexRegistration registration = registration("[mcp_servers.\"agent-bridge\"]\n" + list + command + rest);
        assertThat(registration.check().detail()).contains("doesn't pass on AGENT_BRIDGE_DEPTH");

        registration.add();

        assertThat(Files.readString(file()))
                .contains("\"AGENT_BRIDGE_DEPTH\"", "\"AGENT_BRIDGE_WORKSPACE\"", "\"AGENT_BRIDGE_TOOLSET\"")
                .contains(list.replace("]\n", ""), command)
                .endsWith(rest.replace("\"b\"\n", "\"b\"\nAGENT_BRIDGE_FROM_CODEX = \"1\"\n"));
        assertThat(registration.check().level()).isEqualTo(Finding.Level.OK);
        registration.remove();
        assertThat(Files.readString(file())).isEqualTo("\n# About the next.\n[next]\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"model = ", "mcp_servers = 1", "[mcp_servers.agent-bridge]\ncommand = 'java'"})
    void aFileThatCantTakeTheEntryIsLeftAsItIs(String text) throws IOException {
        CodexRegistration registration = registration(text);

        assertThat(registration.add().fix()).isNotNull();
        assertThat(registration.remove().level()).isEqualTo(Finding.Level.SKIPPED);
        assertThat(Files.readString(file())).isEqualTo(text);
    }

    @Test
    void anEntryThatIsSwitchedOffIsPointedOut() throws IOException {
        CodexRegistration registration = registration("");
        registration.add();
        Files.writeString(file(), Files.readString(file()) + "enabled = false\n");

        assertThat(registration.check().level()).isEqualTo(Finding.Level.WARNING);
        assertThat(registration.check().fix()).contains("enabled = false");
    }

    @Test
    void aFileThatWeMadeGoesAgain() throws IOException {
        CodexRegistration registration = registration("");
        Files.delete(file());

        assertThat(registration.add().changed()).isTrue();
        registration.remove();

        assertThat(file()).doesNotExist();
    }

    private CodexRegistration registration(String text) throws IOException {
        sandbox.write(file(), text);
        return new CodexRegistration(HostSetups.withoutCli(sandbox));
    }

    private Path file() {
        return sandbox.home().resolve(".codex/config.toml");
    }
}
