package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the model sees under {@code ask_claude}, against what it sees under plain {@code claude -p}. */
class InstructionsInterop {
    private static final Pattern MARKER = Pattern.compile("MARK<([^>]+)>");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @CsvSource({
        "workspace, ., CLAUDE.md",
        "workspace, web, CLAUDE.md",
        "workspace, ., AGENTS.md",
        "workspace, web, AGENTS.md",
        "home/code/shop, web, CLAUDE.md",
        "home/code/shop, ., AGENTS.md"
    })
    void theModelSeesTheSameInstructions(String repository, String cwd, String name) throws IOException {
        Path root = sandbox.root().resolve(repository);
        plant(root, name);
        Path directory = root.resolve(cwd).normalize();
        JsonNode[] turns = {uses("Read", "file_path", root.resolve("web/deep/a.ts")), says("Read.")};

        MockApi byHand = MockApi.start(sandbox, turns);
        sandbox.run(
                sandbox.command(List.of(RealPrograms.CLAUDE.toString(), "-p")).directory(directory.toFile()), "Go.");
        MockApi delegated = MockApi.start(sandbox, turns);
        McpClient.startHere(sandbox).call("ask_claude", "task", "Go.", "cwd", directory);

        List<String> atFirst = markers(byHand.requests().get(0));
        List<String> atLast = markers(byHand.requests().get(1));
        assertThat(atFirst)
                .contains("user", "user import", "above " + name, ". " + name, ". rule")
                .doesNotContain("user code");
        assertThat(atLast).contains("web/deep " + name, ". scoped", "user scoped");
        assertThat(markers(delegated.requests().get(1))).containsExactlyInAnyOrderElementsOf(atLast);
        // The one difference: this rule comes at the start, with the paths that it applies to.
        atFirst.add("user scoped");
        assertThat(markers(delegated.requests().get(0))).containsExactlyInAnyOrderElementsOf(atFirst);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plan", "write"})
    void fromASubfolderTheRestIsReadableWithinItsRulesAndNotEditable(String mode) throws IOException {
        Path shared = sandbox.write("lib/shared.txt", "shared words");
        Path secret = sandbox.write("secrets/a.txt", "hidden words");
        Path env = sandbox.write("lib/.env", "hidden words");
        sandbox.write("web/a.txt", "");
        sandbox.write(".claude/settings.json", "{\"permissions\":{\"deny\":[\"Read(./secrets/**)\",\"Read(.env)\"]}}");
        sandbox.commitAll();
        JsonNode[] turns = {
            uses("Read", "file_path", shared),
            uses("Read", "file_path", secret),
            uses("Read", "file_path", env),
            uses("Write", "file_path", shared, "content", "changed"),
            says("Done.")
        };
        MockApi api = MockApi.start(sandbox, turns);

        McpClient.startHere(sandbox).call("ask_claude", "task", "Go.", "cwd", "web", "mode", mode);

        String seen = api.requests().get(4).toString();
        assertThat(seen).doesNotContain("hidden words");
        assertThat(seen.contains("shared words")).isEqualTo(mode.equals("write"));

        sandbox.write(".claude/settings.json", "{\"permissions\":{\"deny\":[\"Read(~/.ssh/**)\"]}}");
        MockApi open = MockApi.start(sandbox, turns);
        McpClient.startHere(sandbox).call("ask_claude", "task", "Go.", "cwd", "web", "mode", mode);
        assertThat(open.requests().get(4).toString()).contains("shared words");
        assertThat(shared).hasContent("shared words");

        sandbox.write(
                sandbox.state().resolve("config.json"),
                object("allowed_roots", List.of(sandbox.workspace() + "/web")).toString());
        MockApi confined = MockApi.start(sandbox, turns);
        McpClient.startHere(sandbox).call("ask_claude", "task", "Go.", "cwd", "web", "mode", mode);
        assertThat(confined.requests().get(4).toString()).doesNotContain("shared words");
    }

    @ParameterizedTest
    @CsvSource({
        "home/.claude/settings.json, web",
        "workspace/.claude/settings.json, web",
        "workspace/.claude/settings.local.json, ../linked/web"
    })
    void aSearchFromASubfolderDoesNotGetPastADenyRule(String settings, String cwd) throws IOException {
        sandbox.write(".env", "hidden words");
        sandbox.write("web/a.txt", "");
        sandbox.git("init", "-q");
        sandbox.git("add", "-f", ".env");
        sandbox.commitAll();
        sandbox.git("worktree", "add", "-q", "../linked");
        sandbox.write(sandbox.root().resolve(settings), "{\"permissions\":{\"deny\":[\"Read(.env)\"]}}");
        Path directory = sandbox.workspace().resolve(cwd).normalize();
        MockApi api = MockApi.start(
                sandbox,
                uses("Bash", "command", "grep -r hidden .."),
                uses("Read", "file_path", directory.resolveSibling(".env")),
                says("Done."));

        McpClient.startHere(sandbox).call("ask_claude", "task", "Go.", "cwd", directory);

        assertThat(api.requests().get(2).toString()).doesNotContain("hidden words");
    }

    @Test
    void ofTheUsersFilesOnlyWhatIsSentByHandIsSent() throws IOException {
        Path user = sandbox.home().resolve(".claude");
        List<String> kinds = Stream.of(
                        "pem key md txt text rst adoc org json yml yaml toml xml csv html css ini cfg conf sh sql js jsx ts tsx py rb go rs java kt c h cpp cs swift php"
                                .split(" ", -1))
                .map(kind -> "a." + kind)
                .toList();
        Stream.concat(
                        kinds.stream(),
                        Stream.of("tildes", "indented", "ticks", "commented", "plain", "excluded.md", "rules/old.md"))
                .forEach(name -> sandbox.write(user.resolve(name), "MARK<" + name + ">"));
        sandbox.write(user.resolve("CLAUDE.md"), """
            <!-- MARK<comment> @commented -->

            ~~~
            @tildes <!-- MARK<comment in code> -->
            ~~~

            Some code:

                @indented

            Not `` a ` @ticks `` but @plain and @excluded.md @""" + String.join(" @", kinds));
        sandbox.write(
                user.resolve("settings.json"),
                object("language", "Basque", "claudeMdExcludes", List.of("**/excluded.md", "**/rules/**/old.md"))
                        .toString());

        MockApi byHand = MockApi.start(sandbox, says("Hi."));
        sandbox.run(sandbox.command(List.of(RealPrograms.CLAUDE.toString(), "-p")), "Go.");
        MockApi delegated = MockApi.start(sandbox, says("Hi."));
        McpClient.startHere(sandbox).call("ask_claude", "task", "Go.");

        assertThat(markers(delegated.requests().get(0)))
                .contains("plain")
                .containsExactlyInAnyOrderElementsOf(markers(byHand.requests().get(0)));
        assertThat(delegated.requests().get(0).toString()).contains("Basque");
    }

    private void plant(Path root, String name) {
        Path user = sandbox.home().resolve(".claude");
        String scope = "---\npaths: [\"**/*.ts\"]\n---\n";
        sandbox.write(
                user.resolve("CLAUDE.md"), "\uFEFFMARK<user>\r\nSee @~/my\\ style.md and not `cat @code.md `\r\n");
        sandbox.write(sandbox.home().resolve("my style.md"), "MARK<user import> @.claude/CLAUDE.md @1.md");
        for (int depth = 1; depth < 7; depth++) {
            sandbox.write(sandbox.home().resolve(depth + ".md"), "MARK<depth " + depth + "> @" + (depth + 1) + ".md");
        }
        sandbox.write(user.resolve("code.md"), "MARK<user code>");
        sandbox.write(user.resolve("rules/team/a.md"), "MARK<user rule>");
        sandbox.write(user.resolve("rules/scoped.md"), scope + "MARK<user scoped>");
        sandbox.write(root.resolveSibling(name), "MARK<above " + name + ">");
        Path outside = sandbox.write(sandbox.root().resolve("outside.md"), "MARK<outside>");
        for (String level : List.of(".", "web", "web/deep")) {
            Path folder = root.resolve(level);
            for (String file :
                    name.equals("AGENTS.md") ? List.of(name) : List.of(name, ".claude/CLAUDE.md", "CLAUDE.local.md")) {
                sandbox.write(folder.resolve(file), "MARK<" + level + " " + file + ">\n@imported.md\n@" + outside);
            }
            sandbox.write(folder.resolve("imported.md"), "MARK<" + level + " import>");
            sandbox.write(folder.resolve(".claude/rules/a.md"), "MARK<" + level + " rule>");
            sandbox.write(folder.resolve(".claude/rules/scoped.md"), scope + "MARK<" + level + " scoped>");
            sandbox.write(folder.resolve(".claude/rules/excluded.md"), "MARK<excluded>");
        }
        sandbox.write(user.resolve("settings.json"), "{\"claudeMdExcludes\": [\"**/excluded.md\"]}");
        sandbox.write(root.resolve("web/deep/a.ts"), "x");
        sandbox.git("init", "-q", root.toString());
    }

    private static List<String> markers(JsonNode request) {
        return MARKER.matcher(request.toString())
                .results()
                .map(found -> found.group(1))
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
