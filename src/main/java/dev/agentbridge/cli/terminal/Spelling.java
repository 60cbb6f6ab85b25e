package dev.agentbridge.cli.terminal;

import dev.agentbridge.text.Excerpts;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Finds the names that a mistyped word may have meant. */
public final class Spelling {
    private static final int MOST_SUGGESTIONS = 3;
    private static final int LONGEST_NAME = 40;
    private static final int TOO_FAR = 3;

    private Spelling() {}

    /** Returns a question such as " Did you mean --write?", with its leading space, or nothing if no name is near. */
    public static String suggestion(String typed, Collection<String> names) {
        return asQuestion(nearest(typed, names));
    }

    public static String asQuestion(List<String> names) {
        return names.isEmpty() ? "" : " Did you mean " + Excerpts.listed(names, "or") + "?";
    }

    /** Returns the closest names. Case and dashes don't count, so {@code version} finds {@code --version}. */
    public static List<String> nearest(String typed, Collection<String> names) {
        int best = names.stream().mapToInt(name -> distance(typed, name)).min().orElse(TOO_FAR);
        return names.stream()
                .filter(name -> best < TOO_FAR && distance(typed, name) == best)
                .limit(MOST_SUGGESTIONS)
                .toList();
    }

    /** Quotes what the user typed, on one line and without a value after {@code =}, which may be a secret. */
    public static String quoted(String typed) {
        return "'" + Excerpts.oneLine(withoutValue(typed), LONGEST_NAME) + "'";
    }

    private static int distance(String typed, String name) {
        String word = letters(withoutValue(typed));
        String known = letters(name);
        if (word.equals(known)) {
            return 0;
        }
        if (word.length() < 2 || word.length() > LONGEST_NAME || known.length() < 2) {
            return TOO_FAR;
        }
        if (known.startsWith(word)) {
            return 1;
        }
        // Two slips turn almost any short word into another, so only a longer word may have that many.
        int slips = slips(word, known);
        if (slips <= (word.length() > 5 ? 2 : 1)) {
            return slips;
        }
        return word.startsWith(known) ? 2 : TOO_FAR;
    }

    /** Counts the letters that were added, left out, mistyped or swapped with their neighbour. */
    private static int slips(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replaced = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replaced, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }

    private static String withoutValue(String typed) {
        return typed.startsWith("-") ? typed.split("=", 2)[0] : typed;
    }

    private static String letters(String word) {
        return word.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
    }
}
