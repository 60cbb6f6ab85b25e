package dev.agentbridge.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown file of the manual. */
record Page(Path file, List<String> lines) {
    static final Path README = Path.of("README.md");

    private static final Pattern FENCE = Pattern.compile("( *)(`{3,})(\\w*).*");

    /**
     * A fenced block of code.
     *
     * @param start the index in the page of the first line inside the fences
     * @param indent what stands before each line, as it does in a list
     * @param lines the lines inside the fences, without the indent
     */
    record Block(String language, int start, String indent, List<String> lines) {
        String text() {
            return String.join("\n", lines);
        }

        /** The index in the page of the closing fence. */
        int end() {
            return start + lines.size();
        }
    }

    /** The README, and then the pages under {@code docs}. */
    static List<Page> all() {
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            return Stream.concat(
                            Stream.of(README),
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .map(Page::read)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Page read(Path file) {
        try {
            return new Page(file, Files.readAllLines(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String name() {
        return file.getFileName().toString().replaceFirst("\\.md$", "");
    }

    List<Block> blocks(String... languages) {
        return allBlocks().stream()
                .filter(block -> List.of(languages).contains(block.language()))
                .toList();
    }

    /** The page's lines, with those of its blocks left empty. */
    List<String> prose() {
        List<String> prose = new ArrayList<>(lines);
        allBlocks()
                .forEach(block ->
                        prose.subList(block.start() - 1, block.end() + 1).replaceAll(line -> ""));
        return prose;
    }

    /** Names a line for a message, given its index. */
    String place(int index) {
        return file + ":" + (index + 1);
    }

    private List<Block> allBlocks() {
        List<Block> blocks = new ArrayList<>();
        int next = 0;
        while (next < lines.size()) {
            Matcher fence = FENCE.matcher(lines.get(next++));
            if (fence.matches()) {
                String indent = fence.group(1);
                List<String> rest = lines.subList(next, lines.size());
                int length = rest.indexOf(indent + fence.group(2));
                if (length < 0) {
                    throw new AssertionError(place(next - 1) + " opens a block that is never closed");
                }
                List<String> inside = rest.subList(0, length).stream()
                        .map(line -> line.startsWith(indent) ? line.substring(indent.length()) : line)
                        .toList();
                blocks.add(new Block(fence.group(3), next, indent, inside));
                next += length + 1;
            }
        }
        return blocks;
    }

    @Override
    public String toString() {
        return file.toString();
    }
}
