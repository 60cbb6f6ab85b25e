package dev.agentbridge.core.handoff;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A part of a hand-off's brief that can be cut to fit.
 *
 * @param most the bytes that it takes when there is room for everything
 * @param within writes it in at most that many bytes
 */
record BriefSection(int most, IntFunction<String> within) {
    private static final String CUT = "\n(The rest is cut, to keep this brief within 100 KB.)";

    /** A text under a heading, with this mark before each line, so that nothing in the text can pass for something else. */
    static BriefSection of(String heading, String mark, String text, int limit) {
        String whole = text.isBlank() ? "" : heading + "\n\n" + marked(mark, text);
        int needed = whole.isEmpty() ? 0 : bytes(whole) + 2;
        return new BriefSection(Math.min(needed, limit), room -> {
            if (needed <= room) {
                return whole.isEmpty() ? "" : whole + "\n\n";
            }
            return room < CUT.length() + 2 ? "" : head(whole, room - CUT.length() - 2) + CUT + "\n\n";
        });
    }

    /** Several sections in a row, which share a limit. */
    static BriefSection of(List<BriefSection> sections, int limit) {
        return new BriefSection(
                Math.min(limit, sections.stream().mapToInt(BriefSection::most).sum()),
                room -> String.join("", sharing(sections, room)));
    }

    /** Writes each section. If they don't all fit, the short ones stay whole and the long ones get equal room. */
    static List<String> sharing(List<BriefSection> sections, int room) {
        String[] texts = new String[sections.size()];
        List<Integer> shortestFirst = IntStream.range(0, texts.length)
                .boxed()
                .sorted(Comparator.comparingInt(index -> sections.get(index).most()))
                .toList();
        int left = Math.max(0, room);
        int waiting = texts.length;
        for (int index : shortestFirst) {
            texts[index] = sections.get(index).text(left / waiting--);
            left -= bytes(texts[index]);
        }
        return List.of(texts);
    }

    String text(int room) {
        return within.apply(Math.max(0, Math.min(room, most)));
    }

    static String marked(String mark, String text) {
        return mark + text.stripTrailing().replaceAll("\\R", "\n" + mark);
    }

    static String head(String text, int room) {
        CharBuffer rest = CharBuffer.wrap(text);
        UTF_8.newEncoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .encode(rest, ByteBuffer.allocate(Math.max(0, room)), true);
        return text.substring(0, rest.position());
    }

    private static int bytes(String text) {
        return HandOffBrief.bytes(text);
    }
}
