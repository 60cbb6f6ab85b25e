package dev.agentbridge.core;

import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.Scene;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A {@link Rig} whose agents run the steps that the test gives them, and report them as a real CLI's reader does. */
final class ShellAgents {
    final Rig rig;

    private final Scene scene;
    private final Map<String, Consumer<Steps>> work = new ConcurrentHashMap<>();

    ShellAgents(Sandbox sandbox) {
        scene = new Scene(sandbox);
        rig = new Rig(sandbox, 2, (agent, brief, directory, observer, cancellation) -> {
            Steps steps = new Steps(observer);
            work.get(brief.task()).accept(steps);
            return Rig.ok().withFootprint(steps.footprint);
        });
        // With its usual clock, the rig would prune every job as soon as it was stored.
        rig.now = Instant.now();
    }

    Job start(Access access, Consumer<Steps> agent) {
        String task = "task " + work.size();
        work.put(task, agent);
        return rig.submit(Rig.request(task).access(access));
    }

    Outcome write(Consumer<Steps> agent) throws InterruptedException {
        return start(Access.FULL, agent).await();
    }

    Outcome read(Consumer<Steps> agent) throws InterruptedException {
        return start(Access.READ, agent).await();
    }

    final class Steps {
        private final Observer observer;
        private Footprint footprint = Footprint.UNKNOWN;

        private Steps(Observer observer) {
            this.observer = observer;
        }

        void edit(String path) {
            step(ToolCall.Kind.EDIT, path, () -> scene.sh("echo edited > " + path));
            footprint = footprint.plus(new Footprint(true, Set.of(path), List.of()));
        }

        void command(String script) {
            command(() -> scene.sh(script));
        }

        void command(Runnable effect) {
            Footprint.Period period = Footprint.Period.starting();
            step(ToolCall.Kind.EXECUTE, null, effect);
            footprint = footprint.plus(new Footprint(true, Set.of(), List.of(period.endingNow())));
        }

        private void step(ToolCall.Kind kind, String path, Runnable effect) {
            ToolCall call = new ToolCall(UUID.randomUUID().toString(), kind, "a step", path, null);
            observer.on(new AgentEvent.ToolStarted(call));
            effect.run();
            observer.on(new AgentEvent.ToolFinished(call, ToolCall.Result.OK, ""));
        }
    }
}
