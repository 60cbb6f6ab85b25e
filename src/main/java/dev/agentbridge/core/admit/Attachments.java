package dev.agentbridge.core.admit;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.ImageType;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Loads the files that a caller attaches to a task. Each one is either loaded or named with the reason why not. */
public final class Attachments {
    private static final int MAX_FILES = 20;
    private static final int MAX_TEXT_MB = 1;

    private Attachments() {}

    /**
     * A file that was not loaded.
     *
     * @param outside true if its path leads out of the directory
     */
    public record Problem(String name, String reason, boolean outside) {}

    /**
     * The files that were loaded, and those that were not.
     *
     * @param notes what the receipt must say about the loaded ones
     */
    public record Loaded(List<Attachment> attachments, List<Problem> problems, List<String> notes) {
        public Loaded(List<Attachment> attachments, List<Problem> problems) {
            this(attachments, problems, List.of());
        }

        /**
         * Turns each file that can only be passed by its path into a problem, for an agent that has no tool to read
         * one.
         */
        public Loaded withoutReferences() {
            List<Attachment> whole = new ArrayList<>();
            List<Problem> all = new ArrayList<>(problems);
            for (Attachment attachment : attachments) {
                if (attachment instanceof Attachment.Reference) {
                    all.add(new Problem(attachment.name(), "is not UTF-8 text; save it as UTF-8", false));
                } else {
                    whole.add(attachment);
                }
            }
            return new Loaded(whole, all);
        }

        /** Turns each withheld file into a problem, for a reply that lists the files which the agent really got. */
        public Loaded asDisclosedBy(Disclosure disclosure) {
            List<Attachment> sent = new ArrayList<>();
            List<Problem> all = new ArrayList<>(problems);
            for (Attachment attachment : attachments) {
                disclosure
                        .objectionTo(attachment)
                        .ifPresentOrElse(
                                why -> all.add(new Problem(attachment.name(), "is withheld (" + why + ")", false)),
                                () -> sent.add(attachment));
            }
            return new Loaded(sent, all, notes);
        }

        List<Attachment> orRefuse() {
            if (problems.isEmpty()) {
                return attachments;
            }
            throw new Refusal(problems.stream()
                    .map(problem -> "\"" + problem.name() + "\" " + problem.reason())
                    .collect(Collectors.joining("; ", "The attachment ", ". Nothing was sent.")));
        }
    }

    /** Loads these files from under the directory, which must be a real path. */
    public static Loaded load(Path directory, List<String> names) {
        if (names.size() > MAX_FILES) {
            throw new Refusal(
                    Refusal.Reason.MISUSE,
                    names.size() + " files are attached, and the limit is " + MAX_FILES
                            + ". Name the rest in the task; the agent can read them itself.");
        }
        List<Attachment> attachments = new ArrayList<>();
        List<Problem> problems = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        for (String name : new LinkedHashSet<>(names)) {
            try {
                Path file = Folders.real(directory.resolve(name));
                // The path is resolved twice, because "missing/../link" has no real path until its ".." has been
                // removed.
                if (file.startsWith(directory) && file.toRealPath().startsWith(directory)) {
                    attachments.add(read(name, directory.resolve(name), file.toRealPath(), notes));
                } else {
                    problems.add(new Problem(name, "is outside the job's directory (" + directory + ")", true));
                }
            } catch (NoSuchFileException e) {
                problems.add(new Problem(name, "does not exist in " + directory, false));
            } catch (IOException | InvalidPathException e) {
                problems.add(new Problem(name, "can't be read (" + e + ")", false));
            } catch (Refusal unfit) {
                problems.add(new Problem(name, unfit.getMessage(), false));
            }
        }
        return new Loaded(attachments, problems, notes);
    }

    private static Attachment read(String name, Path named, Path file, List<String> notes) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new Refusal("is not a regular file");
        }
        Optional<ImageType> image = ImageType.ofFileName(name);
        if (image.isPresent()) {
            byte[] bytes = bytes(file, ImageType.MAX_MEGABYTES, "an image");
            return new Attachment.Image(
                    name, image.get().mediaType(), Base64.getEncoder().encodeToString(bytes), named);
        }
        byte[] bytes = bytes(file, MAX_TEXT_MB, "a text file");
        Optional<String> text = Unicode.decode(bytes);
        if (text.isPresent()) {
            return new Attachment.Text(name, text.get(), named);
        }
        // Two zero bytes in one 16-bit unit mean a binary file, since no text in a one-byte or two-byte encoding has
        // them.
        if (new String(bytes, UTF_16LE).indexOf('\0') >= 0) {
            throw new Refusal("is neither text nor a .png, .jpg, .jpeg, .gif, .webp or .bmp image");
        }
        notes.add("\"" + Excerpts.oneLine(name, 200)
                + "\" is not UTF-8, so the agent was given its path in place of its text.");
        return new Attachment.Reference(name, named);
    }

    private static byte[] bytes(Path file, int megabytes, String kind) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes((megabytes << 20) + 1);
            if (bytes.length > megabytes << 20) {
                throw new Refusal("is over the limit of " + megabytes + " MB for " + kind);
            }
            return bytes;
        }
    }
}
