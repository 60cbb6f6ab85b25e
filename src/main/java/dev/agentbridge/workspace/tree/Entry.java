package dev.agentbridge.workspace.tree;

import org.jspecify.annotations.Nullable;

/**
 * What a snapshot knows of one path.
 *
 * @param id the git object that holds a file's bytes or a link's target, the inode for a skipped path, and otherwise
 *     empty
 * @param stamp a file's {@link Stat#stamp()}, or 0 if it must be read again; a skipped path's {@link Stat#identity()}
 * @param withheld true if the file is ignored or holds an ignored file's content, so that no patch shows its content
 */
public record Entry(Kind kind, int mode, String id, long stamp, boolean withheld) {

    /** The mode of a skipped pipe, socket or device. Any other skipped path has 0. */
    private static final int SPECIAL = 1;

    /** The letters are written to snapshot files, so they must not change. */
    public enum Kind {
        FILE('f'),
        LINK('l'),
        DIRECTORY('d'),
        /** Something is there that the snapshot doesn't cover. */
        SKIPPED('s'),
        /** A directory that the snapshot doesn't cover. No snapshot shows a change inside it. */
        SKIPPED_DIRECTORY('r');

        final char letter;

        Kind(char letter) {
            this.letter = letter;
        }
    }

    public static Entry directory(int mode) {
        return new Entry(Kind.DIRECTORY, mode, "", 0, false);
    }

    public static Entry skipped(Stat stat) {
        Kind kind = stat.kind() == Kind.DIRECTORY ? Kind.SKIPPED_DIRECTORY : Kind.SKIPPED;
        return new Entry(
                kind, stat.kind() == Kind.SKIPPED ? SPECIAL : 0, Long.toString(stat.inode()), stat.identity(), false);
    }

    /** True if two states of a path have the same kind, mode and content. Null stands for a path that doesn't exist. */
    public static boolean same(@Nullable Entry one, @Nullable Entry other) {
        if (one == null || other == null) {
            return one == null && other == null;
        }
        return one.kind == other.kind && one.mode == other.mode && one.id.equals(other.id);
    }

    public Entry withheld(boolean now) {
        return now == withheld ? this : new Entry(kind, mode, id, stamp, now);
    }

    public boolean hasContent() {
        return kind == Kind.FILE || kind == Kind.LINK;
    }

    /** True for a skipped file or directory, but not for a pipe, socket or device, which has no content to lose. */
    public boolean hasUnstoredContent() {
        return isSkipped() && mode != SPECIAL;
    }

    public boolean isSkipped() {
        return kind == Kind.SKIPPED || kind == Kind.SKIPPED_DIRECTORY;
    }
}
