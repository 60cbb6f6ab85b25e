package dev.agentbridge.soak;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** {@code Soak SEED CALLS}: four servers on one home, and everything going wrong. See docs/testing.md. Linux only. */
public final class Soak {
    private static final List<Door> DOORS = List.of(Door.MCP, Door.MCP, Door.ACP, Door.PROXY);
    private static final int CLIENTS_A_SERVER = 3;
    /** Few, since each starts three or four JVMs. */
    private static final int CALLS_A_BACKGROUND_JOB = 20;

    private static final int CALLS_A_LANDING_BY_HAND = 50;

    private final Sandbox sandbox;
    private final StandIns standIns;
    private final Random random;
    private final PrintStream out;
    private final Tally tally = new Tally();
    private final List<Lane> lanes = new ArrayList<>();
    private final Helm helm;
    private int callsMade;
    private int backgroundJobs;

    private interface Caller {
        void make(Call call) throws Exception;
    }

    private Soak(Sandbox sandbox, StandIns standIns, long seed, PrintStream out) throws IOException {
        this.sandbox = sandbox;
        this.standIns = standIns;
        this.random = new Random(seed);
        this.out = out;
        helm = new Helm(sandbox, tally);
    }

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        List<String> faults = run(Long.parseLong(arguments[0]), Integer.parseInt(arguments[1]), System.out);
        faults.forEach(fault -> System.out.println("BROKEN " + fault));
        System.out.printf(
                "seed %s: %s in %d s%n",
                arguments[0],
                faults.isEmpty() ? "passed" : "FAILED",
                Duration.ofNanos(System.nanoTime() - began).toSeconds());
        System.exit(faults.isEmpty() ? 0 : 1);
    }

    /** Returns the broken invariants. */
    static List<String> run(long seed, int calls, PrintStream out) throws Exception {
        try (Sandbox sandbox = new Sandbox().open();
                StandIns standIns = new StandIns(sandbox)) {
            sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");
            // There are 16 clients, and one that has cancelled a call makes its next while that agent is still ending.
            sandbox.set("AGENT_BRIDGE_MAX_AGENTS", 32);
            sandbox.write("README", "A workspace that every server writes in.\n");
            sandbox.commitAll();
            sandbox.git("config", "user.name", "User");
            sandbox.git("config", "user.email", "user@example.invalid");
            return new Soak(sandbox, standIns, seed, out).run(calls);
        }
    }

    /** Growth shows only in a server that stays up, so the calls that end servers come first. */
    private List<String> run(int calls) throws Exception {
        for (Door door : DOORS) {
            lanes.add(new Lane(door, sandbox, standIns, helm, tally));
        }
        play(calls * 6 / 10, false);
        play(calls / 10, true);
        settled(() -> audit().stream()
                        .filter(fault -> fault.matches("(process|running):.*"))
                        .toList())
                .forEach(tally::fault);
        pruneDebris();
        settled(this::audit).forEach(tally::fault);
        if (!tally.faults().isEmpty()) {
            // A server may have died, and would have no footprint to take.
            return tally.faults().stream().distinct().toList();
        }
        List<ResourceUse> before = new ArrayList<>();
        for (Lane lane : lanes) {
            before.add(footprint(lane));
        }
        play(calls - callsMade, true);
        settled(this::audit).forEach(tally::fault);
        for (int i = 0; i < lanes.size(); i++) {
            checkGrowth(lanes.get(i), before.get(i));
        }
        for (Lane lane : lanes) {
            lane.end(Call.Conduct.VANISH);
        }
        helm.end();
        audit().forEach(tally::fault);
        tally.missed().forEach(tally::fault);
        out.printf(
                "%s%n%d jobs, %d log rows, %d processes%n",
                tally,
                PrivateFiles.list(sandbox.state().resolve("jobs")).size(),
                Files.readAllLines(sandbox.state().resolve("log.jsonl")).size(),
                standIns.processCount());
        return tally.faults().stream().distinct().toList();
    }

    private void play(int calls, boolean calm) throws InterruptedException, ExecutionException {
        List<Queue<Call>> plans = Stream.<Queue<Call>>generate(ConcurrentLinkedQueue::new)
                .limit(lanes.size())
                .toList();
        Queue<Call> inBackground = new ConcurrentLinkedQueue<>();
        List<Integer> landedByHand = new ArrayList<>();
        for (int i = 0; i < calls; i++) {
            int lane = i % lanes.size();
            if (++callsMade % CALLS_A_BACKGROUND_JOB == 0) {
                inBackground.add(Call.drawBackground(random, callsMade, backgroundJobs++));
            } else if (callsMade % CALLS_A_LANDING_BY_HAND == 1) {
                landedByHand.add(callsMade);
            } else {
                plans.get(lane).add(Call.draw(random, callsMade, lanes.get(lane).door(), calm));
            }
        }
        List<Callable<Boolean>> clients = new ArrayList<>();
        for (int i = 0; i < lanes.size(); i++) {
            clients.addAll(Collections.nCopies(CLIENTS_A_SERVER, client(lanes.get(i)::make, plans.get(i))));
        }
        clients.addAll(Collections.nCopies(
                CLIENTS_A_SERVER, client(new Workers(sandbox, standIns, helm, tally)::make, inBackground)));
        clients.add(() -> {
            Landings.Way[] ways = Landings.Way.values();
            for (int number : landedByHand) {
                // The ways take turns, so that even a short soak meets several.
                new Landings(sandbox, tally).make(number, ways[number / CALLS_A_LANDING_BY_HAND % ways.length]);
            }
            return true;
        });
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Boolean> client : threads.invokeAll(clients)) {
                client.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    /** Stops at the first fault, or a server that hangs would cost a minute for each call. */
    private Callable<Boolean> client(Caller caller, Queue<Call> plan) {
        return () -> {
            for (Call call = plan.poll(); call != null && tally.faults().isEmpty(); call = plan.poll()) {
                caller.make(call);
            }
            return true;
        };
    }

    /** Some of what a kill leaves can be told from work in progress only by its age, so time is made to pass. */
    private void pruneDebris() throws IOException {
        out.println("aged for pruning: " + Debris.age(sandbox));
        Sandbox.Finished jobs = sandbox.runJar("jobs");
        if (jobs.exitCode() != 0 || !jobs.stderr().isEmpty()) {
            tally.fault("server: `agent-bridge jobs` printed " + jobs.stderr());
        }
    }

    private List<String> audit() throws IOException {
        return Audit.of(sandbox, standIns, tally.jobIds());
    }

    private ResourceUse footprint(Lane lane) throws IOException {
        return ResourceUse.of(sandbox, lane.server().process.pid());
    }

    private void checkGrowth(Lane lane, ResourceUse before) throws Exception {
        settled(() -> footprint(lane).growthSince(before)).forEach(fault -> tally.fault(fault + " in " + lane.door()));
        out.println(lane.door() + ": " + before + ", then " + footprint(lane));
    }

    /** Cancelled jobs wind down after their clients have left, so a check gets a while to come out clean. */
    private List<String> settled(Callable<List<String>> check) throws Exception {
        long deadline = System.nanoTime() + (tally.faults().isEmpty() ? Waits.PATIENCE : Server.TIMEOUT).toNanos();
        while (System.nanoTime() < deadline) {
            try {
                if (check.call().isEmpty()) {
                    return List.of();
                }
            } catch (NoSuchFileException | UncheckedIOException movedWhileRead) {
                // A server is still at work.
            }
            Thread.sleep(250);
        }
        return check.call();
    }
}
