package dev.agentbridge.secret;

import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds PEM, OpenSSH and PGP private keys. A key often looks different from how it does in its file: a diff or a
 * quotation puts a sign before each line, code puts each line in quotes, and an excerpt lacks the first or the last
 * line.
 */
final class PrivateKeys {
    static final String BEGIN = "-----BEGIN ";
    static final String END = "-----END ";

    private static final String LABEL = "[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
    private static final String BASE64 = "[A-Za-z0-9+/=]";

    /**
     * Matches what may come between two lines of a key. That has no letters, other than those of an escaped line break.
     */
    private static final String GAP = "(?:[^A-Za-z]|(?<=\\\\)[nr]){0,80}?";

    private static final Pattern FIRST_LINE = Pattern.compile(BEGIN + LABEL);
    private static final Pattern LAST_LINE = Pattern.compile(END + LABEL);

    /**
     * Matches the rest of a complete key. A quotation mark rules the match out, because it shows that the text is code
     * or prose that only mentions a key's first and last lines.
     */
    private static final Pattern WHOLE_REST = Pattern.compile("(?!['`])[^\"]{32,16384}?" + END + LABEL);

    private static final Pattern HEADER =
            Pattern.compile(GAP + "(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\\n\\\\\"]{0,200}");

    /**
     * Matches one line of a key's body. The second alternative allows any prefix before a full-length line, such as the
     * file name that grep prints.
     */
    private static final Pattern BODY_LINE =
            Pattern.compile(GAP + BASE64 + "{32,}+|[^\\n]{0,8}\\n(?:(?!-----)[^\\n]){0,200}?" + BASE64 + "{60,}+");

    /** Matches up to two short lines and then the END line, or else the partial line where the key was cut off. */
    private static final Pattern ENDING = Pattern.compile("(?>" + GAP + "(?=[A-Za-z])" + BASE64 + "{1,31}+){0,2}?" + GAP
            + END + LABEL + "|" + GAP + BASE64 + "{8,31}+(?=\\z|[\\r\\n\"'\\\\…]|\\.\\.\\.)");

    private static final Pattern LINE_OF_BASE64 =
            Pattern.compile("[^A-Za-z]{0,40}?(" + BASE64 + "+)(?:\\\\[nr]|[^A-Za-z0-9]){0,12}");

    /**
     * What was found at a place where a key might begin.
     *
     * @param end the index after the key, or the index of that place if there is no key
     * @param undecided true if more text could change the outcome
     */
    record Extent(int end, boolean undecided) {}

    private PrivateKeys() {}

    static Extent extentAt(String text, int start) {
        Position position = new Position(text, start);
        boolean found = position.takes(FIRST_LINE) && (position.takes(WHOLE_REST) || takesLines(position));
        return new Extent(found ? position.at : start, position.hitEnd);
    }

    static int markFromBegin(String text, int at, BitSet secret) {
        int end = extentAt(text, at).end();
        secret.set(at, end);
        return Math.max(end, at + 1);
    }

    /**
     * Marks a key by working upwards from its END line. This finds a key whose beginning was cut off, as at the top of
     * a diff's hunk.
     */
    static int markBackFromEnd(String text, int at, BitSet secret) {
        Matcher last = LAST_LINE.matcher(text).region(at, text.length());
        if (!last.lookingAt()) {
            return at + 1;
        }
        int shortLinesLeft = 2;
        int lineEnd = lineBreakBefore(text, at);
        while (lineEnd > 0) {
            int lineBreak = lineBreakBefore(text, lineEnd);
            Matcher line = LINE_OF_BASE64.matcher(text).region(lineBreak + 1, lineEnd);
            if (!line.matches() || (line.end(1) - line.start(1) < 32 && shortLinesLeft-- == 0)) {
                break;
            }
            if (line.end(1) - line.start(1) >= 32) {
                secret.set(line.start(1), last.end());
                shortLinesLeft = 0;
            }
            lineEnd = lineBreak;
        }
        return last.end();
    }

    /**
     * Looks back only 200 characters. No line of a key is longer, and the bound keeps a text with very long lines fast
     * to search.
     */
    private static int lineBreakBefore(String text, int at) {
        int from = Math.max(0, at - 200);
        return from + text.substring(from, at).lastIndexOf('\n');
    }

    private static boolean takesLines(Position position) {
        position.takesAll(HEADER);
        if (!position.takesAll(BODY_LINE)) {
            return false;
        }
        position.takes(ENDING);
        return true;
    }

    /** Moves through a text, and remembers whether any pattern reached the end of the text. */
    private static final class Position {
        private final String text;
        private int at;
        private boolean hitEnd;

        Position(String text, int at) {
            this.text = text;
            this.at = at;
        }

        boolean takes(Pattern pattern) {
            Matcher next = pattern.matcher(text).region(at, text.length());
            boolean found = next.lookingAt();
            hitEnd |= next.hitEnd();
            at = found ? next.end() : at;
            return found;
        }

        boolean takesAll(Pattern pattern) {
            boolean any = false;
            while (takes(pattern)) {
                any = true;
            }
            return any;
        }
    }
}
