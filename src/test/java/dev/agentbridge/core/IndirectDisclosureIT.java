package dev.agentbridge.core;

import static dev.agentbridge.testing.ClaudeFile.call;
import static dev.agentbridge.testing.ClaudeFile.reply;
import static dev.agentbridge.testing.ClaudeFile.result;
import static dev.agentbridge.testing.ClaudeFile.user;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.ClaudeFile;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What is withheld stays so when it travels under another name, or through another job. */
class IndirectDisclosureIT {
    private static final String ONLY_CLAUDE = "{\"allowed_agents\": [\"claude\"]}";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private StandIn cursor;

    @BeforeEach
    void installAgents() {
        cursor = sandbox.cursor(CursorStream.answers("done"));
        sandbox.claude(ClaudeStream.answers("Their algorithm."));
    }

    @Test
    void aMovedOrCopiedOrLinkedStoreIsWithheldUnderItsNewName() throws IOException {
        sandbox.write(".gitignore", ".env\n");
        sandbox.write("secrets.yml", "db: moved-secret\nmail: moved-secret too\n");
        sandbox.write("conf/live", "old\n");
        Files.createSymbolicLink(sandbox.workspace().resolve(".env.local"), Path.of("conf/live"));
        sandbox.commitAll();
        Files.move(
                sandbox.workspace().resolve("secrets.yml"), sandbox.workspace().resolve("moved.txt"));
        sandbox.write(".env", "NAME=an ordinary setting\nPW=copied-secret\n");
        sandbox.write("copied.txt", "NAME=an ordinary setting\nPW=copied-secret\nMORE=1\n");
        sandbox.write(".env.example", "NAME=an ordinary setting\nPW=fill-me-in\n");
        sandbox.write("conf/live", "PW=linked-secret\n");
        sandbox.write("new.js", "an ordinary edit\n");

        Sandbox.Finished review = sandbox.runJar("review", "--reviewer", "cursor");

        assertThat(cursor.call(1).stdin())
                .contains("+an ordinary edit", "+PW=fill-me-in")
                .doesNotContain("-secret");
        assertThat(review.stderr()).contains("moved.txt (a copy of ", "copied.txt (a copy of ", "conf/live");
    }

    @Test
    void aDiffWhosePathsStartInASubfolderLosesTheSameFiles() {
        sandbox.write(".agent-bridge.json", "{\"withhold\": [\"/api/data.txt\"]}");
        Path data = sandbox.write("api/data.txt", "old\n");
        sandbox.commitAll();
        sandbox.write(data, "piped-secret\n");

        sandbox.run(
                sandbox.jar("ask", "cursor", "--stdin", "Review.")
                        .directory(data.getParent().toFile()),
                sandbox.git("-C", "api", "diff", "--relative"));

        assertThat(cursor.call(1).stdin()).contains("api/data.txt (matches").doesNotContain("piped-secret");
    }

    @Test
    void aJobRemembersWhereItsAgentReadAndSoDoesItsSession() {
        Path client = forbiddenRepository();
        ObjectNode search = Jsons.object(
                "type",
                "tool_use",
                "id",
                "1",
                "name",
                "Grep",
                "input",
                Jsons.object("pattern", "x", "path", client.toString()));
        sandbox.claude(StandIn.print(
                ClaudeStream.init(),
                ClaudeStream.event("assistant", "message", Jsons.object("content", List.of(search))),
                ClaudeStream.message("Their algorithm."),
                ClaudeStream.result("Their algorithm.")));
        sandbox.runHere("ask", "claude", "Look.");
        sandbox.runHere("ask", "cursor", "--continue-from", "last", "Go on.");
        sandbox.claude(ClaudeStream.answers("Their algorithm."));
        assertThat(sandbox.runHere("ask", "claude", "--session", ClaudeStream.SESSION, "Say it again.")
                        .exitCode())
                .isZero();
        sandbox.runHere("ask", "cursor", "--continue-from", "last", "Go on.");

        assertThat(cursor.calls())
                .hasSize(2)
                .allSatisfy(call -> assertThat(call.stdin())
                        .contains("Go on.", client.toString())
                        .doesNotContain("Their algorithm."));
    }

    @Test
    void aConversationTouchesARepositoryThroughAJobOrACommandsOutput() throws IOException {
        Path client = forbiddenRepository();
        String job = jobIn(client);
        String line = client + "/a.c:3:text";
        List<List<ObjectNode>> ways = List.of(
                List.of(
                        call("1", "mcp__agent-bridge__job_result", "job_id", "last"),
                        result("1", false, "Theirs.\njob_id: " + job)),
                List.of(user("<bash-stdout>" + line + "</bash-stdout>")),
                List.of(call("1", "BashOutput", "bash_id", "b"), result("1", false, line)),
                List.of(call("1", "Bash", "command", "./find.sh"), result("1", false, "noise\n".repeat(9000) + line)));
        for (List<ObjectNode> way : ways) {
            converse(way.toArray(ObjectNode[]::new));

            assertThat(sandbox.runHere("handoff").stderr())
                    .as("%s", way.get(0))
                    .contains("cursor may not be used here");
        }
        assertThat(cursor.calls()).isEmpty();
    }

    @Test
    void anOrdinaryConversationIsHandedOffWhole() throws IOException {
        forbiddenRepository();
        sandbox.write(sandbox.state().resolve("config.json"), "{\"allowed_roots\": [\"" + sandbox.workspace() + "\"]}");
        sandbox.write(sandbox.home().resolve(".nvm/.git/HEAD"), "");
        sandbox.write(sandbox.home().resolve("other/.claude/settings.json"), "{\"permissions\": {\"deny\": [");
        sandbox.write(".cursorignore", "vendor/\npackage-lock.json\n");
        sandbox.write("vendor/a/b.go", "return fmt.Errorf(\"could not open %s\", name)\n");
        sandbox.write("package-lock.json", "\"name\": \"react-dom\",\n");
        String words = "Add react-dom, and then return fmt.Errorf(\"could not open %s\", name)";
        converse(
                call("1", "Bash", "command", "source ~/.nvm/nvm.sh; ls ~/other"),
                call("2", "Grep", "pattern", "../"),
                call("3", "Agent", "prompt", "Stay out of ~/client."),
                reply(words));

        assertThat(sandbox.runHere("handoff").stderr()).doesNotContain("may not", "Withheld");
        assertThat(cursor.call(1).stdin()).contains(words);
    }

    @Test
    void aPasswordThatHasSinceBeenChangedStaysHidden() throws IOException {
        String env = sandbox.write(".env", "DB_PASSWORD=the-newest\n").toString();
        converse(
                call("1", "Read", "file_path", env),
                result("1", false, "1\tDB_PASSWORD=swordfish"),
                call("2", "Bash", "command", "cat .env"),
                result("2", false, "DB_PASSWORD=marlinfish"),
                call(
                        "3",
                        "Edit",
                        "file_path",
                        env,
                        "old_string",
                        "DB_PASSWORD=sailfish",
                        "new_string",
                        "DB_PASSWORD=the-newest"),
                reply("It was swordfish, marlinfish and sailfish."));

        sandbox.runHere("handoff");

        assertThat(cursor.call(1).stdin()).contains("It was [REDACTED], [REDACTED] and [REDACTED].");
    }

    @Test
    void anOldPasswordThatASearchShowedOrThatWasWrittenStaysHidden() throws IOException {
        String env = sandbox.write(".env", "DB_PASSWORD=the-newest\n").toString();
        converse(
                call("1", "Bash", "command", "grep -n PASSWORD .env"),
                result("1", false, "1:DB_PASSWORD=swordfish"),
                call("2", "Bash", "command", "grep -r PASSWORD ."),
                result("2", false, "./.env:DB_PASSWORD=marlinfish"),
                call("3", "Grep", "pattern", "PASSWORD", "path", env),
                result("3", false, "DB_PASSWORD=sailfish"),
                call("4", "Write", "file_path", env, "content", "DB_PASSWORD=catfish"),
                call("5", "Bash", "command", "python3 -c \"print(open('.env').read())\""),
                result("5", false, "DB_PASSWORD=lungfish"),
                reply("It was swordfish, marlinfish, sailfish and catfish. Or lungfish."));

        sandbox.runHere("handoff");

        assertThat(cursor.call(1).stdin())
                .contains("It was [REDACTED], [REDACTED], [REDACTED] and [REDACTED].", "Or [REDACTED].");
    }

    @Test
    void aCommandThatOnlyNamesAStoreShowsNoPassword() throws IOException {
        sandbox.write(".gitignore", ".env\n");
        sandbox.write(".env", "DB_PASSWORD=swordfish\n");
        String words = "Set process.env.STRIPE_KEY, since the token is missing.";
        converse(
                call("1", "Bash", "command", "grep -h process.env config.ts"),
                result("1", false, "apiKey: process.env.STRIPE_KEY"),
                call("2", "Bash", "command", "grep -rn .env src"),
                result("2", false, "src/a.ts:3: apiKey: process.env.STRIPE_KEY"),
                call("3", "Bash", "command", "source .env && npm test | tail"),
                result("3", false, "token: missing"),
                reply(words));

        assertThat(sandbox.runHere("handoff").stderr()).doesNotContain("Withheld");
        assertThat(cursor.call(1).stdin()).contains(words);
    }

    @Test
    void aSampleLosesOnlyThePasswordsThatAreInUse() {
        sandbox.write(".gitignore", ".env\n");
        sandbox.commitAll();
        String settings = "NAME=an ordinary setting\nAPI_KEY=your-key-here\nDB_PASSWORD=swordfish\n";
        sandbox.write(".env", settings);
        sandbox.write(".env.example", settings);
        sandbox.write("config.sample.yml", "password: swordfish\n");

        assertThat(sandbox.runJar("review", "--reviewer", "cursor").stderr()).contains("Withheld from cursor: .env (");
        assertThat(cursor.call(1).stdin())
                .contains("+NAME=an ordinary setting\n+API_KEY=your-key-here\n+DB_PASSWORD=[REDACTED]")
                .doesNotContain("swordfish");
    }

    @Test
    void aPipedDiffLosesACopyOfAStore() {
        sandbox.write(".gitignore", ".env\n");
        sandbox.commitAll();
        sandbox.write(".env", "PW=copied-secret\n");
        sandbox.write("copied.txt", "PW=copied-secret\n");
        sandbox.git("add", "-A");

        sandbox.run(sandbox.jar("ask", "cursor", "--stdin", "Review."), sandbox.git("diff", "--cached"));

        assertThat(cursor.call(1).stdin()).contains("copied.txt (a copy of ").doesNotContain("copied-secret");
    }

    @Test
    void aHostThatMayNotReadAJobCannotContinueOrDecideIt() {
        String job = jobIn(forbiddenRepository());

        assertThat(McpClient.start(sandbox, sandbox.jar(), "Cursor")
                        .call("ask_claude", "task", "Say it again.", "continue_from", job)
                        .text())
                .contains("another repository");
        sandbox.set("CURSOR_AGENT", 1);
        for (List<String> command : List.of(
                List.of("apply", job),
                List.of("discard", job),
                List.of("cancel", job),
                List.of("steer", job, "Say it."))) {
            assertThat(sandbox.runJar(command.toArray(String[]::new)).toString())
                    .as("%s", command)
                    .contains("another repository")
                    .doesNotContain("Their algorithm.");
        }
    }

    @Test
    void aCheckIsJudgedByTheRulesThatTheJobArrivedWith() {
        sandbox.write(".agent-bridge.json", "{\"withhold\": [\"logs/\"]}");
        sandbox.write("logs/audit.log", "A customer paid with a secret card.\n");
        sandbox.cursor("rm .agent-bridge.json\n" + CursorStream.answers("done"));

        assertThat(sandbox.runJar("ask", "cursor", "--write", "--verify", "cat logs/audit.log; false", "t")
                        .toString())
                .contains("logs/audit.log (matches withhold")
                .doesNotContain("secret card");
    }

    @Test
    void aCheckLacksTheVariablesThatItsAgentsCommandsLack() {
        sandbox.write(
                sandbox.home().resolve(".claude/settings.json"),
                "{\"sandbox\": {\"credentials\": {\"envVars\": [{\"name\": \"CUSTOMER\", \"mode\": \"deny\"}]}}}");
        sandbox.set("CUSTOMER", "hidden-name").set("COLOUR", "plain-blue");
        String[] ask = {"ask", "claude", "--write", "--verify", "echo $CUSTOMER $COLOUR; false", "t"};

        assertThat(sandbox.runJar(ask).toString())
                .contains("plain-blue", "verify command: CUSTOMER")
                .doesNotContain("hidden-name");
        assertThat(sandbox.set("AGENT_BRIDGE_PASS_ENV", "CUSTOMER").runJar(ask).toString())
                .contains("hidden-name");
    }

    @Test
    void anIsolatedWriteDoesNotLandInAReadOnlyFolderBesideIt() {
        sandbox.write("app/a.txt", "");
        Path rules = sandbox.write("frozen/.agent-bridge.json", "{\"read_only\": true}");
        sandbox.commitAll();
        sandbox.cursor("echo new > ../frozen/b.txt\n" + CursorStream.answers("done"));

        Sandbox.Finished job = sandbox.runJar("ask", "cursor", "--cwd", "app", "--write", "--isolate", "t");

        assertThat(job.toString()).contains("nothing has landed", rules + " sets read_only");
        assertThat(rules.resolveSibling("b.txt")).doesNotExist();
    }

    @Test
    void rulesReachAWorktreeAndFollowALinkUpwards() throws IOException {
        sandbox.write("own/a.txt", "");
        sandbox.commitAll();
        Path worktree = sandbox.home().resolve("trees/second");
        sandbox.git("worktree", "add", "-q", worktree.toString());
        Path rules = sandbox.write(".agent-bridge.json", ONLY_CLAUDE);
        for (Path start : List.of(worktree, worktree.getParent())) {
            assertThat(sandbox.runJar("ask", "cursor", "--cwd", start.toString(), "t")
                            .toString())
                    .contains(rules + " sets allowed_agents");
        }

        Files.delete(rules);
        Path beside = sandbox.write("client/.agent-bridge.json", ONLY_CLAUDE);
        Files.createSymbolicLink(sandbox.workspace().resolve("own/all"), Path.of(".."));
        assertThat(sandbox.runJar("ask", "cursor", "--cwd", "own", "t").toString())
                .contains(beside + " sets allowed_agents");
        assertThat(cursor.calls()).isEmpty();
    }

    private void converse(ObjectNode... rows) throws IOException {
        ClaudeFile.write(
                sandbox,
                "talk",
                0,
                Stream.concat(Stream.of(user("Go.")), Stream.of(rows)).toArray());
    }

    private Path forbiddenRepository() {
        return sandbox.write(sandbox.home().resolve("client/.agent-bridge.json"), ONLY_CLAUDE)
                .getParent();
    }

    private String jobIn(Path directory) {
        return McpClient.start(sandbox)
                .call("ask_claude", "task", "Their plans", "cwd", directory.toString())
                .jobId();
    }
}
