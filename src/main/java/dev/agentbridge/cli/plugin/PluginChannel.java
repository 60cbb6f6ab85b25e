package dev.agentbridge.cli.plugin;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import java.util.function.Function;

/**
 * What an operation that takes long tells the plugin beside its reply. Each is one line on stderr:
 *
 * <ul>
 *   <li>{@code > STEP} is what the job is doing now.
 *   <li>{@code + JSON} is an object with one text, such as a paragraph for the user alone.
 *   <li>{@code = STATUS} comes last.
 * </ul>
 */
record PluginChannel(Invocation invocation) {
    /** Starts a job, and reports its id and then its steps until it ends. */
    Outcome follow(Function<Observer, Job> start) throws InterruptedException {
        return untilItEnds(progress -> {
            Job job = start.apply(progress);
            send("job", job.id());
            return job;
        });
    }

    /** Reports nothing, for jobs that run side by side. The plugin's line for running jobs shows each of those. */
    Outcome followQuietly(Function<Observer, Job> start) throws InterruptedException {
        return untilItEnds(progress -> start.apply(Observer.NONE));
    }

    void tellUser(String words) {
        send("say", words);
    }

    void send(String name, String text) {
        invocation.terminal().err().println("+ " + Json.object().put(name, text));
    }

    void end(Status status) {
        invocation.terminal().err().println("= " + status.wireName());
    }

    /** The host sends SIGTERM when its user presses Esc. A host that is killed sends nothing, so we also watch for its exit. */
    private Outcome untilItEnds(Function<Observer, Job> start) throws InterruptedException {
        return ProgressLine.follow(invocation, "TERM", progress -> {
            Job job = start.apply(progress);
            ParentExit.then(job::cancel);
            return job;
        });
    }
}
