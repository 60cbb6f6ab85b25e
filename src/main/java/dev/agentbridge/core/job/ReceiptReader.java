package dev.agentbridge.core.job;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Who reads a receipt, which decides how it points to what it leaves out. */
public sealed interface ReceiptReader {
    /** A person in the job's own directory. */
    static ReceiptReader atTerminal() {
        return new Person("agent-bridge", null);
    }

    /** Returns the line that leads to the job's patch. */
    String toPatch(String jobId);

    /** Returns the line that leads to the whole receipt, in which the reader will find {@code what}. */
    String toWhole(String jobId, String what);

    /**
     * A person, who is given commands.
     *
     * @param program what those commands start with, such as {@code /bridge}
     * @param directory where the person's shell is; null for the job's directory
     */
    record Person(String program, @Nullable Path directory) implements ReceiptReader {
        @Override
        public String toPatch(String jobId) {
            return "To see the whole patch: " + program + " jobs " + jobId + " --diff";
        }

        @Override
        public String toWhole(String jobId, String what) {
            return "To see " + what + ": " + program + " jobs " + jobId + " --full";
        }
    }

    /** A model, which is given tool calls. */
    record Model() implements ReceiptReader {
        @Override
        public String toPatch(String jobId) {
            return "next: read the patch with job_result, view diff.";
        }

        @Override
        public String toWhole(String jobId, String what) {
            return "next: for " + what + ", call job_result with job_id " + jobId + " and view receipt.";
        }
    }
}
