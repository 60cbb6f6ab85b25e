package dev.agentbridge.core.queue;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.workspace.copy.BranchNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives new tasks their branches' names. A name is taken if the repository has it, or if a task is still to make it. */
final class TaskBranches {
    private static final int MOST_CHARS = 40;

    private final BranchNames existing;
    private final String folder;

    /** The task that is to make each branch, or an empty text for one that is being added. */
    private final Map<String, String> promised = new LinkedHashMap<>();

    /** The number last put after each name, so that a thousand tasks with one title don't each count from the start. */
    private final Map<String, Integer> lastNumbers = new HashMap<>();

    TaskBranches(BranchNames existing, QueueRecord queue, Path directory) {
        this.existing = existing;
        Path repository = repositoryOf(directory);
        for (TaskRecord task : queue.tasks()) {
            if (task.branch() != null
                    && task.state() != TaskState.DONE
                    && repositoryOf(task.directory()).equals(repository)) {
                promised.put(task.branch(), task.id());
            }
        }
        // Git can't have both a branch "queue" and a folder of that name.
        this.folder = isFree("queue/-") ? "queue/" : "queue-";
    }

    /** Takes the name that a person gave, or refuses it. If they gave none, it makes one from the title. */
    String claim(@Nullable String given, String title) throws IOException {
        if (given != null) {
            existing.requireNew(given);
            Optional<String> rival = rivalOf(given);
            if (rival.isPresent()) {
                throw new Refusal("Task " + promised.get(rival.get()) + " is to make the branch " + rival.get()
                        + ", so this one can't have " + given + ". Choose another name.");
            }
        }
        String name = given != null ? given : firstFree(folder + wordsOf(title));
        promised.put(name, "");
        return name;
    }

    private String firstFree(String stem) {
        String name;
        do {
            int number = lastNumbers.merge(stem, 1, Integer::sum);
            name = number == 1 ? stem : stem + "-" + number;
        } while (!isFree(name));
        return name;
    }

    private boolean isFree(String name) {
        return existing.isFree(name) && rivalOf(name).isEmpty();
    }

    private Optional<String> rivalOf(String name) {
        return promised.keySet().stream()
                .filter(other -> BranchNames.collide(name, other))
                .findFirst();
    }

    /** Joins as many of the title's first words as fit. */
    private static String wordsOf(String title) {
        StringBuilder name = new StringBuilder();
        for (String word : title.toLowerCase(Locale.ROOT).replaceAll("['’]", "").split("[^\\p{L}\\p{M}\\p{N}]+", -1)) {
            if (name.isEmpty()) {
                word.codePoints().limit(MOST_CHARS).forEach(name::appendCodePoint);
            } else if (name.length() + 1 + word.length() > MOST_CHARS) {
                break;
            } else if (!word.isEmpty()) {
                name.append('-').append(word);
            }
        }
        return name.isEmpty() ? "task" : name.toString();
    }

    /** All the work trees of a repository share its branches. */
    private static Path repositoryOf(Path directory) {
        return Repositories.top(directory).map(Repositories::mainWorkTree).orElse(directory);
    }
}
