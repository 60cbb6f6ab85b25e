package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The file that keeps a job's commits that don't land, one message to a commit, as {@code git am} reads them. A commit
 * stays in it after the copy has lost it, as happens when the copy is filled again for a retry.
 */
final class SidePatch {
    private static final Pattern MESSAGE = Pattern.compile("From ([0-9a-f]{40,}) Mon Sep 17 00:00:00 2001\n");
    private static final String FILE_HEADER = "diff --git ";
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-3][0-7]{2}|[abtnvfr\"\\\\])");

    private final Path file;
    private final Set<BytePath> leftOut = new TreeSet<>();

    /**
     * The messages that git wrote for some commits.
     *
     * @param foundIn the branch, tag or stash that holds each commit, keyed by the commit's id
     * @param withheld says of a path whether its content must stay out of the patch
     */
    record Part(Path file, Map<String, String> foundIn, Predicate<BytePath> withheld) {}

    SidePatch(Path file) {
        this.file = file;
    }

    /** Takes over the commits of an earlier job that this one continues, since that job will count as discarded. */
    void startFrom(Path earlier) throws IOException {
        if (earlier.toFile().length() > 0 && !Files.exists(file)) {
            Files.copy(earlier, file);
        }
    }

    /**
     * Adds the parts, and removes the commits that now land. The file is deleted if nothing is left in it.
     *
     * @return the withheld paths whose changes were left out
     */
    Set<BytePath> update(List<Part> parts, Set<String> landing, Path draft) throws IOException {
        if (parts.isEmpty() && !Files.exists(file)) {
            return leftOut;
        }
        Set<String> outdated = new HashSet<>(landing);
        parts.forEach(part -> outdated.addAll(part.foundIn().keySet()));
        PrivateFiles.open(draft, StandardOpenOption.WRITE).close();
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(draft))) {
            if (Files.exists(file)) {
                copyEarlier(outdated, out);
            }
            for (Part part : parts) {
                copy(part, out);
            }
        }
        if (Files.size(draft) == 0) {
            Files.deleteIfExists(file);
        } else {
            PrivateFiles.createDirectories(Objects.requireNonNull(file.getParent()));
            BusyFiles.rename(draft, file);
        }
        return leftOut;
    }

    private void copyEarlier(Set<String> outdated, OutputStream out) throws IOException {
        try (Lines lines = new Lines(file)) {
            boolean kept = true;
            for (String line = lines.next(); !line.isEmpty(); line = lines.next()) {
                Matcher message = MESSAGE.matcher(line);
                kept = message.matches() ? !outdated.contains(message.group(1)) : kept;
                if (kept) {
                    out.write(line.getBytes(ISO_8859_1));
                }
            }
        }
    }

    /** A message is held back until its first file that may be shown, because {@code git am} stops at an empty one. */
    private void copy(Part part, OutputStream out) throws IOException {
        try (Lines lines = new Lines(part.file())) {
            StringBuilder heldBack = new StringBuilder();
            boolean inFile = false;
            boolean shown = false;
            for (String line = lines.next(); !line.isEmpty(); line = lines.next()) {
                Matcher message = MESSAGE.matcher(line);
                if (message.matches()) {
                    heldBack.setLength(0);
                    heldBack.append(line + "X-Found-In: " + part.foundIn().get(message.group(1)) + "\n");
                    inFile = false;
                    continue;
                }
                if (line.startsWith(FILE_HEADER)) {
                    BytePath name = pathIn(line);
                    inFile = true;
                    shown = !part.withheld().test(name);
                    if (shown) {
                        out.write(heldBack.toString().getBytes(ISO_8859_1));
                        heldBack.setLength(0);
                    } else {
                        leftOut.add(name);
                    }
                }
                if (!inFile) {
                    heldBack.append(line);
                } else if (shown) {
                    out.write(line.getBytes(ISO_8859_1));
                }
            }
        }
    }

    /** Without renames, the header names the same path twice, so its first half is the path however that is spelt. */
    private static BytePath pathIn(String header) {
        String both = header.substring(FILE_HEADER.length(), header.length() - 1);
        String name = both.substring(0, both.length() / 2);
        if (name.matches("(?s)\".*\"")) {
            name = ESCAPE.matcher(name.substring(1, name.length() - 1))
                    .replaceAll(escape -> Matcher.quoteReplacement(
                            switch (escape.group(1)) {
                                case "a" -> "\007";
                                case "v" -> "\013";
                                default -> escape.group().translateEscapes();
                            }));
        }
        return new BytePath(name.replaceFirst("^a/", ""));
    }

    /** Reads lines with their endings, one byte to a char. A {@code BufferedReader} would lose carriage returns. */
    private static final class Lines implements AutoCloseable {
        private final InputStream in;
        private String chunk = "";
        private int position;

        Lines(Path file) throws IOException {
            in = Files.newInputStream(file);
        }

        /** Returns an empty string at the end of the file. */
        String next() throws IOException {
            StringBuilder line = new StringBuilder();
            int end;
            while ((end = chunk.indexOf('\n', position)) < 0) {
                line.append(chunk, position, chunk.length());
                chunk = new String(in.readNBytes(1 << 16), ISO_8859_1);
                position = 0;
                if (chunk.isEmpty()) {
                    return line.toString();
                }
            }
            line.append(chunk, position, end + 1);
            position = end + 1;
            return line.toString();
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
