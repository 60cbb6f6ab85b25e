package dev.agentbridge.core.queue;

import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tasks in a list that a person wrote. People stray far from Markdown, with a word processor's bullets and any
 * indentation, so this goes by how the lines look. Each outermost item is a task, with all that is indented below it.
 *
 * @param tasks the text of each item that is still to do, without its bullet and its check box
 * @param ticked how many items were left out because they are ticked or struck through
 */
public record TaskList(List<String> tasks, int ticked) {
    private static final int MAX_BYTES = 4 << 20;
    private static final int TAB_WIDTH = 4;

    private static final String BULLET = "[-*+•◦▪▫■□●○‣⁃·–—→➤\\uF0A7\\uF0B7]";
    private static final String NUMBER =
            "(?:\\(?(?:\\d{1,4}(?:\\.\\d{1,3}){0,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})[.)]|\\d{1,3}(?:\\.\\d{1,3}){1,3}(?=\\h+\\p{Lu})|\\d{1,4}(?::|\\h[-–])|#\\.)";
    private static final String BOX = "(?:\\[\\h?([xX✓✔-])?\\h?](?=\\h|$)|[☐⬜]|([☑☒✅✓✔]))\\uFE0F?";

    /** A space may be missing only where a word follows at once, so that {@code --force} and 3.5 start no item. */
    private static final Pattern MARKER = Pattern.compile(
            "(?:" + BULLET + "|" + NUMBER + ")(?:\\h+|$)|(?:[-•]|\\d{1,4}[.)])(?=[\\p{L}\\[])|(?=" + BOX + ")");

    private static final Pattern CHECK_BOX = Pattern.compile(BOX + "\\h*");
    private static final Pattern STRUCK = Pattern.compile("~~[^~]+~~\\.?");
    private static final Pattern HEADING = Pattern.compile("#{1,6}(?:\\h.*)?");
    private static final Pattern RULE = Pattern.compile("[-*_=][-*_=\\h]*[-*_=]");
    private static final Pattern FENCE = Pattern.compile("(`{3,}+)[^`]*|(~{3,}+).*");
    private static final Pattern SETTING = Pattern.compile("[\\w-]+:(?:\\h.*)?");

    /** {@code name} is what a refusal calls the list. */
    public static TaskList read(InputStream in, String name) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new Refusal(
                    name + " is over the limit of 4 MB for a list. Split it, or name files in place of pasting them.");
        }
        TaskList list = of(
                Unicode.decode(bytes).orElseThrow(() -> new Refusal(name + " is not UTF-8 text. Save it as UTF-8.")));
        if (list.tasks.isEmpty()) {
            throw new Refusal(
                    list.ticked > 0
                            ? name + " has nothing left to do, since every item is ticked."
                            : name
                                    + " has no list items. Start each task with a bullet or a number, as in \"- Fix the login\".");
        }
        return list;
    }

    static TaskList of(String text) {
        return new Reading(text.lines().map(Line::of).toList()).all();
    }

    /** A line, with the width of its indentation and its text without the space around it. */
    private record Line(String raw, int indent, String text) {
        static Line of(String raw) {
            int indent = 0;
            int start = 0;
            for (; start < raw.length() && isSpace(raw.charAt(start)); start++) {
                indent += raw.charAt(start) == '\t' ? TAB_WIDTH - indent % TAB_WIDTH : 1;
            }
            return new Line(raw, indent, raw.substring(start).stripTrailing());
        }

        private static boolean isSpace(char character) {
            return character == '\t' || Character.isSpaceChar(character);
        }

        boolean is(Pattern kind) {
            return kind.matcher(text).matches();
        }

        boolean startsItem() {
            return MARKER.matcher(text).lookingAt() && !is(RULE);
        }

        /** Returns the line without the indentation of the item that it belongs to. */
        String below(Item item) {
            return raw.isBlank() || indent == 0
                    ? raw.stripTrailing()
                    : " ".repeat(Math.max(0, indent - item.indent)) + text;
        }
    }

    private record Item(int indent, boolean ticked, List<String> lines) {}

    /** One pass over the lines. */
    private static final class Reading {
        private final List<Line> lines;
        private final List<Item> items = new ArrayList<>();
        private @Nullable Item open;
        private int next;

        Reading(List<Line> lines) {
            this.lines = lines;
        }

        TaskList all() {
            skipFrontMatter();
            while (next < lines.size()) {
                take(lines.get(next++));
            }
            List<String> tasks = items.stream()
                    .filter(item -> !item.ticked)
                    .map(item -> String.join("\n", item.lines).strip())
                    .filter(task -> !task.isEmpty())
                    .toList();
            return new TaskList(tasks, (int) items.stream().filter(Item::ticked).count());
        }

        private void take(Line line) {
            // One space more is a slip of the hand, or a number that is aligned to the right.
            boolean isIndented = open != null && line.indent >= open.indent + 2;
            Matcher fence = FENCE.matcher(line.text);
            if (line.text.startsWith("<!--")) {
                skipComment(line);
            } else if (fence.matches()) {
                takeCode(line, fence.group(1) != null ? fence.group(1) : fence.group(2));
            } else if (line.text.isEmpty() || (isIndented && !isLeftToDoInTickedItem(line))) {
                add(line);
            } else if (line.startsItem()) {
                begin(line);
            } else if (continuesTheLastLine(line)) {
                add(line);
            } else {
                open = null;
            }
        }

        /** An empty check box is still to do, even below an item that is ticked. */
        private boolean isLeftToDoInTickedItem(Line line) {
            Matcher box = CHECK_BOX.matcher(MARKER.matcher(line.text).replaceFirst(""));
            return open != null
                    && open.ticked
                    && line.startsItem()
                    && box.lookingAt()
                    && box.group(1) == null
                    && box.group(2) == null;
        }

        private void begin(Line line) {
            String text = MARKER.matcher(line.text).replaceFirst("");
            Matcher box = CHECK_BOX.matcher(text);
            boolean hasBox = box.lookingAt();
            String words = hasBox ? text.substring(box.end()) : text;
            boolean ticked = (hasBox && (box.group(1) != null || box.group(2) != null))
                    || STRUCK.matcher(words).matches();
            open = new Item(line.indent, ticked, new ArrayList<>(List.of(words)));
            items.add(open);
        }

        /** An item may be wrapped without indentation. A heading, or a label such as "Later:" before more items, is no part of it. */
        private boolean continuesTheLastLine(Line line) {
            if (open == null || line.is(HEADING) || line.is(RULE)) {
                return false;
            }
            if (line.indent > open.indent) {
                return true;
            }
            Line following = next < lines.size() ? lines.get(next) : Line.of("");
            boolean isLabel = line.text.endsWith(":")
                    || line.text.endsWith(":**")
                    || (line.text.startsWith("**") && line.text.endsWith("**"));
            return !lines.get(next - 2).text.isEmpty() && !following.is(RULE) && !(isLabel && nextWordsStartAnItem());
        }

        private boolean nextWordsStartAnItem() {
            return lines.subList(next, lines.size()).stream()
                    .filter(line -> !line.text.isEmpty())
                    .findFirst()
                    .filter(Line::startsItem)
                    .isPresent();
        }

        private void takeCode(Line opening, String fence) {
            int first = next;
            while (next < lines.size() && !lines.get(next).text.startsWith(fence)) {
                next++;
            }
            if (next == lines.size()) {
                throw unclosed("code block", first, fence);
            }
            next++;
            // Code keeps its own indentation, tabs included.
            String margin = opening.raw.substring(0, opening.raw.indexOf(fence));
            for (Line line : lines.subList(first - 1, next)) {
                if (open != null) {
                    open.lines.add(line.raw.startsWith(margin) ? line.raw.substring(margin.length()) : line.raw);
                }
            }
        }

        private void skipComment(Line opening) {
            int first = next;
            for (Line line = opening; !line.text.contains("-->"); line = lines.get(next++)) {
                if (next == lines.size()) {
                    throw unclosed("comment", first, "-->");
                }
            }
        }

        /** Note-taking programs put settings between two rules at the top, and those may hold a list of tags. */
        private void skipFrontMatter() {
            if (lines.size() > 2
                    && lines.get(0).text.equals("---")
                    && lines.get(1).is(SETTING)) {
                for (int end = 2; end < lines.size() && next == 0; end++) {
                    next = lines.get(end).text.equals("---") ? end + 1 : 0;
                }
            }
        }

        private void add(Line line) {
            if (open != null) {
                open.lines.add(line.below(open));
            }
        }

        private static Refusal unclosed(String what, int line, String closing) {
            return new Refusal("The " + what + " that begins on line " + line
                    + " of the list never ends, so the items after it would be missed. Close it with " + closing + ".");
        }
    }
}
