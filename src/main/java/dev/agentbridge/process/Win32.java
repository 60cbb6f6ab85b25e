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
 * The calls to Windows that the JDK lacks. This is the only class that uses JNA. A handle is a number, and 0 means no
 * handle. The sizes and offsets are those of winnt.h and winternl.h on a 64-bit system. Any method may throw a
 * {@link LinkageError}.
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
            throw new UnsatisfiedLinkError("This Java is not 64-bit");
        }
    }

    private Win32() {}

    /** Creates a job object. Windows ends its processes when this JVM ends, however that happens. */
    static long createJob() {
        long job = kernel("CreateJobObjectW").invokeLong(new Object[] {0L, 0L});
        setLimits(job, KILL_ON_JOB_CLOSE);
        return job;
    }

    /** Closes the job object, and lets any process that is still in it keep running. */
    static void releaseJob(long job) {
        setLimits(job, 0);
        succeeds("CloseHandle", job);
    }

    /** Puts a process in the job object. Its future descendants are then in the job object too, and can't leave it. */
    static boolean assign(long job, long pid) {
        return withProcess(pid, SET_QUOTA_AND_TERMINATE, process -> succeeds("AssignProcessToJobObject", job, process));
    }

    /**
     * Returns at most {@link #MAX_MEMBERS} pids. If there are more, a later call returns the others once these have
     * gone.
     */
    static long[] members(long job) {
        try (Memory list = new Memory(8 + 8L * MAX_MEMBERS)) {
            list.clear();
            succeeds("QueryInformationJobObject", job, PROCESS_ID_LIST, list, (int) list.size(), 0L);
            return list.getLongArray(8, list.getInt(4));
        }
    }

    /** Returns the parent's pid, even if the parent has exited. Returns 0 if the process itself has. */
    static long parent(long pid) {
        return withProcess(pid, QUERY_AND_READ_MEMORY, process -> basicInformation(process)[5]);
    }

    /**
     * Reads the command line from the process's own memory. Its process environment block points to its parameters, and
     * they point to the text.
     */
    static String commandLine(long pid) {
        return withProcess(pid, QUERY_AND_READ_MEMORY, process -> {
            long parameters =
                    read(process, basicInformation(process)[1] + 0x20, 8).getLong(0);
            Memory text = read(process, parameters + 0x70, 16);
            return read(process, text.getLong(8), Short.toUnsignedInt(text.getShort(0)))
                    .getWideString(0);
        });
    }

    /** Returns the words of this JVM's own command line, starting with {@code java.exe}. */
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

    /**
     * Reads another process's memory. Bytes that can't be read are zero, and two more zero bytes follow to terminate a
     * string.
     */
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
