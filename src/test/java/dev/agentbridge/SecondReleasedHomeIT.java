package dev.agentbridge;

import static dev.agentbridge.ReleasedHome.assertHolds;
import static dev.agentbridge.ReleasedHome.commandLine;
import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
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
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What users stored with release 0.2.0 opens whole. These tests know the jar only as a client does, and compare facts
 * and files, because the wording may change.
 */
class SecondReleasedHomeIT {
    private static final String WRITE = "myc3nf0m-rsueyo";
    private static final String UNDONE = "myc3nfsx-jqkggu";
    private static final String LANDED = "myc3nh4w-bw8ayp";
    private static final String DISCARDED = "myc3ni01-lrdpfb";
    private static final String HELD = "myc3nji2-16jpmm";
    private static final String FAILED_CHECK = "myc3nkbq-1qp6os";
    private static final String CONFLICT = "myc3nld2-rttjvp";
    private static final String TOLD_HAND_OFF = "myc3noai-59znkg";
    private static final String UNTOLD_HAND_OFF = "myc3npla-f4yl3a";
    private static final String KILLED_WORKER = "myc3nrtu-dekqzt";
    private static final String KILLED_SERVER = "myc3nump-ay23i8";

    private static final String PLAN_SESSION = "c1a0de00-0000-4000-8000-000000000001";
    private static final String HELD_SESSION = "c0ffee00-0000-4000-8000-000000000009";
    private static final String HAND_OFF_SESSION = "c0ffee00-0000-4000-8000-000000000013";

    private static final Pattern PATH_IN_PATCH = Pattern.compile("(?m)^diff --git a/(\\S+)");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private ReleasedHome home;

    @Test
    void listsEveryJobWithTheFactsThatTheReleaseShowed() throws IOException {
        unpack();

        JsonNode listed = json("jobs", "--json", "--limit", "100");

        List<JsonNode> jobs = shownJobs();
        assertThat(listed).hasSize(21).hasSameSizeAs(jobs);
        for (int i = 0; i < jobs.size(); i++) {
            JsonNode then = jobs.get(i);
            JsonNode now = listed.get(jobs.size() - 1 - i);
            assertHolds(now, without(then, "state", "error", "answer", "receipt"));
            assertThat(standing(now)).as("the standing in %s", now).isEqualTo(standing(then));
            assertThat(now.has("error")).as("an error in %s", now).isEqualTo(then.has("error"));
        }
    }

    @Test
    void opensEveryAnswerAndPatch() throws IOException {
        McpClient client = serve();

        assertThat(shownJobs()).hasSize(21).allSatisfy(then -> {
            McpClient.Result now =
                    client.call("job_result", "job_id", then.get("jobId").asText());
            assertThat(now.status()).isEqualTo(then.get("status").asText());
            assertThat(now.text()).contains(then.get("answer").asText());
            paths(then.get("receipt").asText())
                    .forEach(path -> assertThat(now.receipt()).contains(path));
        });
        for (String job :
                List.of(WRITE, UNDONE, LANDED, DISCARDED, HELD, FAILED_CHECK, CONFLICT, KILLED_WORKER, KILLED_SERVER)) {
            assertThat(client.call("job_result", "job_id", job, "view", "diff").answer())
                    .isEqualTo(home.shown(job + ".diff"));
        }
    }

    @Test
    void appliesOrDiscardsWhatIsHeld() throws IOException {
        McpClient client = serve();

        assertDone(control(client, "apply", HELD));
        assertThat(file("held.txt")).hasContent("held");

        assertThat(client.call("job_result", "job_id", FAILED_CHECK).text()).contains("action apply and force");
        assertDone(control(client, "discard", FAILED_CHECK));
        for (String job : List.of(HELD, LANDED, DISCARDED, FAILED_CHECK)) {
            assertThat(control(client, "apply", job).status()).as(job).isEqualTo("refused");
        }
        assertThat(file("unchecked.txt")).doesNotExist();
        assertThat(file("discarded.txt")).doesNotExist();

        assertThat(control(client, "apply", CONFLICT).status()).isEqualTo("conflict");
        assertThat(file("title.txt")).hasContent("The user's title");
        assertThat(file("clean.txt")).doesNotExist();
        sandbox.write("title.txt", "Draft\n");
        assertDone(control(client, "apply", CONFLICT));
        assertThat(file("title.txt")).hasContent("The agent's title");
        assertThat(file("clean.txt")).hasContent("clean");
    }

    @Test
    void recoversAKilledJobsResultFromItsCopy() throws IOException {
        McpClient client = serve();
        assertThat(file("chapter.txt")).doesNotExist();

        assertDone(control(client, "apply", KILLED_WORKER));

        assertThat(file("chapter.txt")).hasContent("half a chapter");
    }

    @Test
    void savesAKilledJobsResultBeforeItReusesTheCopy() throws IOException {
        StandIn cursor = sandbox.cursor("ls > \"$CALL/seen\"; echo next > next.txt\n" + CursorStream.answers("Done."));
        McpClient client = serve();

        assertDone(client.call("ask_cursor", "task", "Add a file.", "mode", "write", "isolate", true));

        assertThat(cursor.call(1).workingDirectory()).isEqualTo(home.privateCopy());
        assertThat(cursor.call(1).read("seen")).contains("draft.txt").doesNotContain("chapter.txt");
        assertThat(file("next.txt")).hasContent("next");
        assertDone(control(client, "apply", KILLED_WORKER));
        assertThat(file("chapter.txt")).hasContent("half a chapter");
        assertThat(sandbox.git("fsck", "--full")).isEmpty();
    }

    @Test
    void undoesAndRedoes() throws IOException {
        McpClient client = serve();

        assertDone(control(client, "undo", WRITE));
        assertThat(file("greeting.txt")).hasContent("Helo, world");
        assertThat(file("usage.txt")).doesNotExist();

        assertDone(control(client, "redo", UNDONE));
        assertThat(file("todo.txt")).hasContent("buy milk\nbuy bread");

        assertDone(control(client, "undo", LANDED));
        assertThat(file("landed.txt")).doesNotExist();

        printed("undo", KILLED_SERVER, "draft.txt");
        assertThat(file("draft.txt")).doesNotExist();
    }

    @Test
    void resumesASessionWithItsModelAndOneWithWhatItHolds() throws IOException {
        StandIn claude = sandbox.claude(ClaudeStream.answers("Going on."));
        StandIn cursor = sandbox.cursor(
                "cp held.txt more.txt\n" + CursorStream.answers("Done.").replace(CursorStream.SESSION, HELD_SESSION));
        McpClient client = serve();

        assertDone(client.call("ask_claude", "task", "Go on.", "session_id", PLAN_SESSION));
        assertThat(commandLine(claude.call(1))).contains("--resume " + PLAN_SESSION, "--model opus");

        McpClient.Result more =
                client.call("ask_cursor", "task", "Go on.", "mode", "write", "session_id", HELD_SESSION);
        assertDone(more);
        assertThat(commandLine(cursor.call(1))).contains("--resume " + HELD_SESSION);
        assertThat(file("more.txt")).doesNotExist();
        assertDone(control(client, "apply", more.jobId()));
        assertThat(file("held.txt")).hasContent("held");
        assertThat(file("more.txt")).hasContent("held");
    }

    @Test
    void showsAndKeepsToTheLimitsAndCaps() throws IOException {
        home = ReleasedHome.unpackSecond(
                sandbox, Instant.now().plus(Duration.ofMinutes(15)).truncatedTo(ChronoUnit.SECONDS));
        StandIn cursor = sandbox.cursor("");
        StandIn claude = sandbox.claude("");

        JsonNode status = json("status", "--json");
        McpClient client = McpClient.start(sandbox);

        // The forecast depends on the present time, and a copy's size is measured again when a killed job's work is
        // read.
        assertHolds(status, without(Jsons.parse(home.shown("status.json")), "runs_out_at", "bytes"));
        assertThat(status.path("held").findValuesAsText("job_id")).contains(HELD, FAILED_CHECK, CONFLICT);
        assertThat(client.call("ask_cursor", "task", "a", "model", "big").status())
                .isEqualTo("usage_limit");
        assertThat(client.call("ask_claude", "task", "a").status()).isEqualTo("usage_limit");
        assertThat(cursor.calls()).isEmpty();
        assertThat(claude.calls()).isEmpty();
    }

    @Test
    void tellsAConversationOnceOfWhatItMissed() throws IOException {
        unpack();

        assertThat(plugin("ended")).contains(UNTOLD_HAND_OFF, KILLED_WORKER).doesNotContain(TOLD_HAND_OFF);
        assertThat(plugin("news"))
                .contains(UNTOLD_HAND_OFF, "The list is fine.", KILLED_WORKER, KILLED_SERVER)
                .doesNotContain(TOLD_HAND_OFF, WRITE);
        assertThat(plugin("ended") + plugin("news")).doesNotContain(UNTOLD_HAND_OFF, KILLED_WORKER, KILLED_SERVER);
    }

    @Test
    void sendsAHandOffsSessionOnlyTheNewRows() throws IOException {
        unpack();
        StandIn cursor = sandbox.cursor(CursorStream.answers("Going on."));
        Files.writeString(
                conversation(),
                ClaudeFile.user("Now the title.").put("uuid", "row-3") + "\n",
                StandardOpenOption.APPEND);

        assertThat(plugin("run", "agent", "cursor", "lastRow", "row-3")).contains("Going on.");

        assertThat(commandLine(cursor.call(1))).contains("--resume " + HAND_OFF_SESSION);
        assertThat(cursor.call(1).stdin()).contains("Now the title.").doesNotContain("Review the greeting.");
    }

    @Test
    void addsUpTheLogAsTheReleaseDid() throws IOException {
        unpack();
        // Closing the two killed jobs adds the last rows.
        printed("jobs");

        JsonNode stats = json("stats", "--json");

        // The release counted the four results that had not landed as undone, and left out that of a killed job.
        assertHolds(stats, without(Jsons.parse(home.shown("stats.json")), "runs_out_at", "undone"));
        assertThat(stats.at("/by_agent/cursor/writes/undone").asInt()).isOne();
        assertThat(stats.at("/by_agent/cursor/writes/not_landed").asInt()).isEqualTo(5);
    }

    /** With the usage limits long past. The release ran in UTC, which decides the day that a call counts for. */
    private void unpack() throws IOException {
        sandbox.set("TZ", "UTC");
        home = ReleasedHome.unpackSecond(sandbox, Instant.EPOCH);
    }

    private McpClient serve() throws IOException {
        unpack();
        return McpClient.start(sandbox);
    }

    /** Oldest first. */
    private List<JsonNode> shownJobs() throws IOException {
        return home.shown("jobs.jsonl").lines().map(Jsons::parse).toList();
    }

    private Path file(String name) {
        return sandbox.workspace().resolve(name);
    }

    private Path conversation() {
        return ClaudeFile.path(sandbox, "talk");
    }

    private JsonNode json(String... arguments) {
        return Jsons.parse(printed(arguments));
    }

    private String printed(String... arguments) {
        return stdoutOf(sandbox.runJar(arguments));
    }

    /** Sends the request of the release's plugin, which a window that stayed open through the upgrade still runs. */
    private String plugin(String operation, Object... more) {
        ObjectNode request = object("host", "claude", "conversation", "talk", "lastRow", "row-2")
                .put("directory", sandbox.workspace().toString())
                .put("file", conversation().toString())
                .put("certain", true)
                .put("prompted", true)
                .put("write", false)
                .put("background", false);
        request.setAll(object(more));
        return stdoutOf(sandbox.run(sandbox.jar("plugin", operation), request.toString()));
    }

    private static String stdoutOf(Sandbox.Finished command) {
        assertThat(command.exitCode()).as("%s", command).isZero();
        return command.stdout();
    }

    private static McpClient.Result control(McpClient client, String action, String job) {
        return client.call("job_control", "job_id", job, "action", action);
    }

    private static void assertDone(McpClient.Result result) {
        assertThat(result.isError()).as(result.text()).isFalse();
    }

    /** The release's JSON gives a job's standing only as a word within its state. */
    private static List<String> standing(JsonNode job) {
        return Stream.of("held", "undone", "discarded")
                .filter(job.path("state").asText()::contains)
                .toList();
    }

    private static List<String> paths(String receipt) {
        return PATH_IN_PATCH
                .matcher(receipt)
                .results()
                .map(path -> path.group(1))
                .toList();
    }

    /** Removes these fields at every depth. */
    private static String without(JsonNode json, String... fields) {
        JsonNode rest = json.deepCopy();
        for (String field : fields) {
            rest.findParents(field).forEach(parent -> ((ObjectNode) parent).remove(field));
        }
        return rest.toString();
    }
}
