package dev.agentbridge.proxy;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.OpenWrites;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts a job for each request. A retry of a write is the exception: it joins the first request's job. */
final class SharedJobs {
    /** How long a retry that an SDK marks as one is recognised. An SDK's own time-out is ten minutes for each try. */
    private static final Duration REMEMBERED = Duration.ofHours(1);

    private static final Duration WINDING_DOWN = Duration.ofSeconds(10);

    private final Bridge bridge;
    private final OpenWrites openWrites;
    private final Clock clock;
    private final Instant startedAt;
    private final Map<String, SharedJob> writes = new HashMap<>();

    /**
     * Links a request to its job. {@code repeated} is true for a retry that joined an earlier job. {@code key} is the
     * request's fingerprint, or null for a job that cannot write.
     */
    record Ticket(Job job, boolean repeated, @Nullable String key, SharedJob shared) {}

    SharedJobs(Bridge bridge, OpenWrites openWrites, Clock clock) {
        this.bridge = bridge;
        this.openWrites = openWrites;
        this.clock = clock;
        this.startedAt = clock.instant();
    }

    /** Starts or joins the job for a request. The observer gets no events if the request joins an earlier job. */
    Ticket enter(JobRequest jobRequest, MessageRequest request, Caller caller, Observer observer)
            throws InterruptedException {
        if (!jobRequest.access().mayWrite()) {
            return start(null, jobRequest, observer);
        }
        String key = fingerprint(jobRequest, request, caller);
        Optional<Job> ending = abandoned(key);
        if (ending.isPresent()) {
            // We wait for the cancelled job to end, because only its outcome tells whether it wrote anything.
            ending.get().await(WINDING_DOWN);
        }
        synchronized (this) {
            Instant now = clock.instant();
            writes.values().removeIf(shared -> shared.leftBefore(now.minus(REMEMBERED)));
            Ticket ticket = earlier(key, caller, now).orElseGet(() -> start(key, jobRequest, observer));
            writes.put(key, ticket.shared());
            return ticket;
        }
    }

    /** Notes that a request has ended, and cancels its job if no other client is waiting for it. */
    synchronized void leave(Ticket ticket, boolean sawEnding) {
        if (!ticket.shared().leave(sawEnding, clock.instant())) {
            return;
        }
        Status status = ticket.job().current().status();
        if (status == Status.RUNNING) {
            ticket.job().cancel();
        }
        if (ticket.key() != null && status != Status.INTERRUPTED) {
            openWrites.remove(ticket.key());
        }
    }

    private synchronized Optional<Job> abandoned(String key) {
        return Optional.ofNullable(writes.get(key)).filter(SharedJob::abandoned).flatMap(shared -> job(shared.jobId()));
    }

    private Optional<Ticket> earlier(String key, Caller caller, Instant now) {
        Optional<SharedJob> known = Optional.ofNullable(writes.get(key))
                .or(() -> openWrites.jobId(key).map(jobId -> SharedJob.inherited(jobId, startedAt)));
        return known.flatMap(shared -> job(shared.jobId())
                .filter(job -> shared.answers(caller, job.current(), now))
                .map(job -> ticket(job, true, key, shared)));
    }

    private Optional<Job> job(String id) {
        try {
            return Optional.of(bridge.job(id));
        } catch (Refusal unknown) {
            return Optional.empty();
        }
    }

    private Ticket start(@Nullable String key, JobRequest jobRequest, Observer observer) {
        AtomicBoolean usedTools = new AtomicBoolean();
        Job job = bridge.submit(jobRequest, event -> {
            if (event instanceof AgentEvent.ToolStarted) {
                usedTools.set(true);
            }
            observer.on(event);
        });
        if (key != null) {
            openWrites.add(key, job.id());
        }
        return ticket(job, false, key, new SharedJob(job.id(), usedTools));
    }

    private static Ticket ticket(Job job, boolean repeated, @Nullable String key, SharedJob shared) {
        shared.join();
        return new Ticket(job, repeated, key, shared);
    }

    /**
     * Returns a key that is the same for a request and its retries. It leaves out what a retry may change: whether the
     * request streams and, for Claude Code, all text except the user's own words.
     */
    private static String fingerprint(JobRequest jobRequest, MessageRequest request, Caller caller) {
        Stream<String> asked = caller.conversation() == null
                ? Stream.of(request.model(), jobRequest.task())
                : Stream.concat(
                        Stream.of(caller.conversation()),
                        request.conversation().userWords().stream().filter(words -> !words.isEmpty()));
        return SafeNames.of(Stream.concat(
                        Stream.of(
                                caller.idempotencyKey(),
                                String.valueOf(jobRequest.directory()),
                                jobRequest.attachments().toString()),
                        asked)
                .collect(Collectors.joining("\0")));
    }
}
