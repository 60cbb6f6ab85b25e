package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.recording.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Random trees, agent edits and later user edits. Every line is unique and every text file keeps a run of untouched
 * lines between its top and its bottom, so the right result can be worked out without a merge.
 */
class UndoPropertyTest {
    private static final int SEEDS = 120;
    private static final String[] NAMES = {"a", "b", "a b", "a.b", "new\nline", "é"};
    private static final String[] MODES = {"rw-------", "rw-r--r--", "rwxr-xr-x"};

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);
    private Random random;
    private int serial;

    @Test
    void undoRestoresTheAgentsPartOrChangesNothing() throws IOException {
        Map<String, Integer> seen = new TreeMap<>();
        for (int seed = 0; seed < SEEDS; seed++) {
            seen.merge(check(seed), 1, Integer::sum);
        }
        assertThat(seen.keySet()).as("%s", seen).contains("conflict", "merged", "restored");
    }

    private String check(int seed) throws IOException {
        random = new Random(seed * 7919L);
        PrivateFiles.deleteTree(sandbox.workspace());
        Files.createDirectory(sandbox.workspace());
        for (int files = 0; files < 8; files++) {
            create("original");
        }
        Map<String, String> before = scene.files();
        Recording recording = scene.workspaces().begin(Scene.JOB, sandbox.workspace());
        edit("agent", 1 + random.nextInt(6));
        Changes changes = recording.finish(Footprint.UNKNOWN);
        Map<String, String> after = scene.files();
        edit("user", random.nextInt(4));
        Map<String, String> later = scene.files();

        WorkspaceReport undo = scene.undo();

        Map<String, String> result = scene.files();
        String story = "seed %d: %s\nbefore %s\nafter %s\nlater %s".formatted(seed, undo, before, after, later);
        Set<String> byAgent = differences(leaves(before), leaves(after));
        Set<String> byUser = differences(after, later);
        assertThat(changes.files()).as(story).hasSameSizeAs(byAgent);
        assertThat(lines(result, "user")).as(story).containsAll(lines(later, "user"));
        if (undo.result() == WorkspaceReport.Result.CONFLICT) {
            assertThat(result).as(story).isEqualTo(later);
            assertThat(differences(before, after))
                    .as(story)
                    .anyMatch(path -> byUser.stream().anyMatch(other -> related(path, other)));
            return "conflict";
        }
        assertThat(undo.status()).as(story).isEqualTo(Status.OK);
        Map<String, String> expected = leaves(later);
        boolean merged = false;
        for (String path : byAgent) {
            String reverted = revert(
                    leaves(before).get(path),
                    leaves(after).get(path),
                    leaves(later).get(path));
            merged |= !Objects.equals(reverted, leaves(before).get(path));
            expected.compute(path, (key, old) -> reverted);
        }
        assertThat(leaves(result)).as(story).isEqualTo(expected);
        if (byUser.isEmpty()) {
            assertThat(result).as(story).isEqualTo(before);
        }
        assertThat(scene.undo().result()).as(story).isEqualTo(WorkspaceReport.Result.NOTHING_TO_UNDO);
        assertThat(scene.files()).as(story).isEqualTo(result);
        return merged ? "merged" : "restored";
    }

    /** Part by part (each bit of the mode, the top, the bottom): what the agent changed goes back, the rest stays. */
    private static String revert(String before, String after, String later) {
        if (Objects.equals(later, after) || Objects.equals(later, before)) {
            return before;
        }
        List<String> original = parts(before);
        List<String> edited = parts(after);
        List<String> current = parts(later);
        return IntStream.range(0, original.size())
                .mapToObj(i -> original.get(i).equals(edited.get(i)) ? current.get(i) : original.get(i))
                .collect(Collectors.joining());
    }

    private static List<String> parts(String file) {
        List<String> parts = new ArrayList<>(List.of(file.substring(0, 10).split("", 0)));
        int middle = Math.max(10, file.indexOf("middle"));
        parts.addAll(List.of(file.substring(10, middle), file.substring(middle)));
        return parts;
    }

    private void edit(String who, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            List<Path> paths;
            try (Stream<Path> walk = Files.walk(sandbox.workspace())) {
                paths = walk.skip(1).sorted().toList();
            }
            int choice = random.nextInt(12);
            if (paths.isEmpty() || choice < 2) {
                create(who);
                continue;
            }
            Path path = paths.get(random.nextInt(paths.size()));
            if (choice == 2) {
                PrivateFiles.deleteTree(path);
            } else if (choice == 3) {
                Files.move(path, path.resolveSibling("moved" + serial++));
            } else {
                List<Path> files = paths.stream()
                        .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
                        .toList();
                if (!files.isEmpty()) {
                    change(files.get(random.nextInt(Math.min(3, files.size()))), who);
                }
            }
        }
    }

    private void change(Path file, String who) throws IOException {
        String text = Files.readString(file);
        switch (random.nextInt(5)) {
            case 0 -> setMode(file);
            case 1, 2 -> Files.writeString(file, line(who) + text);
            default -> Files.writeString(file, text + line(who));
        }
    }

    /** Replaces whatever is in the way, which turns files into directories and the reverse. */
    private void create(String who) throws IOException {
        Path path = sandbox.workspace();
        for (int depth = random.nextInt(3); depth >= 0; depth--) {
            if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                Files.deleteIfExists(path);
                Files.createDirectory(path);
            }
            path = path.resolve(NAMES[random.nextInt(NAMES.length)]);
        }
        PrivateFiles.deleteTree(path);
        String middle =
                IntStream.range(0, 4).mapToObj(i -> "middle " + i + "\n").collect(Collectors.joining());
        switch (random.nextInt(8)) {
            case 0 -> Files.createSymbolicLink(path, Path.of(line(who).strip()));
            case 1 -> Files.createDirectory(path);
            case 2 -> setMode(Files.writeString(path, "\0" + line(who) + middle));
            default -> setMode(Files.writeString(path, line(who) + middle));
        }
    }

    private void setMode(Path file) throws IOException {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(MODES[random.nextInt(MODES.length)]));
    }

    private String line(String who) {
        return who + "-" + serial++ + (random.nextBoolean() ? "\n" : "\r\n");
    }

    private static List<String> lines(Map<String, String> tree, String who) {
        return Pattern.compile(who + "-\\d+")
                .matcher(tree.values().toString())
                .results()
                .map(MatchResult::group)
                .toList();
    }

    private static Map<String, String> leaves(Map<String, String> tree) {
        Map<String, String> leaves = new TreeMap<>(tree);
        leaves.values().removeIf(description -> description.endsWith("/"));
        return leaves;
    }

    private static Set<String> differences(Map<String, String> one, Map<String, String> other) {
        return Stream.concat(one.keySet().stream(), other.keySet().stream())
                .filter(path -> !Objects.equals(one.get(path), other.get(path)))
                .collect(Collectors.toSet());
    }

    private static boolean related(String one, String other) {
        return (one + "/").startsWith(other + "/") || (other + "/").startsWith(one + "/");
    }
}
