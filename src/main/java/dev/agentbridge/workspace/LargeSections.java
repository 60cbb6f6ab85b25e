package dev.agentbridge.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Makes a patch fit a limit by leaving out its largest files, such as a data file or a lock file. */
final class LargeSections {
    private static final String HEADER = "diff --git ";
    private static final int LONGEST_HEADER = 2000;

    /** A file is left out only if it takes more than this share of the limit. Many small ones are simply too many. */
    private static final int SHARE = 10;

    /** {@code start} tells apart the two sections of a file that has changed its type. */
    private record Section(String name, long start, long bytes) {}

    record Fitted(String text, List<String> leftOut) {}

    private LargeSections() {}

    /** Returns empty if the patch in this file is too large even without its large files. */
    static Optional<Fitted> fit(Path patch, long maxBytes) throws IOException {
        long bytes = Files.size(patch);
        if (bytes <= maxBytes) {
            return Optional.of(new Fitted(new String(Files.readAllBytes(patch), UTF_8), List.of()));
        }
        List<Section> sections = sectionsOf(patch);
        Set<Section> dropped = new HashSet<>();
        for (Section section : sections.stream()
                .sorted(Comparator.comparingLong(Section::bytes).reversed())
                .toList()) {
            if (bytes > maxBytes && section.bytes() > maxBytes / SHARE) {
                dropped.add(section);
                bytes -= section.bytes();
            }
        }
        if (bytes > maxBytes) {
            return Optional.empty();
        }
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        try (InputStream in = new BufferedInputStream(Files.newInputStream(patch))) {
            for (Section section : sections) {
                if (dropped.contains(section)) {
                    in.skipNBytes(section.bytes());
                } else {
                    kept.writeBytes(in.readNBytes((int) section.bytes()));
                }
            }
        }
        return Optional.of(new Fitted(
                kept.toString(UTF_8),
                sections.stream().filter(dropped::contains).map(Section::name).toList()));
    }

    /** A header has the old name and then the new one, which are the same unless the file was renamed. */
    private static String nameIn(String both) {
        String second = both.substring(both.length() / 2 + 1);
        boolean same = second.replaceFirst("b/", "a/").equals(both.substring(0, both.length() / 2));
        return (same ? second : both.replaceFirst("(?s).* (\"?b/)", "$1"))
                .replaceFirst("^\"?b/", "")
                .replaceFirst("\"$", "");
    }

    /** Every line of a file's content has a mark before it, so a line that starts with the header is one. */
    private static List<Section> sectionsOf(Path patch) throws IOException {
        List<Section> sections = new ArrayList<>();
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        String name = "";
        long start = 0;
        long lineStart = 0;
        long at = 0;
        byte[] chunk = new byte[1 << 16];
        try (InputStream in = Files.newInputStream(patch)) {
            for (int count = in.read(chunk); count > 0; count = in.read(chunk)) {
                for (int i = 0; i < count; i++) {
                    boolean mayBeHeader = at++ == lineStart ? chunk[i] == 'd' : line.size() > 0;
                    if (chunk[i] == '\n') {
                        String text = line.toString(UTF_8);
                        if (text.startsWith(HEADER)) {
                            sections.add(new Section(name, start, lineStart - start));
                            name = nameIn(text.substring(HEADER.length()));
                            start = lineStart;
                        }
                        line.reset();
                        lineStart = at;
                    } else if (mayBeHeader && line.size() < LONGEST_HEADER) {
                        line.write(chunk[i]);
                    }
                }
            }
        }
        sections.add(new Section(name, start, at - start));
        return sections;
    }
}
