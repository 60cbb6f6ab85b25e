package dev.agentbridge.workspace.copy;

import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The files in a copy from which a check could learn the workspace's path. They are all that lie outside ignored
 * folders, and the build files that a tool has generated near the top of one.
 */
public final class CheckInputs {
    /** CMake, Meson and configure write the absolute path of the sources into these. */
    public static final List<String> GENERATED = List.of("CMakeCache.txt", "Makefile", "build.ninja", "config.status");

    /** This reaches {@code out/build/debug/CMakeCache.txt}. */
    private static final int DEPTH_IN_IGNORED_FOLDERS = 3;

    private CheckInputs() {}

    static List<Path> in(Path copy, Collection<BytePath> ignoredFolders) throws IOException {
        Set<Path> ignored = ignoredFolders.stream().map(name -> name.in(copy)).collect(Collectors.toSet());
        List<Path> found = filesBelow(copy, Integer.MAX_VALUE, ignored::contains);
        for (Path folder : ignored) {
            filesBelow(folder, DEPTH_IN_IGNORED_FOLDERS, below -> below.endsWith("node_modules")).stream()
                    .filter(file -> GENERATED.contains(file.getFileName().toString()))
                    .forEach(found::add);
        }
        return found;
    }

    private static List<Path> filesBelow(Path top, int depth, Predicate<Path> skipped) throws IOException {
        List<Path> found = new ArrayList<>();
        Files.walkFileTree(top, Set.of(), depth, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                return skipped.test(folder) || folder.endsWith(".git")
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isRegularFile()) {
                    found.add(file);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException unreadable) {
                return FileVisitResult.CONTINUE;
            }
        });
        return found;
    }
}
