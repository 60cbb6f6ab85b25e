package dev.agentbridge.core.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A week of the real queue, chooser and jobs on a test clock. A task is a few parts, of which its agent does one in each
 * tick. The agent learns how far the task has got only from its brief or its files, as a real one would. Set
 * {@code -Dweek.seed} for another week.
 */
class WeekOfCapsTest {
    private static final Duration TICK = Duration.ofMinutes(15);
    private static final int TICKS_A_DAY = 96;
    private static final int WEEK = 7 * TICKS_A_DAY;
    private static final int TASKS = 200;
    private static final int SLOTS = 4;

    /** This week has every kind of event, and a reset that comes before the worker has noted its limit. */
    private static final long USUAL_SEED = 5;

    /** A plan that names no reset is tried at least once an hour, and one with a fault more often. */
    private static final int TICKS_TO_NOTICE = 4;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final long seed = Long.getLong("week.seed", USUAL_SEED);
    private final Random random = new Random(seed);
    private final Map<String, Plan> plans = new TreeMap<>();
    private final Map<String, Wanted> wanted = new ConcurrentHashMap<>();
    private final Map<String, AtWork> atWork = new ConcurrentSkipListMap<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();
    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    private Night night;
    private Instant start;
    private volatile int tick;

    /** What the test knows of a task. {@code done} has each part as often as an agent did it. */
    private record Wanted(
            int parts, List<String> mayRunOn, String after, List<Integer> done, List<String> finishedBy) {}

    /** An agent between two parts. It is let on for one tick at a time. {@code beginsOn} is null once it has done a part. */
    private record AtWork(String jobId, Plan beginsOn, Semaphore turn) {}

    /** A cap whose window is {@code length} ticks long, and began {@code offset} ticks before the week did. */
    private final class Cap {
        final String window;
        final int size;
        final int length;
        final int offset;
        final Map<Integer, Integer> usedByWindow = new ConcurrentHashMap<>();

        Cap(String window, int size, int length, int offset) {
            this.window = window;
            this.size = size;
            this.length = length;
            this.offset = offset;
        }

        int current() {
            return (tick + offset) / length;
        }

        CapUse use() {
            return new CapUse(
                    window,
                    Math.min(1.0, usedByWindow.getOrDefault(current(), 0) / (double) size),
                    timeOf((current() + 1) * length - offset));
        }
    }

    private static final class Plan {
        final MadeUpPlan vendor;
        final List<Cap> caps;
        final boolean tells;
        int lastClosedAt = -WEEK;

        Plan(MadeUpPlan vendor, boolean tells, Cap... caps) {
            this.vendor = vendor;
            this.caps = List.of(caps);
            this.tells = tells;
            vendor.caps = tells ? this::reading : null;
        }

        List<CapUse> reading() {
            return caps.stream().map(Cap::use).toList();
        }

        boolean isSpent() {
            return reading().stream().anyMatch(CapUse::isSpent);
        }

        /** Nobody can keep a reserve of a cap that the plan doesn't report. */
        boolean isInReserve() {
            return tells && reading().stream().anyMatch(cap -> cap.share() >= 0.9);
        }

        void spend(int units) {
            caps.forEach(cap -> cap.usedByWindow.merge(cap.current(), units, Integer::sum));
        }

        Ending ending(Status status) {
            List<CapUse> spent = reading().stream().filter(CapUse::isSpent).toList();
            return Ending.builder(status)
                    .answer(status == Status.OK ? "Done." : "")
                    .error(status == Status.OK ? null : "It can't go on.")
                    .caps(tells ? reading() : List.of())
                    .limitResetsAt(
                            tells && status == Status.USAGE_LIMIT
                                    ? CapUse.lastReset(spent).orElseThrow()
                                    : null)
                    .build();
        }
    }

    @Test
    void noTaskIsLostOrDoneTwiceOrWaitsInVainAndTheReserveIsKept() throws IOException {
        try (Night week = new Night(sandbox, SLOTS, this::runAgent)) {
            night = week;
            start = night.rig.now;
            plans.put(
                    "alpha",
                    new Plan(night.alpha, true, new Cap("five_hour", 20, 20, 3), new Cap("seven_day", 200, WEEK, 250)));
            plans.put(
                    "beta",
                    new Plan(night.beta, true, new Cap("five_hour", 10, 20, 11), new Cap("seven_day", 150, WEEK, 120)));
            plans.put(
                    "gamma", new Plan(night.gamma, false, new Cap("monthly", 90, 30 * TICKS_A_DAY, 26 * TICKS_A_DAY)));
            liveThroughTheWeek();
        }

        assertThat(faults).as("seed %d", seed).isEmpty();
        assertThat(night.stored()).hasSize(TASKS).allSatisfy(task -> {
            Wanted asked = wanted.get(task.id());
            assertThat(task.state()).as("seed %d: %s", seed, task).isEqualTo(TaskState.DONE);
            assertThat(asked.done())
                    .as("seed %d: the parts of %s", seed, task.id())
                    .isEqualTo(IntStream.rangeClosed(1, asked.parts()).boxed().toList());
            assertThat(asked.finishedBy()).as("seed %d: %s", seed, task.id()).hasSize(1);
            if (task.branch() != null) {
                assertThat(sandbox.git("show", task.branch() + ":" + task.id()).lines())
                        .hasSize(asked.parts());
            }
        });
        long branches =
                night.stored().stream().filter(task -> task.branch() != null).count();
        assertThat(sandbox.git("rev-list", "--branches", "--not", "HEAD").lines())
                .hasSize((int) branches);
        assertThat(sandbox.git("status", "--porcelain")).isEmpty();
        if (seed == USUAL_SEED) {
            assertThatTheWeekHadEverything();
        }
    }

    private void assertThatTheWeekHadEverything() {
        assertThat(seen)
                .as("the week has all that it is meant to test")
                .contains(
                        "sleep",
                        "kill",
                        "reboot",
                        "cut off at a limit",
                        "waited for the reserve",
                        "logged out",
                        "went on from its files",
                        "five_hour",
                        "seven_day",
                        "monthly");
    }

    private void liveThroughTheWeek() throws IOException {
        int workerIsBackAt = 0;
        while (tick < WEEK
                || (tick < 3 * WEEK
                        && night.stored().stream()
                                .anyMatch(task -> !task.state().hasEnded()))) {
            boolean isEvening = wanted.size() < TASKS && tick >= wanted.size() / 40 * TICKS_A_DAY;
            if (isEvening) {
                addTasks(40);
            }
            letTheUserWork();
            if (tick >= workerIsBackAt) {
                night.workUntil(this::isBetweenParts);
                checkThatNobodyWaitsInVain();
                letEachAgentDoAPart();
            }
            int luck = random.nextInt(atWork.isEmpty() ? 200 : 25);
            if (luck < 2 && tick >= workerIsBackAt) {
                endTheWorker(/* abruptly= */ luck == 0);
                workerIsBackAt = tick + 1 + random.nextInt(4);
            }
            if (luck == 2) {
                note("sleep");
            }
            int nextTick = tick + (luck == 2 ? 2 + random.nextInt(24) : 1);
            tick = nextTick;
            night.rig.now = timeOf(tick);
        }
    }

    /** A write costs a copy and many runs of git, so there are only a few. */
    private void addTasks(int count) throws IOException {
        for (int i = 0; i < count; i += 4) {
            boolean writes = i == 0 && wanted.size() % 80 == 0;
            String agent =
                    List.of("auto", "auto", "auto", "auto", "alpha", "beta").get(random.nextInt(6));
            String after = !writes && i > 4 && random.nextInt(4) == 0 ? "q" + wanted.size() : null;
            List<String> texts = new ArrayList<>();
            for (int task = 0; task < 4; task++) {
                String id = "q" + (wanted.size() + 1);
                List<String> mayRunOn = !agent.equals("auto")
                        ? List.of(agent)
                        : writes ? List.of("alpha", "beta") : List.copyOf(plans.keySet());
                wanted.put(
                        id,
                        new Wanted(
                                1 + random.nextInt(writes ? 8 : 5),
                                mayRunOn,
                                after,
                                new CopyOnWriteArrayList<>(),
                                new CopyOnWriteArrayList<>()));
                texts.add("Do task " + id + ".");
            }
            night.add(new NewTasks(
                    (writes ? Night.write(agent) : Night.read(agent)).build(), texts, after, null, writes, false));
        }
    }

    /** The user's own work goes into the reserve, and one login is lost for a few hours. */
    private void letTheUserWork() {
        if (random.nextInt(12) == 0) {
            plans.get(random.nextBoolean() ? "alpha" : "beta").spend(2);
        }
        night.gamma.loggedIn = tick > 20;
        plans.values().forEach(plan -> {
            plan.reading().stream().filter(cap -> cap.percentUsed() >= 90).forEach(cap -> note(cap.window()));
            if (!plan.tells && (plan.isSpent() || !plan.vendor.loggedIn)) {
                plan.lastClosedAt = tick;
            }
        });
    }

    private void letEachAgentDoAPart() {
        for (String task : List.copyOf(atWork.keySet())) {
            AtWork agent = atWork.remove(task);
            agent.turn().release();
            Night.await(() -> atWork.containsKey(task) || jobOf(agent).current().status() != Status.RUNNING);
        }
    }

    private Job jobOf(AtWork agent) {
        return night.worker().jobsUnderWay().stream()
                .filter(job -> job.id().equals(agent.jobId()))
                .findFirst()
                .orElseThrow();
    }

    private boolean isBetweenParts(Job job) {
        return atWork.values().stream().anyMatch(agent -> agent.jobId().equals(job.id()));
    }

    /** After a kill the jobs' records are put back as they were, since a dead process writes no last word. */
    private void endTheWorker(boolean abruptly) throws IOException {
        Map<Path, byte[]> asTheyWere = new HashMap<>();
        for (Job job : abruptly ? night.worker().jobsUnderWay() : List.<Job>of()) {
            if (job.current().status() == Status.RUNNING) {
                ((RunningJob) job).checkpoint();
                Path record = sandbox.state().resolve("jobs/" + job.id() + "/job.json");
                asTheyWere.put(record, Files.readAllBytes(record));
                asTheyWere.put(sandbox.state().resolve("running/" + job.id()), new byte[0]);
            }
        }
        night.restart();
        for (Map.Entry<Path, byte[]> file : asTheyWere.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }
        note(abruptly ? "kill" : "reboot");
    }

    private void checkThatNobodyWaitsInVain() {
        Map<String, TaskRecord> tasks = night.stored().stream().collect(Collectors.toMap(TaskRecord::id, task -> task));
        for (TaskRecord task : tasks.values()) {
            Wanted asked = wanted.get(task.id());
            if (!task.state().isInLine()
                    || night.worker().jobsUnderWay().size() == SLOTS
                    || (asked.after() != null && tasks.get(asked.after()).state() != TaskState.DONE)) {
                continue;
            }
            for (Plan plan : asked.mayRunOn().stream().map(plans::get).toList()) {
                boolean isBeingTried = tick <= plan.lastClosedAt + TICKS_TO_NOTICE
                        || (!plan.tells && atWork.values().stream().anyMatch(agent -> plan.equals(agent.beginsOn())));
                if (!plan.isSpent() && !plan.isInReserve() && !isBeingTried) {
                    faults.add("At tick " + tick + " " + plan.vendor.name + " has room for " + task);
                } else if (plan.isInReserve() && !plan.isSpent()) {
                    note("waited for the reserve");
                }
            }
        }
    }

    private Ending runAgent(Agent agent, Brief brief, Path directory, Observer observer, Cancellation cancellation) {
        Plan plan = plans.get(agent.name());
        String id = Pattern.compile("Do task (q\\d+)")
                .matcher(brief.task())
                .results()
                .reduce((earlier, later) -> later)
                .orElseThrow()
                .group(1);
        Wanted task = wanted.get(id);
        if (plan.isInReserve()) {
            faults.add("At tick " + tick + " " + id + " started on " + agent.name()
                    + (plan.isSpent() ? ", and was billed" : " in the reserve"));
        }
        if (!task.mayRunOn().contains(agent.name())
                || (task.after() != null
                        && wanted.get(task.after()).finishedBy().isEmpty())) {
            faults.add("At tick " + tick + " " + id + " started on " + agent.name() + " against its orders");
        }
        if (!plan.vendor.loggedIn) {
            note("logged out");
            return plan.ending(Status.AUTH_REQUIRED);
        }
        String jobId = night.stored().stream()
                .filter(stored -> stored.id().equals(id))
                .findFirst()
                .orElseThrow()
                .jobId();
        Path file = brief.access().mayWrite() ? directory.resolve(id) : null;
        int first = partsDone(id, brief, file) + 1;
        for (int part = first; part <= task.parts(); part++) {
            if (!plan.isSpent()
                    && !awaitTurn(id, new AtWork(jobId, part == first ? plan : null, new Semaphore(0)), cancellation)) {
                return plan.ending(Status.CANCELLED);
            }
            if (plan.isSpent()) {
                note(part > first ? "cut off at a limit" : "refused at a limit");
                return plan.ending(Status.USAGE_LIMIT);
            }
            plan.spend(1);
            task.done().add(part);
            append(file);
            Night.step(observer, id + " part " + part + ".");
        }
        task.finishedBy().add(agent.name());
        return plan.ending(Status.OK);
    }

    private boolean awaitTurn(String task, AtWork agent, Cancellation cancellation) {
        cancellation.onCancel(agent.turn()::release);
        atWork.put(task, agent);
        agent.turn().acquireUninterruptibly();
        atWork.remove(task, agent);
        return !cancellation.isCancelled();
    }

    private int partsDone(String id, Brief brief, Path file) {
        if (file == null) {
            return Pattern.compile("\\b" + id + " part (\\d+)\\.")
                    .matcher(brief.task())
                    .results()
                    .mapToInt(step -> Integer.parseInt(step.group(1)))
                    .max()
                    .orElse(0);
        }
        if (Files.exists(file)) {
            note("went on from its files");
        }
        return (int) file.toFile().length() / "x\n".length();
    }

    private static void append(Path file) {
        try {
            if (file != null) {
                Files.writeString(file, "x\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void note(String event) {
        seen.add(event);
    }

    private Instant timeOf(int someTick) {
        return start.plus(TICK.multipliedBy(someTick));
    }
}
