package dev.agentbridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads the source's literals and identifiers, since a vendor's name in a string ties code to it as an import does. */
class VendorNamesTest {
    private static final Path SOURCE = Path.of("src/main");
    private static final Pattern NAME =
            Pattern.compile("(?i)[\\w-]*(?:claude|cursor|anthropic|codex|agent[-_ ]?local)[\\w-]*");

    /** The vendors' folders, the proxy, the compatibility toolset and the wiring. */
    private static final Pattern AT_HOME = Pattern.compile(
            ".*/agentbridge/(agents/(?!stream/|host/|project/)\\w+/.*|proxy/.*|cli/ProxyCommand.java|mcp/compat/.*|Wiring.java)");

    /** Words that only look like a vendor's: the protocols' name for a page, and our own released variables. */
    private static final Map<String, String> LOOKALIKES = Map.of(
            "Chats.java", "cursor|nextCursor",
            "SdkTools.java", "cursor",
            "AcpVariables.java", "AGENT_LOCAL_(MODELS?|FORCE|BRIDGE_\\w+)");

    /** The plugin is Claude Code's own, so it may name Claude and Anthropic anywhere. */
    private static final Path PLUGIN = Path.of("install/claude-plugin");

    private static final Pattern PLUGINS_OWN_VENDOR = Pattern.compile("(?i)claude|anthropic");

    /** Every line of the plugin that names another vendor. Each may appear once, exactly as it is written here. */
    private static final List<String> DELIBERATE_PLUGIN_LINES = List.of(
            // Users type /cursor and /codex, so the plugin declares and handles each command under that name.
            "on(\"command.run\", { command: \"cursor\" }, ($, e) => delegate($, e));",
            "on(\"command.run\", { command: \"codex\" }, ($, e) => delegate($, e));",
            // The menu lists only those that are installed, and asking the jar would start a process.
            "{ name: \"cursor\", title: \"Cursor\", program: \"cursor-agent\","
                    + " path: await $.env.get(\"CURSOR_AGENT_BIN\") },",
            "{ name: \"codex\", title: \"Codex\", program: \"codex\", path: await $.env.get(\"CODEX_CLI_PATH\") },",
            // The plugin stays off when Cursor's agent started Claude Code, which only this variable shows.
            "const delegated = Number((await $.env.get(\"AGENT_BRIDGE_DEPTH\")) ?? 0) !== 0"
                    + " || (await $.env.get(\"CURSOR_AGENT\"));");

    /** Literals come first, so that a comment's marks inside one don't hide the rest of it. */
    private static final Pattern LITERAL_OR_COMMENT = Pattern.compile(
            "(?s)(\"\"\".*?\"\"\"|\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+')|/\\*.*?\\*/|//[^\\n]*");

    @Test
    void aVendorIsNamedOnlyWhereItBelongs() throws IOException {
        List<Path> files;
        try (Stream<Path> tree = Files.walk(SOURCE)) {
            files = tree.filter(Files::isRegularFile)
                    .filter(file -> !AT_HOME.matcher(file.toString()).matches())
                    .toList();
        }
        List<String> strays = new ArrayList<>();
        for (Path file : files) {
            String name = file.getFileName().toString();
            namesIn(name, Files.readString(file)).stream()
                    .filter(word -> !word.matches(LOOKALIKES.getOrDefault(name, "")))
                    .forEach(word -> strays.add(file + ": " + word));
        }

        assertThat(files).hasSizeGreaterThan(200);
        assertThat(strays).isEmpty();
    }

    /** Comments count here too, because telling them from JavaScript's regex literals would take a parser. */
    @Test
    void thePluginNamesAnotherVendorOnlyInTheListedLines() throws IOException {
        List<String> lines = new ArrayList<>();
        try (Stream<Path> tree = Files.walk(PLUGIN)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                lines.addAll(Files.readAllLines(file));
            }
        }

        assertThat(lines.stream().map(String::strip).filter(VendorNamesTest::namesAnotherVendor))
                .containsExactlyInAnyOrderElementsOf(DELIBERATE_PLUGIN_LINES);
    }

    @Test
    void findsLiteralsAndIdentifiersButNotComments() {
        String java = "/* Cursor */ char q = '\"'; int maxClaudeJobs; // Claude\n f(\"http://x/ask_cursor\");";

        assertThat(namesIn("A.java", java)).containsExactly("maxClaudeJobs", "ask_cursor");
        assertThat(namesIn("a.sh", "# Claude\nexport CURSOR_BIN=1")).containsExactly("CURSOR_BIN");
    }

    private static boolean namesAnotherVendor(String line) {
        return NAME.matcher(PLUGINS_OWN_VENDOR.matcher(line).replaceAll("")).find();
    }

    private static List<String> namesIn(String fileName, String text) {
        String code = fileName.endsWith(".java")
                ? LITERAL_OR_COMMENT.matcher(text).replaceAll("$1")
                : text.replaceAll("(?m)^ *#.*", "");
        return NAME.matcher(code).results().map(MatchResult::group).toList();
    }
}
