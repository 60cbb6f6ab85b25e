package dev.agentbridge.cli.terminal;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Aligns rows of cells in columns. */
public final class Table {
    private Table() {}

    /**
     * Formats the rows. The first {@code textColumns} columns are left-aligned, and the rest, for figures,
     * right-aligned.
     */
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
