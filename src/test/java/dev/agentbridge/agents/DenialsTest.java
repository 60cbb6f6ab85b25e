package dev.agentbridge.agents;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.agents.claude.Claude;
import dev.agentbridge.agents.cursor.AgentLocal;
import dev.agentbridge.agents.cursor.Cursor;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files each vendor's settings deny. The workspace is {@code ~/build/[old] shop}, and no CLI is installed. */
class DenialsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            .claude/settings.json          ; Read(**/prod.cfg)             ; a/b/PROD.cfg   ; a/dev.cfg
            .claude/settings.json          ; Read(./a.cfg)                 ; web/a.cfg      ; a.cfg.txt
            .claude/settings.json          ; Read(secrets/**)              ; web/secrets/a  ; secrets.md
            .claude/settings.json          ; Read(secrets/)                ; secrets/b/a    ; a
            .claude/settings.json          ; Read(/data)                   ; data/a         ; web/data/a
            .claude/settings.local.json    ; Read(/data)                   ; web/data/a     ; database
            .claude/settings.json          ; Read(*.cfg) Read(!ok.cfg)     ; a.cfg          ; ok.cfg
            .claude/settings.json          ; Read(#a) Edit(b) Bash(cat:*)  ; #a             ; b
            .claude/settings.json          ; Read(a\\(1\\))                ; a(1)           ; a1
            .claude/settings.json          ; Read(linked/a)                ; real/a         ; real/b
            web/.claude/settings.json      ; Read(a)                       ; web/a          ; a
            ~/.claude/settings.json        ; Read(build/**)                ; web/build/a    ; a
            ~/.claude/settings.json        ; Read(*.cfg)                   ; ~/other/a.cfg  ; ~/other/a
            ~/.claude/settings.json        ; Read(/build/**)               ; ~/.claude/build/a ; a
            ~/.claude/settings.json        ; Read(../notes)                ; ~/build/notes/a ; a
            ~/.claude/settings.json        ; Read(~/build/*/a)             ; a              ; b
            ~/.claude/settings.json        ; Read(~/shortcut/gone/*.cfg)   ; gone/a.cfg     ; a.cfg
            ~/.claude/settings.json        ; Read(/HOME/shortcut/a)        ; a              ; b
            ~/.claude/settings.json        ; Read(//**/a)                  ; web/a          ; b
            ~/.claude/remote-settings.json ; Read(/a)                      ; a              ; b
            .cursor/cli.json               ; Read(.env*) Write(a)          ; web/.env.prod  ; a
            .cursor/cli.json               ; Read(app/[id]/a)              ; app/[id]/a     ; app/i/a
            .cursor/cli.json               ; Read(data/**.csv)             ; data/b/a.csv   ; data/a.md
            ~/.cursor/cli-config.json      ; Read(build/**)                ; build/a        ; a
            ~/.cursor/cli-config.json      ; Read(HOME/shortcut/a)         ; a              ; web/a
            ~/.config/cursor/cli-config.json ; Read(~/build/*/a)           ; a              ; b
            """)
    void aRuleCoversItsFilesAndNoOthers(String settings, String rules, String denied, String ordinary)
            throws IOException {
        Files.createDirectories(path("real"));
        Files.createSymbolicLink(path("linked"), path("real"));
        Files.createSymbolicLink(path("~/shortcut"), project());
        write(settings, "deny", rules.replace("HOME", sandbox.home().toString()).split(" ", -1));

        for (Vendor vendor : readersOf(settings)) {
            assertThat(sources(vendor, denied)).containsExactly(path(settings));
            assertThat(sources(vendor, ordinary)).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Read", "Read()", "Read(*)", "Read(.)", "*"})
    void claudeCanBeAskedToReadNothingUnasked(String rule) {
        Path settings = write(".claude/settings.json", "ask", rule);

        assertThat(sources(Claude.VENDOR, "web/a")).containsExactly(settings);
        assertThat(sources(Cursor.VENDOR, "web/a")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "CLAUDE_CONFIG_DIR, settings.json, claude",
        "CURSOR_CONFIG_DIR, cli-config.json, cursor",
        "XDG_CONFIG_HOME, cursor/cli-config.json, cursor"
    })
    void aVariableCanMoveTheUsersFile(String variable, String name, String vendor) {
        sandbox.set(variable, path("~/moved"));
        Path settings = write("~/moved/" + name, "deny", "Read(a)");

        assertThat(sources(readersOf(vendor).get(0), "a")).containsExactly(settings);
    }

    @Test
    void aLinkedWorktreeHasTheLocalRulesOfItsMainCheckout() {
        sandbox.commitAll();
        sandbox.git("worktree", "add", "-q", "--detach", project().toString());
        Path settings = write(sandbox.workspace() + "/.claude/settings.local.json", "deny", "Read(/a)");

        assertThat(sources(Claude.VENDOR, "a")).containsExactly(settings);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "ISO-8859-1"})
    void filesCountAsPeopleSaveThem(String encoding) throws IOException {
        Charset charset = Charset.forName(encoding);
        String mark = charset.equals(ISO_8859_1) ? "" : "\uFEFF";
        String json = mark + "// Mine\r\n{\"permissions\": {\"deny\": [\"Read(größe.cfg)\",]}}\r\n";
        Files.write(sandbox.write(path(".claude/settings.json"), ""), json.getBytes(charset));
        Files.write(sandbox.write(path(".cursor/cli.json"), ""), json.getBytes(charset));
        Files.write(path(".cursorignore"), (mark + "*.cfg\r\n# Mine\r\n!ok.cfg\r\n").getBytes(charset));
        sandbox.write(path(".claude/settings.local.json"), "");

        assertThat(sources(Claude.VENDOR, "größe.cfg")).containsExactly(path(".claude/settings.json"));
        assertThat(sources(Cursor.VENDOR, "größe.cfg"))
                .containsExactly(path(".cursor/cli.json"), path(".cursorignore"));
        assertThat(sources(Cursor.VENDOR, "ok.cfg")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            .claude/settings.json       ; {"s3cret
            .claude/settings.local.json ; ["Read(s3cret)"]
            ~/.claude/settings.json     ; {"permissions": ["Read(s3cret)"]}
            .claude/settings.json       ; {"permissions": {"ask": [{"Read": "s3cret"}]}}
            .claude/settings.json       ; {"permissions": {"deny": ["Read(s3cret"]}}
            .cursor/cli.json            ; {"permissions": {"deny": "Read(s3cret)"}}
            ~/.cursor/cli-config.json   ; {} s3cret
            """)
    void aDenialThatCannotBeUnderstoodIsARefusal(String settings, String content) {
        sandbox.write(path(settings), content);

        assertRefused(settings);
    }

    @Test
    void soIsAFileThatCannotBeRead() throws IOException {
        Files.createDirectories(path(".cursorignore"));
        assertRefused(".cursorignore");

        Files.delete(path(".cursorignore"));
        Files.write(path(".cursorignore"), "s3cret".getBytes(UTF_16LE));
        assertRefused(".cursorignore");

        Files.delete(path(".cursorignore"));
        Files.createSymbolicLink(path(".cursorignore"), path("gone"));
        assertRefused(".cursorignore");

        Files.createSymbolicLink(path("~/.claude"), path("gone"));
        assertRefused("~/.claude/settings.json");
    }

    @Test
    void whatClaudesSandboxHidesIsDeniedUnlessItIsOpenedAgain() {
        Path users = sandbox.write(path("~/.claude/settings.json"), """
                {"sandbox": {"filesystem": {"denyRead": ["~/", "~/build/*/*.cfg"]}}}""");
        Path projects = sandbox.write(path(".claude/settings.json"), """
                {"sandbox": {"filesystem": {"denyRead": ["./data"], "allowRead": [".", "data/sample"]},
                             "credentials": {"files": [{"path": "login", "mode": "deny"}]}}}""");

        assertThat(sources(Claude.VENDOR, "~/notes")).containsExactly(users);
        assertThat(sources(Claude.VENDOR, "a.cfg")).containsExactly(users);
        assertThat(sources(Claude.VENDOR, "data/a")).containsExactly(projects);
        assertThat(sources(Claude.VENDOR, "login")).containsExactly(projects);
        assertThat(sources(Claude.VENDOR, "data/sample")).isEmpty();
        assertThat(sources(Claude.VENDOR, "a")).isEmpty();
    }

    private void assertRefused(String settings) {
        for (Vendor vendor : readersOf(settings)) {
            assertThatThrownBy(() -> sources(vendor, "a"))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContainingAll(path(settings).toString(), "or remove the file")
                    .hasMessageNotContaining("s3cret");
        }
    }

    /** The settings files that deny this file, among the user's own and those of every folder above it. */
    private List<Path> sources(Vendor vendor, String name) {
        Agent agent = new Trial(sandbox, vendor).agent();
        Path file = path(name);
        return Stream.concat(
                        agent.usersDenials(project()).stream(),
                        Folders.upFrom(file.getParent()).flatMap(folder -> agent.denialsIn(folder).stream()))
                .filter(denial -> denial.covers().test(file))
                .map(Denial::source)
                .toList();
    }

    private static List<Vendor> readersOf(String settings) {
        return settings.contains("claude") ? List.of(Claude.VENDOR) : List.of(Cursor.VENDOR, AgentLocal.VENDOR);
    }

    private Path write(String settings, String kind, String... rules) {
        return sandbox.write(
                path(settings),
                object("permissions", object(kind, List.of(rules))).toString());
    }

    private Path project() {
        return sandbox.home().resolve("build/[old] shop");
    }

    private Path path(String name) {
        return sandbox.environment().resolve(name, project());
    }
}
