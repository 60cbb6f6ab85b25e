package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What changed in the workspace during a run.
 *
 * @param patch the whole patch when it is small enough for a receipt
 * @param notes what the diff leaves out, or why there is no undo, a sentence each
 */
@RecordBuilder
public record Changes(
        Coverage coverage, List<File> files, @Nullable String patch, List<String> notes)
        implements ChangesBuilder.With {
    public static final int MAX_PATCH_BYTES = 8 * 1024;

    public static Changes unknown(String why) {
        return new Changes(Coverage.NONE, List.of(), null, List.of(why));
    }

    public enum Coverage {
        DIFF_AND_UNDO,
        DIFF_ONLY,
        NONE
    }

    /** {@code path} is relative to the workspace root. A binary file has no line counts. */
    public record File(String path, Kind kind, int added, int removed, boolean binary) {}

    public enum Kind {
        ADDED,
        MODIFIED,
        DELETED
    }
}
