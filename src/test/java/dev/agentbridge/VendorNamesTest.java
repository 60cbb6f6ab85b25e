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
            ".*/agentbridge/(agents/(?!stream/|host/)\\w+/.*|proxy/.*|cli/ProxyCommand.java|mcp/compat/.*|Wiring.java)");

    /** Words that only look like a vendor's: the protocols' name for a page, and our own released variables. */
    private static final Map<String, String> LOOKALIKES = Map.of(
            "Chats.java", "cursor|nextCursor",
            "SdkTools.java", "cursor",
            "AcpVariables.java", "AGENT_LOCAL_(MODELS?|FORCE|BRIDGE_\\w+)");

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

    @Test
    void findsLiteralsAndIdentifiersButNotComments() {
        String java = "/* Cursor */ char q = '\"'; int maxClaudeJobs; // Claude\n f(\"http://x/ask_cursor\");";

        assertThat(namesIn("A.java", java)).containsExactly("maxClaudeJobs", "ask_cursor");
        assertThat(namesIn("a.sh", "# Claude\nexport CURSOR_BIN=1")).containsExactly("CURSOR_BIN");
    }

    private static List<String> namesIn(String fileName, String text) {
        String code = fileName.endsWith(".java")
                ? LITERAL_OR_COMMENT.matcher(text).replaceAll("$1")
                : text.replaceAll("(?m)^ *#.*", "");
        return NAME.matcher(code).results().map(MatchResult::group).toList();
    }
}
