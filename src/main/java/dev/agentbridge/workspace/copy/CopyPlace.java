package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.disk.WindowsAccess;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.store.CopyPlaceRecord;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the folder that holds one private copy.
 *
 * <p>A copy's path must have no character that needs quoting unless the workspace's path has it in the same place.
 * Otherwise a command that is right for the workspace, such as {@code rm -rf $PWD/build}, would split in the copy and
 * hit some other folder. The usual folder, in the state directory, fails that test when the home is {@code /home/Ann
 * Lee} and the workspace is {@code /srv/app}. The copy then goes in an owner-only folder beside the workspace.
 * The same holds when the workspace is in that home, and the caller reaches it through a link such as {@code /srv/app}.
 *
 * <p>A shared temporary directory would not do. Its cleaner deletes old files, which would land as the agent's
 * deletions, and any local user can plant a {@code node_modules} or a {@code CLAUDE.md} there for tools to find.
 *
 * @param usual the copy's folder in the state directory
 * @param recordFile names the folder beside the workspace, if one was made
 */
record CopyPlace(Path usual, Path recordFile) {

    /**
     * Returns the root of the copy where it is now. That folder has the workspace's own name, because build tools take
     * it for the project's name.
     */
    Path tree(Path root) throws IOException {
        Path inState = usualTree(root);
        return Files.exists(inState, LinkOption.NOFOLLOW_LINKS)
                ? inState
                : outside().map(folder -> folder.resolve(root.getFileName())).orElse(inState);
    }

    /**
     * Returns the root for the next job's copy, and creates its parent folder. The caller must have claimed the copy.
     */
    Path prepare(CallersPath caller) throws IOException {
        Path root = caller.root();
        Path inState = usualTree(root);
        if (caller.suits(inState)) {
            PrivateFiles.createDirectories(usual);
            return inState;
        }
        Optional<Path> made = outside();
        if (made.isPresent()) {
            requireSuitable(made.get(), caller);
        }
        return (made.isPresent() ? made.get() : createBeside(caller)).resolve(root.getFileName());
    }

    private static void requireSuitable(Path folder, CallersPath caller) throws IOException {
        if (!caller.suits(folder.resolve(caller.root().getFileName()))) {
            throw new IOException("you reach it as " + caller.typed() + ", and every place for a copy has a space or"
                    + " another character that a shell would act on, so a command could hit the wrong folder. Call"
                    + " from the workspace's own path, and quote the paths in your commands");
        }
    }

    /**
     * Removes a copy that an earlier job left anywhere but at {@code tree}. Call this only after that job's result has
     * been stored.
     */
    void removeAllBut(Path tree) throws IOException {
        if (tree.startsWith(Folders.realParents(usual))) {
            deleteOutside();
        } else {
            PrivateFiles.deleteTree(usual);
        }
    }

    void delete() throws IOException {
        deleteOutside();
        PrivateFiles.deleteTree(usual);
    }

    private Path usualTree(Path root) {
        return Folders.realParents(usual.resolve(root.getFileName()));
    }

    private void deleteOutside() throws IOException {
        Optional<Path> folder = outside();
        if (folder.isPresent()) {
            PrivateFiles.deleteTree(folder.get());
        }
        Files.deleteIfExists(recordFile);
    }

    /**
     * Returns the folder that was made beside the workspace. Returns empty if there is none, or if someone else has
     * since put a folder or a link of their own in its place.
     */
    private Optional<Path> outside() throws IOException {
        Optional<Path> folder =
                RecordFiles.readOrSkip(recordFile, CopyPlaceRecord.class).map(record -> Path.of(record.folder()));
        return folder.isPresent() && isOurs(folder.get()) ? folder : Optional.empty();
    }

    private boolean isOurs(Path folder) throws IOException {
        try {
            return String.valueOf(folder.getFileName()).startsWith(Relocation.FOLDER_PREFIX)
                    && Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(recordFile));
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /**
     * Creates a private folder for the copy in one of the folders above the workspace. Those can be trusted as much as
     * the workspace, since whoever controls one of them controls the workspace. The nearest one whose path needs no
     * quoting is best. Folders in a repository are passed over, because git would show the copy there as untracked
     * files.
     */
    private Path createBeside(CallersPath caller) throws IOException {
        List<Path> candidates = Folders.upFrom(caller.root())
                .skip(1)
                .filter(folder ->
                        Files.isWritable(folder) && Repositories.top(folder).isEmpty())
                .toList();
        Path parent = candidates.stream()
                .filter(folder -> folder.getParent() != null && Relocation.needsNoNewQuoting(folder.getRoot(), folder))
                .findFirst()
                .or(() -> candidates.stream().findFirst())
                .orElseThrow(
                        () -> new IOException(usual + " has a space or another character that a shell would act on,"
                                + " and no folder above the workspace can hold the copy instead. Make one of them writable, or"
                                + " move the workspace into your home directory"));
        requireSuitable(parent.resolve(Relocation.FOLDER_PREFIX), caller);
        // The name is random and the folder is new, so another user can't have prepared it.
        Path folder = WindowsAccess.restrict(Files.createTempDirectory(parent, Relocation.FOLDER_PREFIX));
        try {
            RecordFiles.write(recordFile, new CopyPlaceRecord(RecordFiles.FORMAT, folder.toUri()));
            requirePrivate(folder);
        } catch (IOException e) {
            Files.delete(folder);
            throw e;
        }
        return folder;
    }

    /** Some disks, such as FAT and shared mounts, ignore the owner and the mode that a folder is made with. */
    private void requirePrivate(Path folder) throws IOException {
        if (!isOurs(folder)
                || (Stat.UNIX
                        && !Files.getPosixFilePermissions(folder)
                                .equals(PosixFilePermissions.fromString("rwx------")))) {
            throw new IOException(usual
                    + " has a space or another character that a shell would act on, and the disk of "
                    + folder.getParent() + " can't keep a copy from other users. Move the workspace into your home"
                    + " directory");
        }
    }
}
