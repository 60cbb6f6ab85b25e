package dev.agentbridge.agents.cursor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which hooks refuse a read-only call, whom the user can trust, and when the user hears of it. */
class HooksIT {
    private static final String HOOK = "{\"hooks\":{\"Stop\":[{\"hooks\":[{\"command\":\"make\"}]}]}}";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void install() {
        sandbox.cursor(CursorStream.answers("ok"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            .cursor/hooks.json    ; {"version":1,"ho/*":0,"*/oks":{"stop":[{"command":"make"}]}}       ; refused
            .cursor/hooks.json    ; {"a":"/*","hooks":{},"b":"*/"}                                     ; ok
            .cursor/hooks.json    ; {"hooks":{"afterFileEdit":[{"command":"prettier --write src/**/*.ts"}]}} ; ok
            .cursor/hooks.json    ; {"hooks":{"afterFileEdit":[{"a":"/*"}]},"b":{"c":[{"d":"*/"}],"stop":[{}]}} ; refused
            .claude/settings.json ; {"ho/**/oks":{"Stop":[{}]}}                                        ; refused
            .cursor/hooks.json    ; {"$schema":"https://example.com", /* none */ "hooks":{}}           ; ok
            .claude/settings.json ; {"permissions":{"deny":["Read(a/**)","Read(**/b)"]}}               ; ok
            .claude/settings.json ; {"hooks":{"PreToolUse":[{"matcher":"Edit|Write"}]}}                ; ok
            .claude/settings.json ; {"hooks":{"PreToolUse":[{"matcher":"Bash"}]}}                      ; refused
            .claude/settings.json ; {"hooks":{"WorktreeCreate":[{}],"PostToolUseFailure":[{}]}}        ; ok
            """)
    void onlyWhatCursorMayRunCounts(String file, String content, String status) {
        sandbox.write(file, content);

        assertThat(ask(sandbox.workspace())).isEqualTo(status);
    }

    @Test
    void theCallersProjectIncludesItsSubfoldersAndWorktreesAndNoOtherRepository() {
        sandbox.write(".claude/settings.json", HOOK);
        sandbox.write("web/.claude/settings.json", HOOK);
        sandbox.commitAll();
        Path linked = sandbox.root().resolve("linked");
        sandbox.git("worktree", "add", "-q", linked.toString());
        sandbox.write("clone/.claude/settings.json", HOOK);
        sandbox.write("clone/.git", "gitdir: " + sandbox.workspace().resolve(".git/worktrees/linked"));
        sandbox.set("CLAUDE_PROJECT_DIR", sandbox.workspace().resolve("web"));

        assertThat(ask(sandbox.workspace())).isEqualTo("ok");
        assertThat(ask(linked.resolve("web"))).isEqualTo("ok");
        assertThat(ask(sandbox.workspace().resolve("clone"))).isEqualTo("refused");
    }

    @Test
    void doctorAndInitTellOfTheRefusalUntilThatDirectoryIsTrusted() {
        sandbox.write(".cursor/hooks.json", HOOK);
        sandbox.commitAll();
        Path other = sandbox.root().resolve("workspace-2");
        sandbox.write(other.resolve(".cursor/hooks.json"), HOOK);

        assertThat(sandbox.runHere("doctor").stdout()).contains("would be refused", "trust_hooks");
        assertThat(sandbox.runHere("init").stdout()).contains("would be refused", "trust_hooks");

        String trust = Jsons.object("trust_hooks", List.of(sandbox.workspace().toString()))
                .toString();
        sandbox.write(sandbox.state().resolve("config.json"), trust);
        assertThat(sandbox.runHere("doctor").stdout()).doesNotContain("trust_hooks");
        assertThat(ask(sandbox.workspace())).isEqualTo("ok");
        assertThat(ask(other)).isEqualTo("refused");

        sandbox.write(other.resolve(".agent-bridge.json"), trust);
        assertThat(McpClient.startHere(sandbox)
                        .call("ask_cursor", "task", "Look.", "cwd", other)
                        .answer())
                .contains("belongs in");
    }

    @Test
    void doctorAndInitAlsoTellOfDenialsThatWouldLapse() {
        sandbox.write(".cursor/cli.json", "{\"permissions\":{\"allow\":[\"Shell(ls)\"],\"deny\":[\"Read(.env)\"]}}");
        sandbox.commitAll();
        assertThat(sandbox.runHere("doctor").stdout()).contains("a read-only call in", "Read(.env)");

        sandbox.write(".cursor/cli.json", "{\"permissions\":{\"deny\":[\"Read(" + sandbox.workspace() + "/.env)\"]}}");
        assertThat(sandbox.runHere("init").stdout()).contains("an isolated write in", "would be refused");
    }

    private String ask(Path directory) {
        return McpClient.startHere(sandbox)
                .call("ask_cursor", "task", "Look.", "cwd", directory)
                .status();
    }
}
