package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.workspace.recording.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Random working days: a user beside the agent, moved folders, nested repositories, git commands, and kills. */
// Each of its tests takes far longer than any other unit test, so in turn they would leave a core idle at the end.
@Execution(ExecutionMode.CONCURRENT)
class HistoryPropertyTest {
    private static final int SEEDS = 40;

    private static final String START = """
            mkdir -p app/deps app/src lib/out docs mine
            printf '.env\\ndeps/\\n' > app/.gitignore; echo out > lib/.gitignore; echo '*.log' > .gitignore
            for file in a b app/src/c app/.env app/deps/d lib/e lib/out/f docs/g run.log mine/h; do { echo $file; seq 8; } > $file; done
            (cd lib; commit); commit 2>/dev/null; echo second >> a; commit 2>/dev/null; echo unsaved >> b; echo loose > untracked
            """;

    /** {@code %f} is a file, {@code %d} a folder, {@code %r} a repository and {@code %n} a new word. */
    private static final List<String> STEPS = List.of(
            "echo %n >> %f",
            "echo %n >> %f",
            "{ echo %n; cat %f; } > %n; mv %n %f",
            "echo %n > %d/%n",
            "mkdir -p %n/deep; echo %n > %n/deep/%n",
            "rm %f",
            "rm %f; mkdir -p %f/deps; echo %n > %f/deps/%n",
            "rm -r %d",
            "mv %f %n",
            "mv %d %n",
            "mkdir %n; mv %d %n/",
            "chmod 750 %f %d",
            "ln -sf %n %f",
            "git -C %r stash -q",
            "git -C %r add -A; git -C %r commit -qm %n",
            "git -C %r checkout -qb %n",
            "git -C %r reset -q --hard HEAD~1",
            "git -C %r clean -qfd -e mine");

    private static final List<String> FILES =
            List.of("a", "b", "untracked", "app/src/c", "app/.env", "lib/e", "docs/g", "run.log");
    private static final List<String> FOLDERS = List.of("app", "app/src", "lib", "docs");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);
    private Random random;
    private int serial;

    @Test
    void undoThenRedoGivesBackEveryByteAndAKillLosesNone() throws IOException {
        Map<WorkspaceReport.Result, Integer> seen = new TreeMap<>();
        for (int seed = 0; seed < Integer.getInteger("histories", SEEDS); seed++) {
            seen.merge(check(seed), 1, Integer::sum);
        }

        assertThat(seen.get(WorkspaceReport.Result.UNDONE)).as("%s", seen).isGreaterThan(SEEDS / 2);
        assertThat(seen).containsKey(WorkspaceReport.Result.CONFLICT);
    }

    /** One copy serves all seeds, so each also fills it from what the last one left. */
    @Test
    void anIsolatedResultLandsWholeOrNotAtAllAndAKillLosesNoByte() throws IOException {
        Map<WorkspaceReport.Result, Integer> seen = new TreeMap<>();
        for (int seed = 0; seed < Integer.getInteger("histories", SEEDS); seed++) {
            seen.merge(checkIsolated(seed), 1, Integer::sum);
        }

        assertThat(seen.get(WorkspaceReport.Result.APPLIED)).as("%s", seen).isGreaterThan(SEEDS / 2);
        assertThat(seen).containsKey(WorkspaceReport.Result.NOT_MERGED);
    }

    private WorkspaceReport.Result checkIsolated(int seed) throws IOException {
        start(seed, sandbox.state().resolve("snapshots"));
        play(random.nextInt(2));
        Map<String, String> before = Scene.describe(sandbox.workspace());
        Map<String, String> made;
        String story = "seed " + seed;
        Changes changes;
        try (IsolatedJob job = scene.isolate(Scene.JOB)) {
            assertThat(job.files()).as(story).isEqualTo(scene.files());
            story += "\nagent:\n" + playIn(job.tree(), 1 + random.nextInt(5));
            made = job.files();
            changes = job.save();
        }
        assertThat(Scene.describe(sandbox.workspace())).as(story).isEqualTo(before);
        String user = play(random.nextInt(3));
        story += "\nuser:\n" + user + "\n" + changes.withPatch(null);
        Map<String, String> found = scene.files();

        if (scene.killsLandingAfter(random.nextInt(3)) && random.nextBoolean()) {
            assertThat(undone()).as("undo after a killed landing: " + story).isEqualTo(found);
        }
        if (scene.workspaces().standing(Scene.JOB).orElseThrow().canApply()) {
            WorkspaceReport landing = scene.land();
            if (landing.result() != WorkspaceReport.Result.APPLIED) {
                assertThat(scene.files()).as(story + landing).isEqualTo(found);
                assertThat(user).as(story + landing).isNotEmpty();
                return landing.result();
            }
        }
        Map<String, String> landed = scene.files();
        if (user.isEmpty()) {
            for (Changes.File file : changes.files()) {
                assertThat(landed.get(file.path()))
                        .as(file.path() + " of " + story)
                        .isEqualTo(made.get(file.path()));
            }
        }
        assertThat(undone()).as(story).isEqualTo(found);
        assertThat(redone()).as(story).isEqualTo(landed);
        return WorkspaceReport.Result.APPLIED;
    }

    private void start(int seed, Path forgotten) throws IOException {
        random = new Random(seed * 7919L);
        PrivateFiles.deleteTree(sandbox.workspace());
        PrivateFiles.deleteTree(forgotten);
        Files.createDirectory(sandbox.workspace());
        scene.sh(START);
    }

    private WorkspaceReport.Result check(int seed) throws IOException {
        start(seed, sandbox.state());
        Map<String, String> before = scene.files();

        Recording recording = scene.workspaces().begin(Scene.JOB, sandbox.workspace());
        Instant began = Instant.now().minusMillis(15);
        String agent = play(1 + random.nextInt(5));
        Footprint footprint = new Footprint(true, Set.of(), List.of(new Footprint.Period(began, Instant.now())));
        Scene.letClockTick();
        scene.sh("echo meanwhile | tee -a mine/h > mine/notes");
        Changes changes = recording.finish(footprint);
        String user = play(random.nextInt(3));
        Map<String, String> found = scene.files();
        String story = "seed %d\nagent:\n%s\nuser:\n%s\n%s\n".formatted(seed, agent, user, changes.withPatch(null));

        assertThat(changes.others()).as(story).extracting(Changes.File::path).containsExactly("mine/h", "mine/notes");
        UndoRequest request = UndoRequest.of(Scene.JOB);
        WorkspaceReport foreseen = scene.ask(request.withDryRun(true));
        assertThat(scene.files()).as(story).isEqualTo(found);
        WorkspaceReport undo = scene.undo();
        Map<String, String> undone = scene.files();
        story += undo;
        assertThat(undo.items()).as(story).isEqualTo(foreseen.items());
        // The steps may remove an ignored folder, which no undo can restore. Nothing else may be lost.
        assertThat(undo.lost()).as(story).allMatch(item -> item.path().matches("app/deps|lib/(out|\\.git)"));
        if (!undo.wrote()) {
            assertThat(undo.result())
                    .as(story)
                    .isIn(
                            WorkspaceReport.Result.CONFLICT,
                            WorkspaceReport.Result.NOTHING_TO_UNDO,
                            WorkspaceReport.Result.INCOMPLETE);
            assertThat(undone).as(story).isEqualTo(found);
            assertThat(user.isEmpty() && undo.result() == WorkspaceReport.Result.CONFLICT)
                    .as(story)
                    .isFalse();
            return undo.result();
        }
        assertThat(within("mine/", undone)).as(story).isEqualTo(within("mine/", found));
        if (user.isEmpty()) {
            FILES.forEach(file ->
                    assertThat(undone.get(file)).as("%s of %s", file, agent).isEqualTo(before.get(file)));
        }
        assertThat(redone()).as(story).isEqualTo(found);

        scene.killAfter(random.nextInt(4), request);
        assertThat(redone()).as("redo after a killed undo: " + story).isEqualTo(found);
        scene.killAfter(random.nextInt(4), request);
        assertThat(undone()).as("undo after a killed undo: " + story).isEqualTo(undone);
        scene.killAfter(random.nextInt(4), request.withRedo(true));
        assertThat(undone()).as("undo after a killed redo: " + story).isEqualTo(undone);
        scene.killAfter(random.nextInt(4), request.withRedo(true));
        assertThat(redone()).as("redo after a killed redo: " + story).isEqualTo(found);
        return undo.result();
    }

    private Map<String, String> undone() {
        WorkspaceReport undo = scene.undo();
        assertThat(undo.status()).as("%s", undo).isEqualTo(undo.lost().isEmpty() ? Status.OK : Status.FAILED);
        return scene.files();
    }

    private Map<String, String> redone() {
        WorkspaceReport redo = scene.redo();
        assertThat(redo.status()).as("%s", redo).isEqualTo(Status.OK);
        return scene.files();
    }

    private String play(int steps) {
        return playIn(sandbox.workspace(), steps);
    }

    /** A step that no longer fits the tree just fails. */
    private String playIn(Path directory, int steps) {
        String script = Stream.generate(() -> pick(STEPS)
                        .replace("%f", pick(FILES))
                        .replace("%d", pick(FOLDERS))
                        .replace("%r", pick(List.of(".", "lib")))
                        .replace("%n", "n" + serial++))
                .limit(steps)
                .collect(Collectors.joining("\n"));
        scene.sh("cd " + StandIn.quote(directory) + "; set +e; exec 2>/dev/null\n" + script + "\ntrue");
        return script;
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Map<String, String> within(String prefix, Map<String, String> files) {
        Map<String, String> part = new TreeMap<>(files);
        part.keySet().removeIf(path -> !path.startsWith(prefix));
        return part;
    }
}
