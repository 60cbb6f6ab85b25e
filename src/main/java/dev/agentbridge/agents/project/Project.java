package dev.agentbridge.agents.project;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A project as an agent sees it from one directory.
 *
 * @param root the top of the repository, or the directory itself if it is in none
 * @param folders the root, the directory and the folders between them, from the top down
 */
public record Project(Path root, Path directory, List<Path> folders) {
    private static final int DEEPEST_FILE = 6;
    private static final int MOST_ENTRIES = 5000;

    /** The home directory is no project, because the files there are the user's own and not a repository's. */
    public static Project around(Path directory, Path home) {
        Path root = Repositories.projectOf(directory, home);
        List<Path> folders = new ArrayList<>(Folders.upFrom(directory)
                .takeWhile(folder -> folder.startsWith(root) && !Folders.isRootOrHome(folder, home))
                .toList());
        Collections.reverse(folders);
        return new Project(root, directory, List.copyOf(folders));
    }

    /** Returns whatever has one of these relative paths in any of the folders, from the top down. */
    public List<Path> find(String... names) {
        return folders.stream()
                .flatMap(folder -> Stream.of(names).map(folder::resolve))
                .filter(Files::exists)
                .toList();
    }

    /** True if the file is part of the project once links are followed. Git's own files are not. */
    public boolean holds(Path file) {
        Path real = Folders.real(file);
        Path top = Folders.real(root);
        return real.startsWith(top) && !real.startsWith(top.resolve(".git"));
    }

    /** Returns the path by which an agent in the directory reaches the file, also in a private copy. */
    public String nameOf(Path file) {
        return directory.relativize(file.normalize()).toString().replace('\\', '/');
    }

    /** Returns the files with this ending below a folder, sorted. A link may lead to a huge tree, so the walk is bounded. */
    public static List<Path> filesBelow(Path folder, String ending) {
        List<Path> files = new ArrayList<>();
        try {
            Files.walkFileTree(folder, Set.of(FileVisitOption.FOLLOW_LINKS), DEEPEST_FILE, new SimpleFileVisitor<>() {
                private int entries;

                @Override
                public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
                    return next();
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    if (attributes.isRegularFile() && file.toString().endsWith(ending)) {
                        files.add(file);
                    }
                    return next();
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException unreadable) {
                    return next();
                }

                private FileVisitResult next() {
                    return ++entries < MOST_ENTRIES ? FileVisitResult.CONTINUE : FileVisitResult.TERMINATE;
                }
            });
        } catch (IOException unreadable) {
            // The files that were found before the folder became unreadable still count.
        }
        return files.stream().sorted().toList();
    }
}
