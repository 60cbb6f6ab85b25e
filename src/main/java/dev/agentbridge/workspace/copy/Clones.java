package dev.agentbridge.workspace.copy;

import dev.agentbridge.process.CloneProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies files by sharing their disk blocks, where the file system can. A clone is a separate file, but takes no extra
 * space until it is changed.
 */
final class Clones {
    /** Below this many bytes, starting a program costs more than cloning saves. */
    private static final long WORTH_CLONING = 256 * 1024;

    private static final int MOST_AT_ONCE = 500;

    private static final Logger LOG = LoggerFactory.getLogger(Clones.class);

    private final Cloner cloner;
    private volatile boolean possible = true;

    /** Clones the files into a directory, under their own names. Returns false where the file system can't. */
    interface Cloner {
        boolean clone(List<Path> files, Path directory) throws IOException;
    }

    Clones(Cloner cloner) {
        this.cloner = cloner;
    }

    /**
     * Clones the largest of these files, and returns the ones that it cloned. The caller copies the rest. After one
     * failure, later calls clone nothing.
     */
    Set<Path> cloneLargest(Map<Path, Long> sizes, Path directory) {
        if (!possible) {
            return Set.of();
        }
        List<Map.Entry<Path, Long>> largest = sizes.entrySet().stream()
                .filter(file -> CloneProgram.canName(file.getKey()))
                .sorted(Map.Entry.<Path, Long>comparingByValue().reversed())
                .limit(MOST_AT_ONCE)
                .toList();
        if (largest.stream().mapToLong(Map.Entry::getValue).sum() < WORTH_CLONING) {
            return Set.of();
        }
        List<Path> sources = largest.stream().map(Map.Entry::getKey).toList();
        if (tryCloning(sources, directory)) {
            return Set.copyOf(sources);
        }
        possible = false;
        return Set.of();
    }

    private boolean tryCloning(List<Path> sources, Path directory) {
        try {
            return cloner.clone(sources, directory);
        } catch (IOException e) {
            LOG.debug("The files for {} are copied, since they can't be cloned", directory, e);
            return false;
        }
    }
}
