package dev.agentbridge.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value that is read in place, from the bytes of its line. A line can be 16 MB, and Jackson needs several times
 * a string's size in memory to return any part of it. This class decodes only the parts that are asked for. Anything
 * that is absent, malformed or of another type reads as missing.
 */
public final class JsonView {
    public static final JsonView MISSING = new JsonView(new byte[0], new JsonScanner(new byte[0]), 0, 0);

    /** The longest id, model name or similar word worth reading. */
    public static final int NAME_BYTES = 512;

    /** This much of a command, a path or a tool's output is enough to show. */
    public static final int EXCERPT_BYTES = 2000;

    private static final int MOST_FIELDS = 1024;
    private static final int OPENING_BYTES = 64;
    private static final int NUMBER_BYTES = 40;
    private static final int[] NO_FIELDS = {};

    private final byte[] bytes;
    private final JsonScanner scanner;
    private final int start;
    private final int end;

    /**
     * Three indexes for each field: where its name starts, where its value starts and where its value ends. They are
     * found on first use.
     */
    private int @Nullable [] fields;

    private int fieldsLength;

    /** Where the fields end, which in a whole object is at its closing brace. */
    private int fieldsEnd;

    private JsonView(byte[] bytes, JsonScanner scanner, int start, int end) {
        this.bytes = bytes;
        this.scanner = scanner;
        this.start = start;
        this.end = end;
    }

    /** Returns the object that these bytes hold, or {@link #MISSING} if they hold anything else. */
    public static JsonView of(byte[] bytes, int offset, int length) {
        JsonScanner scanner = new JsonScanner(bytes);
        JsonView view = new JsonView(bytes, scanner, scanner.skipSpace(offset, offset + length), offset + length);
        return view.isObject() && view.index() ? view : MISSING;
    }

    /** For an object from {@link #of}, returns the one that follows it in the same bytes, or {@link #MISSING}. */
    public JsonView following() {
        return isObject() ? of(bytes, fieldsEnd + 1, end - fieldsEnd - 1) : MISSING;
    }

    public boolean isObject() {
        return startsWith('{');
    }

    public boolean isText() {
        return startsWith('"');
    }

    public boolean isTrue() {
        return startsWith('t');
    }

    /** True if the value is present and is not {@code null}. */
    public boolean exists() {
        return start < end && !startsWith('n');
    }

    /** Returns the size of the value's JSON text in bytes. */
    public int size() {
        return end - start;
    }

    /** True if the value is the given ASCII string. */
    public boolean is(String word) {
        return isText() && isQuotedAt(start, word);
    }

    /** Returns the field with this name, which must be ASCII. */
    public JsonView get(String name) {
        int[] found = fields();
        for (int i = 0; i < fieldsLength; i += 3) {
            if (isQuotedAt(found[i], name)) {
                return part(found[i + 1], found[i + 2]);
            }
        }
        return MISSING;
    }

    /** Returns the first of these fields that holds a string. */
    public JsonView firstText(String... names) {
        for (String name : names) {
            JsonView value = get(name);
            if (value.isText()) {
                return value;
            }
        }
        return MISSING;
    }

    public List<String> names() {
        int[] found = fields();
        List<String> names = new ArrayList<>();
        for (int i = 0; i < fieldsLength; i += 3) {
            int close = scanner.skipValue(found[i], end) - 1;
            names.add(scanner.head(found[i] + 1, close, NAME_BYTES));
        }
        return names;
    }

    public void forEachElement(Consumer<JsonView> action) {
        int position = startsWith('[') ? start : end;
        while (position < end && (position == start || bytes[position] == ',')) {
            int first = scanner.skipSpace(position + 1, end);
            int last = scanner.skipValue(first, end);
            if (last < 0) {
                return;
            }
            action.accept(part(first, last));
            position = scanner.skipSpace(last, end);
        }
    }

    /** Returns the string, cut with an ellipsis after about this many bytes, or null if the value is not a string. */
    public @Nullable String text(int mostBytes) {
        return isText() ? scanner.head(start + 1, end - 1, mostBytes) : null;
    }

    public String textOr(String fallback, int mostBytes) {
        return Objects.requireNonNullElse(text(mostBytes), fallback);
    }

    /** Returns a short string, such as an id, or null if the value is not a string. */
    public @Nullable String name() {
        return text(NAME_BYTES);
    }

    /** Like {@link #name}, but returns an empty string instead of null. */
    public String word() {
        return wordOr("");
    }

    public String wordOr(String fallback) {
        return textOr(fallback, NAME_BYTES);
    }

    public String excerpt() {
        return textOr("", EXCERPT_BYTES);
    }

    /**
     * Returns the string's first few words, which are enough to recognise it in another text. The result is empty if
     * that part of the string is blank.
     */
    public String opening() {
        String head = textOr("", OPENING_BYTES);
        return (head.endsWith("…") ? head.substring(0, head.length() - 1) : head).strip();
    }

    /** Passes the whole string to the consumer in small pieces. */
    public void readText(Consumer<String> pieces) {
        if (isText()) {
            scanner.pieces(start + 1, end - 1, pieces);
        }
    }

    /** Returns the value as JSON text. */
    public String json() {
        return new String(bytes, start, size(), UTF_8);
    }

    /** Also accepts a number that was sent as a string, which is how Cursor sends large ones. */
    public @Nullable Double decimal() {
        if (!exists() || size() > NUMBER_BYTES) {
            return null;
        }
        try {
            double number = Double.parseDouble(isText() ? textOr("", NUMBER_BYTES) : json());
            return Double.isFinite(number) ? Double.valueOf(number) : null;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    public @Nullable Long wholeNumber() {
        Double number = decimal();
        return number == null ? null : Long.valueOf(number.longValue());
    }

    private JsonView part(int from, int to) {
        return new JsonView(bytes, scanner, from, to);
    }

    private boolean startsWith(char first) {
        return start < end && bytes[start] == first;
    }

    private boolean isQuotedAt(int quote, String word) {
        int close = quote + 1 + word.length();
        if (close >= end || bytes[close] != '"') {
            return false;
        }
        for (int i = 0; i < word.length(); i++) {
            if (bytes[quote + 1 + i] != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private int[] fields() {
        if (fields == null && isObject()) {
            index();
        }
        return fields == null ? NO_FIELDS : fields;
    }

    /** Finds the fields, and returns true if the object is complete. */
    private boolean index() {
        int[] found = new int[3 * 6];
        fields = found;
        int position = scanner.skipSpace(start + 1, end);
        while (position < end && bytes[position] == '"') {
            int nameEnd = scanner.skipValue(position, end);
            int colon = nameEnd < 0 ? end : scanner.skipSpace(nameEnd, end);
            if (colon == end || bytes[colon] != ':') {
                return false;
            }
            int first = scanner.skipSpace(colon + 1, end);
            int last = scanner.skipValue(first, end);
            if (last < 0) {
                return false;
            }
            if (fieldsLength < 3 * MOST_FIELDS) {
                if (fieldsLength == found.length) {
                    found = Arrays.copyOf(found, 2 * found.length);
                    fields = found;
                }
                found[fieldsLength++] = position;
                found[fieldsLength++] = first;
                found[fieldsLength++] = last;
            }
            position = scanner.skipSpace(last, end);
            if (position < end && bytes[position] == ',') {
                position = scanner.skipSpace(position + 1, end);
            }
        }
        fieldsEnd = position;
        return position < end && bytes[position] == '}';
    }
}
