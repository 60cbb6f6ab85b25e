package dev.agentbridge.core.job;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A patch in a receipt. Even a one-line change makes a patch of a dozen lines, so there is a brief form too. */
record PatchLines(String patch) {
    private static final Pattern HUNK = Pattern.compile("@@ -[\\d,]+ \\+(\\d+)");

    List<String> whole() {
        return patch.isBlank() ? List.of() : List.of(patch.split("\n", 0));
    }

    /** Returns only the lines that were removed or added, with a heading such as {@code @@ a.js:12} for each hunk. */
    List<String> changedOnly() {
        List<String> lines = new ArrayList<>();
        String file = "";
        boolean inHunk = false;
        boolean needsHeading = false;
        long number = 0;
        for (String line : whole()) {
            Matcher hunk = HUNK.matcher(line);
            if (line.startsWith("diff --git ")) {
                inHunk = false;
            } else if (hunk.lookingAt()) {
                inHunk = true;
                needsHeading = true;
                number = Long.parseLong(hunk.group(1));
            } else if (!inHunk && line.matches("(?s)(--- \"?a|\\+\\+\\+ \"?b)/.*")) {
                file = line.replaceFirst("^... (\"?)./", "$1").strip();
            } else if (inHunk && (line.startsWith("+") || line.startsWith("-"))) {
                if (needsHeading) {
                    lines.add("@@ " + file + ":" + Math.max(1, number));
                }
                needsHeading = false;
                lines.add(line);
            } else if (line.startsWith(" ")) {
                number++;
            }
        }
        return lines;
    }
}
