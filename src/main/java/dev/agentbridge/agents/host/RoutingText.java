package dev.agentbridge.agents.host;

import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** The instructions that make each side delegate. Users edit their copies, so we change only an unedited one. */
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

    /** Empty when there is no copy. */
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

    /** A link is the user's doing, wherever it leads. */
    private boolean isUnedited(InstallRecord record) throws IOException {
        if (Files.isSymbolicLink(file)) {
            return false;
        }
        byte[] present = Files.readAllBytes(file);
        return record.matches(Section.TEXTS, file, present) || Arrays.equals(present, shipped());
    }

    /** The jar holds each text under the name of its copy. */
    private byte[] shipped() throws IOException {
        return Resources.read(String.valueOf(file.getFileName()));
    }
}
