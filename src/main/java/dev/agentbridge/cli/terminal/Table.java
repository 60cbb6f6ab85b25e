package dev.agentbridge.cli.terminal;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lines rows of cells up in columns. */
public final class Table {
    private Table() {}

    /** The first {@code textColumns} are aligned left, and the rest, which hold figures, right. */
    public static String of(List<List<String>> rows, int textColumns) {
        String format = IntStream.range(0, rows.get(0).size())
                .mapToObj(column -> (column < textColumns ? "%-" : "%") + width(rows, column) + "s")
                .collect(Collectors.joining("  "));
        return rows.stream()
                .map(row -> String.format(format, row.toArray()).stripTrailing())
                .collect(Collectors.joining("\n"));
    }

    private static int width(List<List<String>> rows, int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).reduce(1, Math::max);
    }
}
