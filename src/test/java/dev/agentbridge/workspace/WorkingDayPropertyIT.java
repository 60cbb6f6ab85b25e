package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Random working days through the jar. An agent edits and uses git in its copy while the user edits, commits, changes
 * branch and rebases, and the server may be killed while the agent runs or while its result lands. Each line that either writes is a word of its own, and no step
 * destroys one, so all of them must be found afterwards. {@code -Ddays=N} tries more seeds.
 */
class WorkingDayPropertyIT {
    private static final Pattern WORD = Pattern.compile("(agent|user)-\\d+-word");

    private static final String IN_FILES = "grep -rh --exclude-dir=.git word . || true\n";

    private static final String EVERYWHERE =
            IN_FILES + "for top in . lib; do git -C $top log --all --reflog -m -p; done\n";

    private static final String START = """
            git config --global user.name User; git config --global user.email user@example.invalid
            mkdir lib; seq 9 | tee a b c > lib/d; (cd lib; commit); commit 2> /dev/null
            git checkout -qb side; echo side >> a; git commit -qam Side; git checkout -q main
            echo main >> a; git commit -qam Main
            """;

    /** {@code %w} is a new word, {@code %f} a file and {@code %r} a repository. */
    private static final List<String> AGENT = List.of(
            "echo %w >> %f",
            "echo %w >> %f",
            "sed -i '1i %w' %f",
            "echo %w > new-%n",
            "cd %r; git add -A; git commit -qm Work",
            "cd %r; echo %w > new-%n; git stash -qu",
            "cd %r; git checkout -qb branch-%n",
            "cd %r; git checkout -qb branch-%n; echo %w > new-%n; git add -A; git commit -qm Aside; git checkout -q -",
            "git add -A; git commit -qm Work; git checkout -q side",
            "cd %r; echo %w > new-%n; git add -A; git commit -qm Work; git reset -q --hard HEAD~1");

    private static final List<String> USER = List.of(
            "echo %w >> %f",
            "sed -i '5i %w' %f",
            "echo %w > new-%n",
            "cd %r; git add -A; git commit -qm Mine",
            "git add -A; git commit -qm Mine; git checkout -q side",
            "git checkout -qb branch-%n",
            "git add -A; git commit -qm Mine; git rebase side");

    private static final List<List<String>> WAYS_TO_LAND = List.of(
            List.of("apply"), List.of("apply", "--markers"), List.of("apply", "--branch", "result"), List.of("open"));

    private Random random;
    private int serial;

    @Test
    void noWordIsLostAndEveryReaderAgrees() throws IOException {
        Map<String, Integer> seen = new TreeMap<>();
        for (int seed = 0; seed < Integer.getInteger("days", 6); seed++) {
            try (Sandbox sandbox = new Sandbox().open()) {
                seen.merge(day(seed, sandbox), 1, Integer::sum);
            }
        }
        assertThat(seen).containsKeys("ok", "conflict", "interrupted");
    }

    /** Returns the job's status. */
    private String day(int seed, Sandbox sandbox) throws IOException {
        random = new Random(seed * 7919L + 1);
        Scene scene = new Scene(sandbox);
        scene.sh(START);
        scene.sh(step(USER.subList(0, 3), "user"));
        ScriptedWriter writer = new ScriptedWriter(sandbox);

        // The stand-in plays both parts, so that the seed fixes their order. The user does nothing in an open rebase,
        // since aborting it would be their own way of losing work.
        StringBuilder steps = new StringBuilder("echo agent-" + serial++ + "-word >> c\n");
        for (int left = 2 + random.nextInt(6); left > 0; left--) {
            steps.append(
                    random.nextInt(5) < 3
                            ? "(" + step(AGENT, "agent") + ")\n"
                            : "(cd " + sandbox.workspace() + " && test ! -e .git/rebase-merge || exit; "
                                    + step(USER, "user") + ")\n");
        }
        Path script = sandbox.write(sandbox.root().resolve("steps"), steps.toString());
        Path played = sandbox.root().resolve("played");
        Path gate = sandbox.root().resolve("gate");
        int call = writer.send(
                "sh " + script + " > /dev/null 2>&1; touch " + played + "\n" + StandIn.waitFor(gate), "isolate", true);
        Waits.untilExists(played);
        Set<String> written =
                words(scene.sh("cd " + StandIn.quote(writer.agent().call(1).workingDirectory()) + "\n" + EVERYWHERE));
        written.addAll(words(scene.sh(EVERYWHERE)));
        Set<String> inUsersFiles = words(scene.sh(IN_FILES));

        List<JsonNode> readings = new ArrayList<>();
        if (seed % 3 == 2) {
            if (seed % 2 == 1) {
                Files.createFile(gate);
                awaitSomeStepOfTheLanding(sandbox);
            }
            writer.client().peer().process().destroyForcibly().onExit().join();
            Waits.untilGone(writer.agent().call(1).pid());
        } else {
            Files.createFile(gate);
            readings.add(writer.client().result(call).meta());
        }
        String story = "seed " + seed + "\n" + steps;
        McpClient otherWindow = McpClient.start(sandbox);
        // The new server holds a killed job's claim while it closes that job, and others read it as running meanwhile.
        Waits.until(
                "the job is closed",
                () -> new JobStore(sandbox.state()).unsettled().isEmpty());
        JsonNode job = check(sandbox, otherWindow, readings, written, story);
        assertThat(words(scene.sh(IN_FILES))).as(story).containsAll(inUsersFiles);

        scene.sh("test ! -e .git/rebase-merge || git rebase --abort");
        if (!job.path("landed").asBoolean()) {
            List<String> way = new ArrayList<>(pick(WAYS_TO_LAND));
            way.add("last");
            Sandbox.Finished landing = sandbox.runHere(way.toArray(String[]::new));
            story += way + "\n" + landing;
            if (landing.stdout().contains("may have taken your own work")) {
                // The user was warned of that, applied it all the same, and is now told where to get it back.
                Set<String> whenLanded = words(scene.sh(IN_FILES));
                story += sandbox.runHere("undo", "last");
                assertThat(words(scene.sh(IN_FILES))).as(story).containsAll(inUsersFiles);
                written.removeAll(whenLanded);
            }
        }
        check(sandbox, otherWindow, new ArrayList<>(), written, story);
        return job.path("status").asText();
    }

    /** Returns once the job's record has been rewritten a few times, or the job has ended. It spins, since a landing is quick. */
    private void awaitSomeStepOfTheLanding(Sandbox sandbox) throws IOException {
        Path record = SnapshotStore.of(sandbox.workspace(), sandbox.state())
                .folders()
                .get(0)
                .directory()
                .resolve("run.json");
        Instant deadline = Instant.now().plus(Waits.PATIENCE);
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            Stat seen = Stat.of(record);
            while (seen.equals(Stat.of(record)) && sandbox.logRows().isEmpty()) {
                assertThat(Instant.now()).as("the job goes on").isBefore(deadline);
                Thread.onSpinWait();
            }
        }
    }

    /** Checks that all readings of the job agree, and that each word is where its receipt says. Returns one reading. */
    private static JsonNode check(
            Sandbox sandbox, McpClient otherWindow, List<JsonNode> readings, Set<String> written, String story)
            throws IOException {
        JsonNode job = Jsons.parse(sandbox.runHere("jobs", "last", "--json").stdout());
        String id = job.path("jobId").asText();
        String receipt = job.path("receipt").asText();
        McpClient.Result read = otherWindow.call("job_result", "job_id", id);
        readings.add(read.meta());
        assertThat(readings).as(story).allSatisfy(reading -> {
            assertThat(reading.path("status")).isEqualTo(job.path("status"));
            assertThat(reading.path("landed")).isEqualTo(job.path("landed"));
        });
        McpClient.Result whole = otherWindow.call("job_result", "job_id", id, "view", "receipt");
        // A person is given a command for the patch, and a model a tool call.
        assertThat(whole.text()).as(story).startsWith(receipt.replaceFirst("To see the whole patch: .*", ""));
        assertThat(read.receipt().lines())
                .as(story)
                .containsAll(receipt.lines()
                        .filter(line -> line.matches("(status|isolated|changes|note): .*"))
                        .toList());
        boolean held = job.path("state").asText().contains("held");
        String status = otherWindow.call("bridge_status").text();
        assertThat(status).as(story).contains(id + " " + job.path("state").asText() + ", cursor");
        assertThat(status.contains("held results: none")).as(story).isEqualTo(!held);

        Scene scene = new Scene(sandbox);
        Set<String> found = words(scene.sh(EVERYWHERE + "git fsck; git -C lib fsck"));
        if (held) {
            found.addAll(words(
                    otherWindow.call("job_result", "job_id", id, "view", "diff").text()));
        }
        for (MatchResult patch :
                Pattern.compile("/\\S+\\.patch").matcher(receipt).results().toList()) {
            found.addAll(words(Files.readString(Path.of(patch.group()))));
        }
        assertThat(found).as(story + "\n" + receipt).containsAll(written);
        return job;
    }

    private String step(List<String> choices, String who) {
        return pick(choices)
                .replace("%w", who + "-" + serial++ + "-word")
                .replace("%n", Integer.toString(serial++))
                .replace("%f", pick(List.of("a", "b", "c", "lib/d")))
                .replace("%r", pick(List.of(".", ".", "lib")));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Set<String> words(String text) {
        return WORD.matcher(text).results().map(MatchResult::group).collect(Collectors.toCollection(TreeSet::new));
    }
}
