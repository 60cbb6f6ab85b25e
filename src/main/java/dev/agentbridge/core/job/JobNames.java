package dev.agentbridge.core.job;

import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Works out which job a person or a model means by a name. */
public final class JobNames {
    /** The name of the newest job in a workspace. */
    public static final String LAST = "last";

    private static final String TASK_ID = "q\\d+";

    private final Jobs jobs;
    private final JobStore store;
    private final StoredJobs stored;
    private final Workspaces workspaces;

    JobNames(Jobs jobs, JobStore store, StoredJobs stored, Workspaces workspaces) {
        this.jobs = jobs;
        this.store = store;
        this.stored = stored;
        this.workspaces = workspaces;
    }

    /** True if this word is {@code last} or has the form of a job's id, so that it can mean nothing else. */
    public static boolean isName(String word) {
        return JobStore.isId(word) || word.equals(LAST);
    }

    /** Finds a job by its id, a unique prefix of that, its task's id in the queue, or {@code last} for the newest here. */
    public Job find(String name, Supplier<Path> here) {
        Job job = jobs.find(resolve(name, here));
        if (job.current().hold().map(Hold::openAt).isEmpty()) {
            return job;
        }
        // The receipt must show what a person has edited in the open folder, since that is what would land.
        workspaces.copies().refreshResult(job.id());
        return jobs.find(job.id());
    }

    /**
     * Like {@link #find}, for a caller that wants to read, undo or land a job's changes. If the name is that of an
     * apply, this returns the job whose result the apply lands.
     */
    public Outcome withChanges(String name, Supplier<Path> here) {
        // A task's last job may have failed at its start, and its changes are then still with the one before.
        String withWork = taskNamed(name)
                .filter(task -> task.state().hasEnded())
                .map(TaskRecord::workSoFar)
                .orElse(name);
        Outcome job = find(withWork, here).current();
        return job.appliedJob().map(id -> jobs.find(id).current()).orElse(job);
    }

    /** True if some stored job's id starts with this word, or if it is the id of a task in the queue. */
    public boolean beginsAnId(String word) {
        return taskNamed(word).isPresent() || store.newestIds().stream().anyMatch(id -> id.startsWith(word));
    }

    private String resolve(String name, Supplier<Path> here) {
        if (name.equals(LAST)) {
            // The queue starts jobs at any time, and a person who types "last" means the one that they started.
            return jobs.in(here.get())
                    .filter(job -> !jobs.isOfQueue(job))
                    .findFirst()
                    .or(() -> jobs.in(here.get()).findFirst())
                    .map(Outcome::jobId)
                    .or(() -> workspaces.copies().openFolders().jobAround(here.get()))
                    .orElseThrow(() -> new Refusal("There is no job in this workspace yet."));
        }
        if (JobStore.isId(name) || name.isEmpty()) {
            return name;
        }
        if (name.matches(TASK_ID)) {
            TaskRecord task = taskNamed(name).orElseThrow(() -> QueueRecord.noSuchTask(name));
            return Optional.ofNullable(task.jobToShow())
                    .orElseThrow(() -> new Refusal(
                            "Task " + name + " has not started, so it has no job yet. `agent-bridge queue remove "
                                    + name + "` takes it out of the queue."));
        }
        List<String> ids = store.newestIds().stream()
                .filter(id -> id.startsWith(name))
                .limit(3)
                .toList();
        if (ids.size() > 1) {
            throw new Refusal("\"" + name + "\" begins several job ids, such as " + Excerpts.listed(ids, "and")
                    + ". Give more of it.");
        }
        return ids.isEmpty() ? name : ids.get(0);
    }

    private Optional<TaskRecord> taskNamed(String name) {
        return name.matches(TASK_ID) ? stored.queuedTask(name) : Optional.empty();
    }
}
