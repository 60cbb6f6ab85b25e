package dev.agentbridge.agents.cursor;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostSetups;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CursorRegistrationTest {
    private static final String CONFIG = """
            {
              // Café servers
              "mcpServers": {
                "other": {"command": "npx", "args": ["-y", "https://example.invalid//x"]},
              },
            }
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox("hé me");

    private Layout layout;
    private Path file;

    @BeforeEach
    void locate() throws IOException {
        layout = new Layout(sandbox.environment());
        file = sandbox.home().resolve(".cursor/mcp.json");
        Files.createDirectories(file.getParent());
    }

    @ParameterizedTest
    @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16BE,true", "windows-1252,false"})
    void keepsTheEncodingAndRestoresEveryByte(Charset charset, boolean bom) throws IOException {
        String text = (bom ? "\uFEFF" : "") + CONFIG.replace("\n", "\r\n");
        Files.writeString(file, text, charset);

        assertThat(registration().add().level()).isEqualTo(Finding.Level.OK);

        assertThat(Files.readString(file, charset))
                .startsWith(text.substring(0, text.indexOf("]},")))
                .doesNotContainPattern("[^\r]\n");
        assertThat(entry().<ObjectNode>deepCopy().<ObjectNode>without("env"))
                .isEqualTo(Jsons.object("type", "stdio", "command", layout.launcher()));
        assertThat(entry().at("/env/AGENT_BRIDGE_WORKSPACE").asText()).isEqualTo("${workspaceFolder}");
        assertThat(layout.backupOf(file)).hasBinaryContent(text.getBytes(charset));
        registration().remove();
        assertThat(file).hasBinaryContent(text.getBytes(charset));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " \n",
                "\uFEFF",
                "{}",
                "/* later */",
                "{\"mcpServers\":{}}",
                "{\"servers\": {\"a\": 1, \"a\": 2}}"
            })
    void takesFilesThatListNoServers(String text) throws IOException {
        Files.writeString(file, text);
        registration().add();
        assertThat(entry().path("command").asText()).isEqualTo(layout.launcher().toString());
        registration().remove();
        assertThat(Files.readString(file)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\n\"mcpServers\" {}}",
                "{\n\"mcpServers\": []}",
                "{\"mcpServers\": {},\n\"mcpServers\": {}}",
                "{\"mcpServers\": {\n\"agent-bridge\": 1}}"
            })
    void leavesAFileThatItCannotReadAndGivesTheEntryToPaste(String text) throws IOException {
        Files.writeString(file, text);

        Finding finding = registration().add();

        assertThat(finding.level()).isEqualTo(Finding.Level.FAILED);
        assertThat(finding.detail()).startsWith(file + ", line 2: ");
        assertThat(finding.fix())
                .contains("\"agent-bridge\": {", layout.launcher().toString());
        assertThat(Files.readString(file)).isEqualTo(text);
    }

    @Test
    void aLinkStaysALinkAndItsTargetKeepsItsMode() throws IOException {
        Path target = sandbox.write("dotfiles/mcp.json", CONFIG);
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rw-r-----"));
        Files.createSymbolicLink(file, file.getParent().relativize(target));

        registration().add();
        assertThat(Files.readString(target)).contains("\"agent-bridge\"");
        registration().remove();

        assertThat(file).isSymbolicLink();
        assertThat(Files.readString(target)).isEqualTo(CONFIG);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(target)))
                .isEqualTo("rw-r-----");
    }

    @Test
    void leavesAReadOnlyFile() throws IOException {
        Files.writeString(file, CONFIG);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--r--r--"));
        assertThat(registration().add().detail()).endsWith("is read-only");
        assertThat(Files.readString(file)).isEqualTo(CONFIG);
    }

    @Test
    void theUsersAdditionsSurviveAnUpgradeAndTheirOtherEditsAnUninstall() throws IOException {
        Files.writeString(file, CONFIG);
        registration().add();
        String edited = Files.readString(file)
                .replace("\"${workspaceFolder}\"", "\"/repo\", /* mine */ \"A\": \"1\"")
                .replace("npx", "bunx");
        Files.writeString(file, edited);

        registration().add();
        assertThat(Files.readString(file)).isEqualTo(edited);
        registration().remove();
        assertThat(Files.readString(file)).isEqualTo(CONFIG.replace("npx", "bunx"));
    }

    @Test
    void takesOverAnEntryWrittenByHandAndGivesItBack() throws IOException {
        JsonNode byHand =
                Jsons.object("command", "java", "args", List.of("-jar", "bridge.jar"), "env", Jsons.object("A", "1"));
        Files.writeString(
                file,
                Jsons.object("mcpServers", Jsons.object("agent-bridge", byHand)).toString());

        registration().add();
        assertThat(entry().get("args")).isEmpty();
        assertThat(entry().at("/env/A").asText()).isEqualTo("1");
        Files.writeString(file, "// later\n", StandardOpenOption.APPEND);
        registration().remove();

        assertThat(entry()).isEqualTo(byHand);
        assertThat(Files.readString(file)).endsWith("// later\n");
    }

    @Test
    void deletesOnlyAFileThatItMadeAndNobodyChanged() throws IOException {
        registration().add();
        registration().remove();
        assertThat(file).doesNotExist();

        registration().add();
        Files.writeString(file, "// mine\n", StandardOpenOption.APPEND);
        registration().remove();
        assertThat(Files.readString(file)).contains("// mine").doesNotContain("agent-bridge");
    }

    @Test
    void leavesWideCharactersThatNoMarkAnnounces() throws IOException {
        Files.writeString(file, CONFIG, UTF_16LE);

        assertThat(registration().add().level()).isEqualTo(Finding.Level.FAILED);
        assertThat(file).hasBinaryContent(CONFIG.getBytes(UTF_16LE));
    }

    private CursorRegistration registration() throws IOException {
        return new CursorRegistration(file, HostSetups.withoutCli(sandbox));
    }

    private JsonNode entry() throws IOException {
        return ServerEntry.in(JsonFile.read(file));
    }
}
