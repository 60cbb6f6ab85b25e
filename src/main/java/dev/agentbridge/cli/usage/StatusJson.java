package dev.agentbridge.cli.usage;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.cli.usage.Overview.Plan;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.text.Excerpts;
import java.time.Instant;
import java.util.Objects;

/** The output of {@code status} for programs. Its names are public API. */
final class StatusJson {
    private StatusJson() {}

    static ObjectNode of(Overview overview, Instant now) {
        ObjectNode root = Json.object();
        for (Plan plan : overview.plans()) {
            ObjectNode byName = root.withObjectProperty("plans");
            Account account = plan.state().account();
            ObjectNode node = byName.objectNode()
                    .put("installed", plan.state().installed())
                    .put("login_folder", Objects.toString(account.loginFolder(), null));
            // The vendor's name alone is the key of the login that this command runs on, which comes first.
            byName.putIfAbsent(plan.vendor().name(), node);
            byName.set(account.label(), node);
            ArrayNode caps = node.putArray("caps");
            plan.state()
                    .caps()
                    .forEach(cap -> caps.addObject()
                            .put("window", cap.window())
                            .put("share", cap.share())
                            .put("resets_at", Objects.toString(cap.resetsAt(), null))
                            .put(
                                    "runs_out_at",
                                    cap.runsOutAt(now).map(Instant::toString).orElse(null)));
            ArrayNode limits = node.putArray("limits");
            plan.state()
                    .limits()
                    .forEach(limit -> limits.addObject()
                            .put("model", limit.target().model())
                            .put("until", limit.until().toString())
                            .put("paid", limit.paid())
                            .put("resets_at", Objects.toString(limit.resetsAt(), null)));
        }
        ArrayNode jobs = root.putArray("running");
        for (Job job : overview.running()) {
            Outcome outcome = job.current();
            jobs.addObject()
                    .put("job_id", job.id())
                    .put("agent", outcome.agent())
                    .put("mode", outcome.access().mode())
                    .put("cwd", Objects.toString(outcome.directory(), null))
                    .put("title", outcome.subject().title())
                    .put("task", outcome.subject().firstLine())
                    .put("duration_ms", outcome.duration().toMillis())
                    .put("activity", job.activity());
        }
        ArrayNode results = root.putArray("held");
        overview.held()
                .forEach(job -> results.addObject()
                        .put("job_id", job.jobId())
                        .put("status", job.status().wireName())
                        .put("cwd", Objects.toString(job.directory(), null))
                        .put("title", job.subject().title())
                        .put("task", job.subject().firstLine())
                        .put(
                                "expires_at",
                                job.hold()
                                        .map(Hold::expiresAt)
                                        .map(Excerpts::time)
                                        .orElse(null)));
        ArrayNode disk = root.putArray("copies");
        overview.copies()
                .forEach(use -> disk.addObject()
                        .put("workspace", use.workspace().toString())
                        .put("copies", use.copies())
                        .put("bytes", use.bytes()));
        return root.put("paid_usage", overview.state().paidUsage())
                .put("queue", overview.queue().orElse(null));
    }
}
