package dev.agentbridge.agents.project;

import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A file of instructions, which may open with a header of settings between two lines of dashes. The header looks like
 * YAML, but the CLIs accept much that isn't, such as an unquoted glob. So it is read line by line.
 *
 * @param header the header's lines without the dashes; empty if there is none
 */
public record MarkdownFile(Path path, String header, String body) {
    private static final int MOST_BYTES = 1 << 20;
    private static final Pattern NAME = Pattern.compile("(?m)^[\"']?([^\\s#-][^:\"'\\n]*+)[\"']? *:");
    private static final Pattern HEADER = Pattern.compile("(?sm)\\A---[ \\t]*\\n(.*?)^---[ \\t]*$\\n?");

    /** Throws if the file can't be read, or is not text of a reasonable size. */
    public static MarkdownFile read(Path file) throws IOException {
        // Reading a pipe could wait for ever.
        if (!Files.isRegularFile(file) || Files.size(file) > MOST_BYTES) {
            throw new IOException("it is not a file of at most 1 MB");
        }

        // As in Claude Code, a byte that isn't UTF-8 costs one character and not the whole file.
        String text = Unicode.decodeLeniently(Files.readAllBytes(file));
        if (text.indexOf('\0') >= 0) {
            throw new IOException("it is not text");
        }
        return of(file, text.replaceAll("\r\n?", "\n"));
    }

    public static MarkdownFile of(Path file, String text) {
        Matcher header = HEADER.matcher(text);
        return header.lookingAt()
                ? new MarkdownFile(file, header.group(1), text.substring(header.end()))
                : new MarkdownFile(file, "", text);
    }

    public static Optional<MarkdownFile> ifReadable(Path file) {
        return ifReadable(file, unreadable -> {});
    }

    public static Optional<MarkdownFile> ifReadable(Path file, Consumer<Path> unreadable) {
        try {
            return Optional.of(read(file));
        } catch (IOException e) {
            unreadable.accept(file);
            return Optional.empty();
        }
    }

    /** Returns a setting's value on one line, without the marks of a list or a quotation. It is empty if it isn't set. */
    public String setting(String name) {
        Matcher found = entry(name).matcher(header);
        return found.find()
                ? found.group(1)
                        .lines()
                        .map(line -> line.strip().replaceAll("^- +|^[>|][+-]?$|^\\[|]$|\"|^'|'$", ""))
                        .filter(line -> !line.isEmpty())
                        .collect(Collectors.joining(" "))
                : "";
    }

    public List<String> settingNames() {
        return NAME.matcher(header).results().map(name -> name.group(1).strip()).toList();
    }

    public MarkdownFile withoutSetting(String name) {
        return new MarkdownFile(path, entry(name).matcher(header).replaceAll(""), body);
    }

    public MarkdownFile withBody(String other) {
        return new MarkdownFile(path, header, other);
    }

    public String text() {
        return header.isEmpty() ? body : "---\n" + header + "---\n" + body;
    }

    /** Matches a setting, with the indented lines and list items that continue it. */
    private static Pattern entry(String name) {
        return Pattern.compile("(?md)^[\"']?" + Pattern.quote(name) + "[\"']? *:(.*+\\n(?:[ \\t-].*+\\n|\\n)*+)");
    }
}
