package dev.agentbridge.secret;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keys in well-known formats. Broader patterns would ruin hashes and paths. */
final class KeyFormats {
    /** A key is one of its format's openings, and then text that fits {@code rest}. */
    private record Format(String rest, List<String> openings) {
        Format(String rest, String... openings) {
            this(rest, List.of(openings));
        }
    }

    private static final List<Format> FORMATS = List.of(
            new Format("(?:(?:ant|proj|svcacct|admin|or)-[A-Za-z0-9_-]{16,}|[A-Za-z0-9]{32,})", "sk-"),
            new Format("[A-Za-z0-9]{16,}", "sk_live_", "sk_test_", "rk_live_", "rk_test_"),
            new Format("[0-9a-f]{64}", "key_", "crsr_"),
            new Format("[A-Za-z0-9]{30,}", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
            new Format("[A-Za-z0-9_]{30,}", "github_pat_"),
            new Format("[A-Za-z0-9_-]{20,}", "glpat-"),
            new Format("[A-Za-z0-9]{36}", "npm_"),
            new Format("[abeprs]-[A-Za-z0-9-]{10,}", "xox"),
            new Format("[A-Z0-9]{16}(?![A-Za-z0-9])", "AKIA", "ASIA"),
            new Format("[A-Za-z0-9_-]{35}", "AIza"),
            new Format("[A-Za-z0-9_-]{10,}+\\.eyJ[A-Za-z0-9_-]{10,}+\\.[A-Za-z0-9_-]{10,}", "eyJ"));

    /** An escaped newline or tab, as in JSON text, may stand before a key, and so may a patch's minus sign. */
    private static final String WORD_START = "(?:(?<![A-Za-z0-9_-])|(?<=\\\\[nrt])|(?<=^-)|(?<=\n-))";

    static final Pattern OPENING = anyFormat(format -> "");
    private static final Pattern KEY = anyFormat(Format::rest);
    static final Pattern PRIVATE_KEY = Pattern.compile(
            "-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^\"]{32,16384}?-----END [A-Z ]{0,20}PRIVATE KEY-----");

    /** Looking for these first is far cheaper than running the patterns over a long answer. */
    private static final List<String> MARKS = new ArrayList<>(List.of("PRIVATE KEY-----"));

    /** The first two characters of each mark, so that one pass over the text looks for them all. */
    private static final boolean[] OPENS_A_MARK = new boolean[1 << 14];

    static {
        FORMATS.forEach(format -> MARKS.addAll(format.openings()));
        MARKS.forEach(mark -> OPENS_A_MARK[pairAt(mark, 0)] = true);
    }

    private KeyFormats() {}

    static String hide(String text) {
        return hasMark(text)
                ? KEY.matcher(PRIVATE_KEY.matcher(text).replaceAll(Redaction.HIDDEN))
                        .replaceAll(Redaction.HIDDEN)
                : text;
    }

    /** Marks the characters that {@link #hide} would hide. */
    static void mark(String text, BitSet secret) {
        if (hasMark(text)) {
            Stream.of(PRIVATE_KEY, KEY)
                    .flatMap(pattern -> pattern.matcher(text).results())
                    .forEach(key -> secret.set(key.start(), key.end()));
        }
    }

    private static Pattern anyFormat(Function<Format, String> rest) {
        return Pattern.compile(FORMATS.stream()
                .map(format -> "(?:" + String.join("|", format.openings()) + ")" + rest.apply(format))
                .collect(Collectors.joining("|", WORD_START + "(?:", ")")));
    }

    private static boolean hasMark(String text) {
        for (int at = 0; at + 1 < text.length(); at++) {
            if (OPENS_A_MARK[pairAt(text, at)]) {
                for (String mark : MARKS) {
                    if (text.startsWith(mark, at)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private static int pairAt(String text, int at) {
        return (text.charAt(at) & 127) << 7 | (text.charAt(at + 1) & 127);
    }
}
