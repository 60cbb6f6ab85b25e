package dev.agentbridge.core.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Sandboxing;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.RequestRecord;
import dev.agentbridge.store.ShellRecord;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.store.TaskRecordBuilder;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.copy.BranchNames;
import dev.agentbridge.workspace.copy.Copies;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Checks new tasks for all that could stop them at night, and then stores all of them or none. */
public final class TaskIntake {
    static final int MOST_TASKS = 1000;

    private final QueueStore store;
    private final Policy policy;
    private final AgentChooser chooser;
    private final Jobs jobs;
    private final Copies copies;
    private final Clock clock;

    public TaskIntake(QueueStore store, Policy policy, AgentChooser chooser, Jobs jobs, Copies copies, Clock clock) {
        this.store = store;
        this.policy = policy;
        this.chooser = chooser;
        this.jobs = jobs;
        this.copies = copies;
        this.clock = clock;
    }

    /** Returns the tasks as they were stored. */
    List<TaskRecord> add(NewTasks asked, ShellRecord shell) throws IOException {
        requireRoom(store.read(), asked);
        asked.tasks().forEach(task -> policy.checkAsking("task", task));
        JobRequest shared = checked(asked);
        Path directory = Objects.requireNonNull(shared.directory());
        Optional<BranchNames> branches = asked.branch() != null || asked.branchForEach()
                ? Optional.of(copies.branchesAround(directory))
                : Optional.empty();
        String checkedOut = copies.branchCheckedOutAround(directory).orElse(null);
        BigDecimal budget = shared.options().maxBudgetUsd();
        List<TaskRecord> added = new ArrayList<>();
        store.change(queue -> {
            requireRoom(queue, asked);
            Optional<TaskBranches> names = branches.map(existing -> new TaskBranches(existing, queue, directory));
            String shellName = store.saveShell(shell);
            String route = SafeNames.of(shellName + new String(RequestRecord.bytesOf(shared.withTask("")), UTF_8));
            for (String text : asked.tasks()) {
                String title = jobs.titleOf(shared.withTask(text));
                TaskRecord task = TaskRecordBuilder.builder()
                        .id("q" + (queue.lastNumber() + added.size() + 1))
                        .title(title)
                        .directory(directory)
                        .checkedOut(checkedOut)
                        .writes(shared.access().mayWrite())
                        .host(shared.host())
                        .shell(shellName)
                        .route(route)
                        .after(asked.after())
                        .branch(names.isEmpty() ? null : names.get().claim(asked.branch(), title))
                        .budgetUsd(budget == null ? null : budget.doubleValue())
                        .state(TaskState.QUEUED)
                        .changedAt(clock.instant())
                        .build();
                store.saveRequest(task.id(), shared.withTask(text).withTitle(title));
                added.add(task);
            }
            List<TaskRecord> all = new ArrayList<>(queue.tasks());
            all.addAll(added);
            // A plan may be paused for faults of the tasks before these, so the first new one tries it at once.
            return queue.withTasks(all)
                    .withLastNumber(queue.lastNumber() + added.size())
                    .withPauses(new PlanPauses(queue.pauses())
                            .withFaultsEndedAt(clock.instant())
                            .all());
        });
        return added;
    }

    /** Returns the request that the tasks share, with what must mean the same at night filled in, such as {@code last}. */
    private JobRequest checked(NewTasks asked) {
        JobRequest options = asked.options();
        boolean writes = options.access().mayWrite();
        JobRequest request = options.with()
                .tool("queue")
                .role(JobRequest.Role.QUEUED)
                .task(asked.tasks().get(0))
                .isolation(writes ? Isolation.HOLD : Isolation.NONE)
                .sandboxing(asked.unconfined() ? Sandboxing.WAIVED : Sandboxing.UNATTENDED)
                // The queue itself moves a task to another plan, with a new job.
                .mayFallBack(false)
                .build();
        Optional<JobRequest> earlier =
                asked.after() == null ? Optional.empty() : Optional.of(requestToFollow(asked.after(), request));
        if (earlier.isPresent() && writes && request.verify() == null) {
            // The result will include the earlier task's changes, so it has to pass that task's check.
            request = request.withVerify(earlier.get().verify());
        }
        JobRequest admitted = chooser.admitForLater(request).request();
        Path directory = Objects.requireNonNull(admitted.directory());
        Optional.ofNullable(admitted.continueFrom()).flatMap(jobs::ifKept).ifPresent(jobs::requireNoUnfinishedTask);
        if (earlier.isPresent() && !directory.equals(earlier.get().directory())) {
            throw new Refusal(
                    "Task " + asked.after() + " belongs to " + earlier.get().directory()
                            + ", so a task that comes after it must run there too. Give that folder with --cwd.");
        }
        if (writes) {
            copies.requireCopyable(directory);
        }
        return request.with()
                .directory(directory)
                .verify(admitted.verify())
                .continueFrom(admitted.continueFrom())
                .build();
    }

    private JobRequest requestToFollow(String id, JobRequest next) {
        if (next.sessionId() != null || next.continueFrom() != null) {
            throw new Refusal(
                    Refusal.Reason.MISUSE,
                    "--after, --session and --continue-from each say where the task starts. Give only one.");
        }
        TaskOrder order = new TaskOrder(store.read(), copies);
        TaskRecord earlier = order.named(id);
        Optional<String> gone = order.fateOf(earlier).flatMap(TaskOrder::whyItIsGone);
        if (earlier.state() == TaskState.DONE && gone.isPresent()) {
            throw new Refusal("Nothing can come after " + id + ", " + gone.get() + ". Leave out --after.");
        }
        for (TaskRecord read = earlier;
                !read.writes() && read.after() != null && next.access().mayWrite(); ) {
            TaskRecord before = order.task(read.after()).orElse(null);
            if (before == null) {
                break;
            }
            if (before.writes()) {
                throw new Refusal("Task " + id + " only reads, so it can't pass on the changes of " + before.id()
                        + ". Use --after " + before.id() + ".");
            }
            read = before;
        }
        return store.request(id);
    }

    private static void requireRoom(QueueRecord queue, NewTasks asked) {
        if (queue.tasks().size() + asked.tasks().size() > MOST_TASKS) {
            throw new Refusal("The queue holds at most 1,000 tasks. It has "
                    + queue.tasks().size() + ", and this would add "
                    + Excerpts.count(asked.tasks().size(), "task")
                    + ". Add fewer, or make room with `agent-bridge queue remove --done`.");
        }
    }
}
