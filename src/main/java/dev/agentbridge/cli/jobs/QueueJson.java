package dev.agentbridge.cli.jobs;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.core.queue.QueueState;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Changes;
import dev.agentbridge.store.TaskRecord;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The queue's report for programs. Its names are public API. */
final class QueueJson {
    private QueueJson() {}

    static ObjectNode of(QueueState queue) {
        ObjectNode root = Json.object().put("paused", queue.isPaused()).put("worker_pid", queue.workerPid());
        ArrayNode plans = root.putArray("paused_plans");
        queue.faults()
                .forEach(pause -> plans.addObject()
                        .put("plan", pause.plan())
                        .put("reason", pause.fault())
                        .put("resumes_at", pause.until().toString()));
        ArrayNode tasks = root.putArray("tasks");
        queue.tasks().forEach(entry -> add(entry, tasks.addObject()));
        return root;
    }

    private static void add(QueueState.Entry entry, ObjectNode node) {
        TaskRecord task = entry.task();
        TaskRecord.SummaryRecord summary = task.summary();
        Boolean passed = summary == null ? null : summary.checkPassed();
        node.put("id", task.id())
                .put("title", task.title())
                .put("state", task.state().wireName())
                .put("job_id", task.jobToShow())
                .put("reason", task.reason())
                .put("resumes_at", Objects.toString(task.resumesAt(), null))
                .put("cwd", task.directory().toString())
                .put("mode", task.writes() ? "write" : "plan")
                .put("plan", task.plan())
                .put("after", task.after())
                .put("branch", task.branch())
                .put("result", nameOf(entry.fate()))
                .put("verify", passed == null ? null : passed ? "passed" : "failed")
                .put("files_changed", summary == null ? 0 : summary.files())
                .put("lines_added", summary == null ? 0 : summary.added())
                .put("lines_removed", summary == null ? 0 : summary.removed());
    }

    private static @Nullable String nameOf(Changes.@Nullable Standing fate) {
        return fate == null ? null : QueueReport.wordsFor(fate).replace(' ', '_');
    }
}
