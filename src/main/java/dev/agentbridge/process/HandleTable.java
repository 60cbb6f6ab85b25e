package dev.agentbridge.process;

import java.util.List;

/** The process table of last resort. It uses the JDK's list of processes, which shows parents but no groups or tags. */
final class HandleTable implements ProcessTable {
    @Override
    public List<Row> candidates(Root root) {
        return ProcessHandle.allProcesses()
                .map(process -> new Row(
                        process.pid(), process.parent().map(ProcessHandle::pid).orElse(0L), 0, false))
                .toList();
    }
}
