package dev.agentbridge.process;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;

/**
 * The calls to Windows that the JDK lacks, and the only user of JNA. Handles are numbers, and 0 is none. The sizes and
 * offsets are those of winnt.h and winternl.h on a 64-bit system. Any use may throw a {@link LinkageError}.
 */
final class Win32 {
    private static final int PROCESS_ID_LIST = 3;
    private static final int EXTENDED_LIMITS = 9;
    private static final int KILL_ON_JOB_CLOSE = 0x2000;
    private static final int SET_QUOTA_AND_TERMINATE = 0x0101;
    private static final int QUERY_AND_READ_MEMORY = 0x0410;
    private static final int MAX_MEMBERS = 4096;

    static {
        if (Native.POINTER_SIZE != 8) {
            throw new UnsatisfiedLinkError("This Java is not a 64-bit one");
        }
    }

    private Win32() {}

    /** A job object whose processes the system ends when this JVM does, however that happens. */
    static long createJob() {
        long job = kernel("CreateJobObjectW").invokeLong(new Object[] {0L, 0L});
        setLimits(job, KILL_ON_JOB_CLOSE);
        return job;
    }

    /** Whatever is still in the job lives on. */
    static void releaseJob(long job) {
        setLimits(job, 0);
        succeeds("CloseHandle", job);
    }

    /** What the process starts from now on is in the job too, and can't leave it. */
    static boolean assign(long job, long pid) {
        return withProcess(pid, SET_QUOTA_AND_TERMINATE, process -> succeeds("AssignProcessToJobObject", job, process));
    }

    /** Of a job that has more than fit, the next call gives others once these have gone. */
    static long[] members(long job) {
        try (Memory list = new Memory(8 + 8L * MAX_MEMBERS)) {
            list.clear();
            succeeds("QueryInformationJobObject", job, PROCESS_ID_LIST, list, (int) list.size(), 0L);
            return list.getLongArray(8, list.getInt(4));
        }
    }

    /** Also when the parent has gone. 0 when the process has. */
    static long parent(long pid) {
        return withProcess(pid, QUERY_AND_READ_MEMORY, process -> basicInformation(process)[5]);
    }

    /** Read from the process's own memory: its environment block leads to its parameters, and they to the text. */
    static String commandLine(long pid) {
        return withProcess(pid, QUERY_AND_READ_MEMORY, process -> {
            long parameters =
                    read(process, basicInformation(process)[1] + 0x20, 8).getLong(0);
            Memory text = read(process, parameters + 0x70, 16);
            return read(process, text.getLong(8), Short.toUnsignedInt(text.getShort(0)))
                    .getWideString(0);
        });
    }

    /** The words of this JVM's own command line, from {@code java.exe} on. */
    static List<String> ownWords() {
        IntByReference count = new IntByReference();
        Pointer line = kernel("GetCommandLineW").invokePointer(new Object[0]);
        Pointer words = Function.getFunction("shell32", "CommandLineToArgvW").invokePointer(new Object[] {line, count});
        return Arrays.asList(words.getWideStringArray(0, count.getValue()));
    }

    private static void setLimits(long job, int flags) {
        int[] limits = new int[36];
        limits[4] = flags;
        succeeds("SetInformationJobObject", job, EXTENDED_LIMITS, limits, 4 * limits.length);
    }

    private static long[] basicInformation(long process) {
        long[] fields = new long[6];
        Function.getFunction("ntdll", "NtQueryInformationProcess")
                .invokeInt(new Object[] {process, 0, fields, 8 * fields.length, 0L});
        return fields;
    }

    /** Zeros where it can't be read, and two more to end a text. */
    private static Memory read(long process, long address, long size) {
        Memory bytes = new Memory(size + 2);
        bytes.clear();
        succeeds("ReadProcessMemory", process, address, bytes, size, 0L);
        return bytes;
    }

    /** A process that can't be opened has the handle 0, with which each call fails. */
    private static <T> T withProcess(long pid, int access, LongFunction<T> use) {
        long process = kernel("OpenProcess").invokeLong(new Object[] {access, 0, (int) pid});
        try {
            return use.apply(process);
        } finally {
            succeeds("CloseHandle", process);
        }
    }

    private static boolean succeeds(String function, Object... arguments) {
        return kernel(function).invokeInt(arguments) != 0;
    }

    private static Function kernel(String name) {
        return Function.getFunction("kernel32", name);
    }
}
