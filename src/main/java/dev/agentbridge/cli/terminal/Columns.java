package dev.agentbridge.cli.terminal;

import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;

/** Fits text to a number of a terminal's columns, of which some characters take two. */
public final class Columns {
    /** The columns that are lost when a host shows a command's output, which it indents. */
    public static final int HOSTS_MARGIN = 6;

    private Columns() {}

    /** Shortens a line that is too long, and ends it with an ellipsis. */
    public static String cut(String line, int width) {
        String shown = line;
        for (int length = width - 1; widthOf(shown) > width; length--) {
            shown = Excerpts.head(line, length);
        }
        return shown;
    }

    /** Breaks one line of text at its spaces. A word is broken only if it is longer than a whole line. */
    public static List<String> wrap(String text, int width) {
        List<String> lines = new ArrayList<>();
        String rest = text;
        while (widthOf(rest) > width) {
            int end = Math.min(width, rest.length());
            while (widthOf(rest.substring(0, end)) > width || Character.isHighSurrogate(rest.charAt(end - 1))) {
                end--;
            }
            int space = rest.lastIndexOf(' ', end);
            lines.add(rest.substring(0, space > 0 ? space : end));
            rest = rest.substring(space > 0 ? space + 1 : end);
        }
        if (!rest.isEmpty()) {
            lines.add(rest);
        }
        return lines;
    }

    private static int widthOf(String text) {
        int width = 0;
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            width += Character.isLowSurrogate(unit) ? 0 : mayBeWide(unit) ? 2 : 1;
        }
        return width;
    }

    /** Unicode's wide characters all lie in these two ranges. A wrong guess only shortens a line. */
    private static boolean mayBeWide(char unit) {
        return (unit >= 0x1100 && unit <= 0x115F) || unit >= 0x231A;
    }
}
