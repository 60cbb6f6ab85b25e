package dev.agentbridge.install;

import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;

/** The instructions that make each side delegate. Users edit their copies, so we change only a copy that is as we left it. */
enum RoutingText {
    SUBAGENT("subagent", "cursor-delegate.md"),
    RULE("rule", "agent-bridge.mdc"),
    SNIPPET("snippet", "claude-md-snippet.md");

    private final String subject;
    private final String fileName;

    RoutingText(String subject, String fileName) {
        this.subject = subject;
        this.fileName = fileName;
    }

    String subject() {
        return subject;
    }

    String fileName() {
        return fileName;
    }

    Finding install(Path file, InstallRecord record) {
        return Step.attempt(subject, "Make that path writable and run this again.", () -> {
            byte[] current = Resources.read(fileName);
            if (UserFiles.holds(file, current)) {
                record.put(Section.TEXTS, file, InstallRecord.digest(current));
                return Finding.ok(subject, file + " is up to date");
            }
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS) && !isUnedited(file, record)) {
                return Finding.skipped(
                        subject, "kept your edited " + file, "For this release's text, delete it and run this again.");
            }
            record.createParents(file);
            UserFiles.write(file, current);
            record.put(Section.TEXTS, file, InstallRecord.digest(current));
            return Finding.ok(subject, "wrote " + file);
        });
    }

    Finding remove(Path file, InstallRecord record) {
        return Step.attempt(subject, "Delete it yourself.", () -> {
            if (!isUnedited(file, record)) {
                return Finding.skipped(subject, "kept your edited " + file, null);
            }
            Files.delete(file);
            return Finding.ok(subject, "removed " + file);
        });
    }

    /** A link is the user's doing, wherever it leads. */
    private boolean isUnedited(Path file, InstallRecord record) throws IOException {
        if (Files.isSymbolicLink(file)) {
            return false;
        }
        byte[] present = Files.readAllBytes(file);
        return record.matches(Section.TEXTS, file, present) || Arrays.equals(present, Resources.read(fileName));
    }
}
