package dev.agentbridge.docs;

import java.util.ArrayList;
import java.util.List;

/**
 * One command of a {@code console} block, and the output that the page shows for it.
 *
 * @param outputStart the index in the page of the line after the command
 */
record Example(String command, List<String> output, int outputStart, String indent) {
    private static final String PROMPT = "$ ";

    static List<Example> on(Page page) {
        List<Example> examples = new ArrayList<>();
        for (Page.Block block : page.blocks("console")) {
            List<String> lines = block.lines();
            if (lines.isEmpty() || !lines.get(0).startsWith(PROMPT)) {
                throw new AssertionError(page.place(block.start()) + " must be a command, after \"" + PROMPT + "\"");
            }
            int start = 0;
            while (start < lines.size()) {
                int output = start + 1;
                while (output < lines.size() && lines.get(output - 1).endsWith("\\")) {
                    output++;
                }
                int end = output;
                while (end < lines.size() && !lines.get(end).startsWith(PROMPT)) {
                    end++;
                }
                examples.add(new Example(
                        String.join("\n", lines.subList(start, output)).substring(PROMPT.length()),
                        lines.subList(output, end),
                        block.start() + output,
                        block.indent()));
                start = end;
            }
        }
        return examples;
    }

    /** Puts this output in the place of the present one. Later examples move, so go through a page backwards. */
    void replaceOutput(List<String> pageLines, List<String> newOutput) {
        List<String> place = pageLines.subList(outputStart, outputStart + output.size());
        place.clear();
        newOutput.forEach(line -> place.add(line.isEmpty() ? line : indent + line));
    }
}
