package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.ShellLines;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.process.ShellWords;
import dev.agentbridge.process.UnfinishedCommand;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Follows the commands that have started and not completed. Codex lets a dev server run on while the model answers, and
 * ends it as it exits, so there is no process left for us to find.
 */
final class RunningCommands {
    private static final int MOST_FOLLOWED = 100;

    /** The rows of the commands that Codex ended are the rollout's last, and each holds its command's output. */
    private static final int ROLLOUT_BYTES = 8 << 20;

    private final ShellLines shellLines;
    private final Map<String, String> lines = new LinkedHashMap<>();

    RunningCommands(ShellLines shellLines) {
        this.shellLines = shellLines;
    }

    void item(String id, JsonView command, boolean done) {
        String line = withoutShell(ShellLines.textOf(command));
        shellLines.add(line);
        if (done) {
            lines.remove(id);
        } else if (lines.size() < MOST_FOLLOWED) {
            lines.put(id, line);
        }
    }

    /** Must be called after Codex has exited. Its events don't say where a command ran, but its rollout then does. */
    void report(Rollouts rollouts, @Nullable String session) {
        if (lines.isEmpty()) {
            return;
        }
        Map<String, String> folders = new HashMap<>();
        try {
            Optional<Path> rollout = session == null ? Optional.empty() : rollouts.latest(session);
            if (rollout.isPresent()) {
                readFolders(rollout.get(), folders);
            }
        } catch (IOException | IllegalArgumentException | FileSystemNotFoundException e) {
            LoggerFactory.getLogger(RunningCommands.class).debug("Could not read where Codex's commands ran", e);
        }
        lines.values().forEach(line -> shellLines.leftOpen(new UnfinishedCommand(line, folders.get(line))));
    }

    private void readFolders(Path rollout, Map<String, String> folders) throws IOException {
        byte[] bytes;
        try (RandomAccessFile rows = new RandomAccessFile(rollout.toFile(), "r")) {
            bytes = RolloutEnd.last(rows, ROLLOUT_BYTES);
        }
        for (int start = 0, end = 0; end < bytes.length; end++) {
            if (bytes[end] == '\n') {
                JsonView item =
                        JsonView.of(bytes, start, end - start).get("payload").get("item");
                start = end + 1;
                List<String> words = new ArrayList<>();
                item.get("command").forEachElement(word -> words.add(ShellLines.textOf(word)));
                if (!words.isEmpty() && lines.containsValue(words.get(words.size() - 1))) {
                    folders.put(
                            words.get(words.size() - 1),
                            Path.of(URI.create(item.get("cwd").textOr("", 8192)))
                                    .toString());
                }
            }
        }
    }

    /** Codex reports {@code npm start} as {@code /bin/bash -lc 'npm start'}. */
    private static String withoutShell(String command) {
        List<List<ShellWords.Word>> parsed = ShellWords.commands(command);
        return parsed.size() == 1
                        && parsed.get(0).size() == 3
                        && parsed.get(0).get(1).text().matches("-l?c")
                ? parsed.get(0).get(2).value()
                : command;
    }
}
