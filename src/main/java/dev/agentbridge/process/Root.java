package dev.agentbridge.process;

import java.util.stream.Stream;

/**
 * All that is needed to find the processes of one run, even from another JVM.
 *
 * @param tag the number that the run's processes inherit
 * @param forks {@link ProcessTable#forks()} before the run began
 * @param pid 0 until the program has been started
 * @param started {@link ProcessTable#startOf} the program
 * @param group the group that we made for it, or 0
 */
record Root(long tag, long forks, long pid, long started, long group) {
    static final String TAG_VARIABLE = "AGENT_BRIDGE_JOB_TAG";

    static Root planned(ProcessTable table) {
        return new Root(LimitMark.newTag(), table.forks(), 0, ProcessTable.UNKNOWN, 0);
    }

    Root startedAs(long newPid, long startTime, boolean leadsGroup) {
        return new Root(tag, forks, newPid, startTime, leadsGroup ? newPid : 0);
    }

    /** As it stands in a process's environment. */
    String tagSetting() {
        return TAG_VARIABLE + "=" + tag;
    }

    /** Never true of 0, which stands for "no group" and is also the session of whatever init starts directly. */
    boolean madeGroup(long id) {
        return group != 0 && id == group;
    }

    /** One word, with the group last, where the watchdog's script looks for it. */
    String encode() {
        return tag + ":" + forks + ":" + pid + ":" + started + ":" + group;
    }

    static Root decode(String word) {
        long[] parts = Stream.of(word.split(":", -1)).mapToLong(Long::parseLong).toArray();
        return new Root(parts[0], parts[1], parts[2], parts[3], parts[4]);
    }
}
