package dev.agentbridge.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Consumer;

/** The byte-level work behind {@link JsonView}. Ranges exclude their end, and a string's range excludes its quotes. */
final class JsonScanner {
    private static final int PIECE_BYTES = 16 * 1024;
    private static final int UNICODE_ESCAPE = 6;

    private final byte[] bytes;

    /**
     * The start and end of the longest string so far are cached. Each level of nesting scans the same strings again,
     * and one string is often most of a line.
     */
    private int longestStart = -1;

    private int longestEnd = -1;

    JsonScanner(byte[] bytes) {
        this.bytes = bytes;
    }

    int skipSpace(int from, int end) {
        int position = from;
        while (position < end && bytes[position] >= 0 && bytes[position] <= ' ') {
            position++;
        }
        return position;
    }

    /** Returns where the value that starts at {@code from} ends, or -1 if there is no value or it is never closed. */
    int skipValue(int from, int end) {
        if (from >= end) {
            return -1;
        }
        if (bytes[from] == '"') {
            return skipString(from, end);
        }
        if (bytes[from] == '{' || bytes[from] == '[') {
            return skipContainer(from, end);
        }
        int position = from;
        while (position < end && bytes[position] > ' ' && !endsValue(bytes[position])) {
            position++;
        }
        return position == from ? -1 : position;
    }

    String head(int from, int end, int mostBytes) {
        if (end - from <= mostBytes) {
            return decode(from, end);
        }
        int cut = boundary(from, from + mostBytes, end);
        return decode(from, cut) + (cut < end ? "…" : "");
    }

    void pieces(int from, int end, Consumer<String> pieces) {
        int position = from;
        while (position < end) {
            int cut = end - position <= PIECE_BYTES ? end : boundary(position, position + PIECE_BYTES, end);
            pieces.accept(decode(position, cut));
            position = cut;
        }
    }

    private int skipString(int quote, int end) {
        if (quote == longestStart) {
            return longestEnd <= end ? longestEnd : -1;
        }
        int close = quote;
        do {
            close = find('"', close + 1, end);
        } while (close < end && isEscaped(quote, close));
        if (close >= end) {
            return -1;
        }
        if (close - quote >= longestEnd - longestStart) {
            longestStart = quote;
            longestEnd = close + 1;
        }
        return close + 1;
    }

    /** Returns the index of the next such byte, or {@code end} if there is none. */
    int find(char wanted, int from, int end) {
        byte[] searched = bytes;
        int position = from;
        while (position < end && searched[position] != wanted) {
            position++;
        }
        return position;
    }

    private static boolean endsValue(byte next) {
        return next == ',' || next == ']' || next == '}';
    }

    private boolean isEscaped(int from, int position) {
        int first = position;
        while (first > from && bytes[first - 1] == '\\') {
            first--;
        }
        return (position - first) % 2 == 1;
    }

    private int skipContainer(int from, int end) {
        int depth = 0;
        int position = from;
        while (position >= 0 && position < end) {
            byte next = bytes[position];
            position = next == '"' ? skipString(position, end) : position + 1;
            if (next == '{' || next == '[') {
                depth++;
            } else if ((next == '}' || next == ']') && --depth == 0) {
                return position;
            }
        }
        return -1;
    }

    /**
     * Returns the first index at or after {@code wanted} that is not inside an escape, a UTF-8 sequence or a surrogate
     * pair.
     */
    int boundary(int from, int wanted, int end) {
        int position = wanted;
        for (int i = wanted - 1; i >= Math.max(from, wanted - UNICODE_ESCAPE); i--) {
            if (bytes[i] == '\\' && !isEscaped(from, i)) {
                position = Math.max(wanted, i + (bytes[i + 1] == 'u' ? UNICODE_ESCAPE : 2));
                break;
            }
        }
        if (Character.isLowSurrogate(unicodeEscape(position, end))) {
            position += UNICODE_ESCAPE;
        }
        for (int i = 0; i < 3 && position < end && (bytes[position] & 0xC0) == 0x80; i++) {
            position++;
        }
        return Math.min(position, end);
    }

    private String decode(int from, int end) {
        int backslash = find('\\', from, end);
        if (backslash == end) {
            return new String(bytes, from, end - from, UTF_8);
        }
        StringBuilder text = new StringBuilder(end - from);
        int position = from;
        while (backslash < end - 1) {
            text.append(new String(bytes, position, backslash - position, UTF_8))
                    .append(unescape(backslash, end));
            position = Math.min(end, backslash + (bytes[backslash + 1] == 'u' ? UNICODE_ESCAPE : 2));
            backslash = find('\\', position, end);
        }
        return text.append(new String(bytes, position, end - position, UTF_8)).toString();
    }

    private char unescape(int backslash, int end) {
        return switch (bytes[backslash + 1]) {
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'u' -> unicodeEscape(backslash, end);
            default -> (char) (bytes[backslash + 1] & 0xFF);
        };
    }

    /** Returns the replacement character, U+FFFD, if no valid escape starts here. */
    private char unicodeEscape(int backslash, int end) {
        boolean whole = backslash + UNICODE_ESCAPE <= end && bytes[backslash] == '\\' && bytes[backslash + 1] == 'u';
        int code = whole ? 0 : -1;
        for (int i = 2; i < UNICODE_ESCAPE && code >= 0; i++) {
            code = code << 4 | Character.digit(bytes[backslash + i], 16);
        }
        return code < 0 ? '\uFFFD' : (char) code;
    }
}
