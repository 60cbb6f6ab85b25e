package dev.agentbridge.agents.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/**
 * A file of instructions that tells a host when to delegate. Users may edit it, so we replace or remove it only if they
 * haven't.
 */
public record RoutingText(String subject, Path file) {
    /**
     * The digests of the texts of releases 0.1.0 and 0.2.0. The install record doesn't know a copy that came with a
     * clone of a repository, or that an uninstall left there.
     */
    private static final Set<String> RELEASED = Set.of(
            "f2a29d10f52fbac9fa541552bf93bd70",
            "0e07759ef854f50416af0288d8d68212",
            "996d26d3743035ad5c2639fc601c57a8",
            "013713a86a7498582a124daa2b6d7f0a",
            "5fccf40f5cb21e0a66ec91ba982e3c68",
            "53653afd45178f39e8f3da399579f3d9");

    public Finding install(InstallRecord record, Template text) {
        return Step.attempt(subject, "Make that path writable and run this again.", () -> {
            byte[] current = text.bytes();
            if (UserFiles.holds(file, current)) {
                record.put(Section.TEXTS, file, InstallRecord.digest(current));
                return Finding.ok(subject, file + " is up to date");
            }
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS) && !isUnedited(record)) {
                return Finding.skipped(
                        subject,
                        "kept your edited " + file,
                        "For the text that fits this release and your plans, delete it and run this again.");
            }
            record.createParents(file);
            UserFiles.write(file, current);
            record.put(Section.TEXTS, file, InstallRecord.digest(current));
            return Finding.changed(subject, "wrote " + file);
        });
    }

    /** Checks that the file is there, and that it holds this text unless the user has edited it. */
    public Finding check(HostSetup setup, Template text) {
        String reinstall = setup.layout().reinstall();
        return Step.attempt(subject, reinstall, () -> {
            if (!Files.isRegularFile(file)) {
                return Finding.failed(subject, file + " is missing", reinstall);
            }
            return isUnedited(setup.record()) && !UserFiles.holds(file, text.bytes())
                    ? Finding.warning(
                            subject, file + " was written for other plans or by an earlier release", reinstall)
                    : Finding.ok(subject, file.toString());
        });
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
        // Git may have changed the line endings of a committed rule.
        byte[] withPlainEndings =
                new String(present, UTF_8).replace("\r\n", "\n").getBytes(UTF_8);
        return record.matches(Section.TEXTS, file, present)
                || record.matches(Section.TEXTS, file, withPlainEndings)
                || RELEASED.contains(InstallRecord.digest(withPlainEndings));
    }
}
