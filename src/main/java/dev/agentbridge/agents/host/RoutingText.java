package dev.agentbridge.agents.host;

import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/**
 * A file of instructions that tells a host when to delegate. Users may edit it, so we replace or remove it only if they
 * haven't.
 */
public record RoutingText(String subject, Path file) {
    public Finding install(InstallRecord record) {
        return Step.attempt(subject, "Make that path writable and run this again.", () -> {
            byte[] current = shipped();
            if (UserFiles.holds(file, current)) {
                record.put(Section.TEXTS, file, InstallRecord.digest(current));
                return Finding.ok(subject, file + " is up to date");
            }
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS) && !isUnedited(record)) {
                return Finding.skipped(
                        subject, "kept your edited " + file, "For this release's text, delete it and run this again.");
            }
            record.createParents(file);
            UserFiles.write(file, current);
            record.put(Section.TEXTS, file, InstallRecord.digest(current));
            return Finding.changed(subject, "wrote " + file);
        });
    }

    public Finding check(Layout layout) {
        return Files.isRegularFile(file)
                ? Finding.ok(subject, file.toString())
                : Finding.failed(subject, file + " is missing", layout.reinstall());
    }

    /** Deletes the file unless the user has edited it. Returns empty if the file doesn't exist. */
    public Optional<Finding> remove(InstallRecord record) {
        if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        return Optional.of(Step.attempt(subject, "Delete it yourself.", () -> {
            if (!isUnedited(record)) {
                return Finding.skipped(subject, "kept your edited " + file, null);
            }
            Files.delete(file);
            return Finding.ok(subject, "removed " + file);
        }));
    }

    /** True if the file is as we wrote it. A link counts as edited wherever it leads, since only the user makes one. */
    private boolean isUnedited(InstallRecord record) throws IOException {
        if (Files.isSymbolicLink(file)) {
            return false;
        }
        byte[] present = Files.readAllBytes(file);
        return record.matches(Section.TEXTS, file, present) || Arrays.equals(present, shipped());
    }

    /** Returns this release's text, which the jar holds under the same name as the installed file. */
    private byte[] shipped() throws IOException {
        return Resources.read(String.valueOf(file.getFileName()));
    }
}
