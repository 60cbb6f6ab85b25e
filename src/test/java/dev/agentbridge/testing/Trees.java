package dev.agentbridge.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Describes a directory tree, so that two moments can be compared. */
public final class Trees {
    private Trees() {}

    /** Returns each path with a digest of its content and, if asked, its modification time. */
    public static Map<String, String> describe(Path root, boolean withTimes) throws IOException {
        Map<String, String> entries = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                String content = Files.isRegularFile(path)
                        ? Integer.toString(Arrays.hashCode(Files.readAllBytes(path)))
                        : "directory";
                entries.put(
                        root.relativize(path).toString(),
                        withTimes ? content + " " + Files.getLastModifiedTime(path) : content);
            }
        }
        return entries;
    }
}
