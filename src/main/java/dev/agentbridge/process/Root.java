package dev.agentbridge.process;

import java.util.stream.Stream;

/**
 * All that is needed to find the processes of one run, even from another JVM.
 *
 * @param tag a random number that the run's processes inherit, and by which they are recognised
 * @param forks the value of {@link ProcessTable#forks()} before the run began
 * @param pid the program's pid, or 0 until it has been started
 * @param started the program's start time, from {@link ProcessTable#startOf}
 * @param group the group that we made for the program, or 0 if we made none
 */
record Root(long tag, long forks, long pid, long started, long group) {
    static final String TAG_VARIABLE = "AGENT_BRIDGE_JOB_TAG";

    static Root planned(ProcessTable table) {
        return new Root(LimitMark.newTag(), table.forks(), 0, ProcessTable.UNKNOWN, 0);
    }

    Root startedAs(long newPid, long startTime, boolean leadsGroup) {
        return new Root(tag, forks, newPid, startTime, leadsGroup ? newPid : 0);
    }

    /** Returns the tag's variable as it appears in a process's environment. */
    String tagSetting() {
        return TAG_VARIABLE + "=" + tag;
    }

    /**
     * Always false for 0, which stands for "no group" and is also the POSIX session of whatever init starts directly.
     */
    boolean madeGroup(long id) {
        return group != 0 && id == group;
    }

    /** Encodes this as one word. The group comes last, because the watchdog's script looks for it there. */
    String encode() {
        return tag + ":" + forks + ":" + pid + ":" + started + ":" + group;
    }

    static Root decode(String word) {
        long[] parts = Stream.of(word.split(":", -1)).mapToLong(Long::parseLong).toArray();
        return new Root(parts[0], parts[1], parts[2], parts[3], parts[4]);
    }
}
