package dev.agentbridge.soak;

import dev.agentbridge.text.Excerpts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the clients saw. */
final class Tally {
    private static final String LANDING = "landing";

    private final Map<String, Integer> endings = new TreeMap<>();
    private final Map<String, Integer> stops = new TreeMap<>();
    private final Map<String, Integer> background = new TreeMap<>();
    private final Map<String, Integer> steers = new TreeMap<>();
    private final Map<Landings.Way, Integer> byHand = new TreeMap<>();
    private final Set<Integer> steeredCalls = new HashSet<>();
    private final Set<String> jobIds = new HashSet<>();
    private final List<String> faults = new ArrayList<>();

    synchronized void replied(Door door, Call call, Server.Reply reply, Duration took, boolean serverEnded) {
        endings.merge(reply.status(), 1, Integer::sum);
        if (reply.text().contains("landed from a private copy")) {
            endings.merge(LANDING, 1, Integer::sum);
        }
        // Only over MCP does a call choose its deadline, and so leave the time to be steered.
        boolean mustBeStopped = door == Door.MCP && call.conduct() == Call.Conduct.STEER;
        check(door.name(), call, reply, took, serverEnded, mustBeStopped);
    }

    synchronized void repliedInBackground(Call call, Server.Reply reply, Duration took) {
        background.merge(call.conduct() + " " + reply.status(), 1, Integer::sum);
        boolean killed = call.conduct() == Call.Conduct.SIGKILL || call.conduct() == Call.Conduct.SIGTERM;
        check("a worker", call, reply, took, killed, call.conduct() != Call.Conduct.WAIT);
    }

    synchronized void landedByHand(String jobId, Landings.Way way) {
        jobIds.add(jobId);
        byHand.merge(way, 1, Integer::sum);
    }

    /** The job took the call's message, which came by this command or tool. */
    synchronized void steered(Call call, String way) {
        steeredCalls.add(call.number());
        steers.merge(way, 1, Integer::sum);
    }

    /** What a soak must have met to say anything of it. */
    synchronized List<String> missed() {
        return Stream.of("SIGKILL interrupted", "STEER ok", "steer", "job_control", LANDING)
                .filter(event -> Stream.of(background, steers, endings).noneMatch(seen -> seen.containsKey(event)))
                .map(event -> "coverage: there was no " + event)
                .toList();
    }

    /** Checks a reply against what the stand-in was told to do. */
    private void check(
            String who, Call call, Server.Reply reply, Duration took, boolean serverEnded, boolean mustBeStopped) {
        if (!reply.jobId().isEmpty()) {
            jobIds.add(reply.jobId());
        }
        boolean steered = steeredCalls.contains(call.number());
        boolean hangs = call.act() == Call.Act.HANG;
        boolean fits = switch (reply.status()) {
            case "ok" ->
                reply.text().contains(call.answer())
                        && reply.text().indexOf("Answer ") == reply.text().indexOf(call.answer())
                        && reply.text().contains(call.steeredAnswer()) == steered;
            case "failed" -> (call.act() == Call.Act.CRASH && !steered) || serverEnded;
            // A busy machine can make any agent late.
            case "timed_out" -> !mustBeStopped && (hangs || took.compareTo(Server.TIMEOUT) >= 0);
            case "cancelled" ->
                (call.conduct() != Call.Conduct.WAIT && call.conduct() != Call.Conduct.STEER) || serverEnded;
            case "conflict" -> call.isolated();
            case "interrupted" -> serverEnded;
            default -> false;
        };
        if (!fits) {
            fault("reply: " + who + " answered " + call + " with " + reply.status() + ": "
                    + Excerpts.oneLine(reply.text(), 400));
        }
    }

    synchronized void lostWithItsServer() {
        endings.merge("lost with its server", 1, Integer::sum);
    }

    synchronized void stopped(Call.Conduct how) {
        stops.merge(how.name(), 1, Integer::sum);
    }

    synchronized void fault(String fault) {
        faults.add(fault);
    }

    synchronized List<String> faults() {
        return List.copyOf(faults);
    }

    synchronized Set<String> jobIds() {
        return Set.copyOf(jobIds);
    }

    @Override
    public synchronized String toString() {
        return "calls " + endings + "\nservers ended " + stops + "\nbackground jobs " + background + "\nsteered by "
                + steers + "\nlanded by hand " + byHand;
    }
}
