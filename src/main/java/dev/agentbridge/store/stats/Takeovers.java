package dev.agentbridge.store.stats;

import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.RunMeasures.CapRise;
import dev.agentbridge.model.RunMeasures.CappedPeriod;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The work that one plan took on, what that used of its caps, and how long it covered for other plans. */
public final class Takeovers {
    /** A damaged log can name any number of windows and plans. */
    private static final int MAX_NAMES = 32;

    /** How a job came to the plan. Each job is of one kind. */
    public enum Kind {
        /** A turn of the user's own conversation with another agent. */
        TURN,
        /** The building of a plan that the user approved in another agent. */
        BUILD,
        /** The task of another agent's reading subagent. */
        SUBAGENT,
        /** Any other job that began with another plan, which couldn't go on. */
        HAND_OVER,
        /** A job that a person or a model gave to this plan. */
        ASKED
    }

    private final Map<Kind, Long> jobs = new EnumMap<>(Kind.class);
    private final Map<String, CapPoints> points = new TreeMap<>();
    private final Coverage cappedMillis = new Coverage();
    private final Set<String> cappedPlans = new TreeSet<>();
    private long jobsCheckedForCappedPlans;

    void add(String plan, LogEntry attempt, JobTrail job) {
        if (!attempt.worked()) {
            return;
        }
        if (job.isFirstFor(plan, this)) {
            jobs.merge(kindOf(attempt, job.beganWith(plan)), 1L, Long::sum);
        }
        for (CapRise rise : attempt.rises()) {
            if (points.size() < MAX_NAMES || points.containsKey(rise.window())) {
                CapPoints cap = points.computeIfAbsent(rise.window(), window -> new CapPoints());
                cap.add(rise, job.isFirstFor(plan, cap));
            }
        }
        List<CappedPeriod> periods = attempt.othersCapped();
        if (periods != null) {
            jobsCheckedForCappedPlans += job.isFirstFor(plan, cappedMillis) ? 1 : 0;
            for (CappedPeriod period : periods) {
                cappedMillis.add(period.from().toEpochMilli(), period.until().toEpochMilli());
                if (cappedPlans.size() < MAX_NAMES) {
                    cappedPlans.add(period.plan());
                }
            }
        }
    }

    public long jobs() {
        return jobs.values().stream().mapToLong(Long::longValue).sum();
    }

    public long jobs(Kind kind) {
        return jobs.getOrDefault(kind, 0L);
    }

    /** Has only the caps that were measured in some job, by the vendor's name for their window. */
    public Map<String, CapPoints> points() {
        return points;
    }

    /** Returns the time during which some job of this plan ran while some other plan was at its limit. */
    public Duration whileOthersCapped() {
        return Duration.ofMillis(cappedMillis.length());
    }

    public Set<String> cappedPlans() {
        return cappedPlans;
    }

    /** Returns the number of jobs whose rows say whether other plans were capped. */
    public long jobsCheckedForCappedPlans() {
        return jobsCheckedForCappedPlans;
    }

    private static Kind kindOf(LogEntry attempt, boolean beganHere) {
        return switch (attempt.tool()) {
            case JobRequest.HAND_OFF_TOOL -> Kind.TURN;
            case JobRequest.BUILD_TOOL -> Kind.BUILD;
            case JobRequest.SUBAGENT_TOOL -> Kind.SUBAGENT;
            default -> beganHere ? Kind.ASKED : Kind.HAND_OVER;
        };
    }
}
