package dev.agentbridge.agents.claude;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Lets a test compare a directory, byte for byte, with what it was. */
final class Trees {
    private Trees() {}

    static Map<Path, String> contents(Path root) throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                byte[] bytes = Files.isDirectory(path) ? new byte[0] : Files.readAllBytes(path);
                contents.put(
                        root.relativize(path), UUID.nameUUIDFromBytes(bytes).toString());
            }
        }
        return contents;
    }
}
