package dev.agentbridge.secret;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds where a text quotes a file: a whole line of it, or a value that it sets. A password has no format by which it
 * could be known, so this is how one is found in a reply or in a check's output.
 */
public final class QuotedLines {
    /** Anything shorter stands in too many texts by chance. */
    private static final int SHORTEST_PASSWORD = 6;

    private static final int SHORTEST_VALUE = 8;
    private static final int SHORTEST_LINE = 10;

    private static final Pattern SETTING = Pattern.compile(
            "(?<![\\w.-])(?<name>[\\w.-]++)[\"']?\\s*+[:=]>?\\s*+(?:\"(?<double>[^\"]*+)\"|'(?<single>[^']*+)'|(?<bare>\\S++))");
    private static final Pattern URL_PASSWORD = Pattern.compile("://[^/:@\\s]*+:([^@/\\s]++)@");
    private static final Pattern LONG_WORD = Pattern.compile("[\\w+-]{10,}+");

    /** A word, a number, or a name in code such as {@code base64Encode}. */
    private static final Pattern ORDINARY_WORD = Pattern.compile("[\\d_+-]++|[A-Za-z_+-]++(\\d{1,3}[A-Za-z_+-]*+)?");

    /** One lower-case word, a number, a path, or an address with no login or query in it. */
    private static final Pattern ORDINARY_VALUE =
            Pattern.compile("[a-z]{1,15}|[\\d.:]++|(\\w++://|[.~]{0,2}/|localhost:)[\\w./:-]*+");

    /** Hiding these would garble ordinary sentences and protect nothing. */
    private static final Set<String> PLACEHOLDERS = Set.of(
            "changeme",
            "default",
            "development",
            "example",
            "localhost",
            "mariadb",
            "password",
            "postgres",
            "production",
            "required",
            "secret",
            "string",
            "testing");

    private static final int HASH_MASK = (1 << 22) - 1;

    private final String text;

    /** The hash of each short stretch of the text, which rules out most lines without a search. */
    private final BitSet stretches = new BitSet();

    private final Set<String> found = new HashSet<>();

    public QuotedLines(String text) {
        this.text = text;
        for (int at = 0; at + SHORTEST_PASSWORD <= text.length(); at++) {
            stretches.set(hash(text, at));
        }
    }

    /** Remembers the parts of this file that the text quotes, and returns true if there are any. */
    public boolean lookFor(Path file, String content) {
        boolean isCode = SecretFiles.isCode(file);
        List<String> quoted = content.lines()
                .map(String::strip)
                .flatMap(line -> tellingParts(line, isCode).stream())
                .filter(this::isInText)
                .toList();
        found.addAll(quoted);
        return !quoted.isEmpty();
    }

    /** Hides all that was found, in the text or in any part of it. */
    public String hide(String part) {
        BitSet secret = new BitSet();
        for (String quoted : found) {
            for (int at = part.indexOf(quoted); at >= 0; at = part.indexOf(quoted, at + 1)) {
                secret.set(at, at + quoted.length());
            }
        }
        return Redaction.hideMarked(part, secret);
    }

    private static List<String> tellingParts(String line, boolean isCode) {
        List<String> parts = new ArrayList<>();
        if (line.length() >= SHORTEST_LINE && line.chars().anyMatch(Character::isLetterOrDigit) && isUnusual(line)) {
            parts.add(line);
        }
        for (Matcher setting = SETTING.matcher(line); setting.find(); ) {
            // In source code, what stands without quotes is an expression and not a value.
            String bare = isCode ? null : setting.group("bare");
            Stream.of(setting.group("double"), setting.group("single"), bare)
                    .filter(Objects::nonNull)
                    .filter(value -> SecretNames.looksSecret(setting.group("name"))
                            ? mayBePassword(value)
                            : value.length() >= SHORTEST_VALUE && isUnusual(value))
                    .forEach(parts::add);
        }
        URL_PASSWORD
                .matcher(line)
                .results()
                .map(url -> url.group(1))
                .filter(QuotedLines::mayBePassword)
                .forEach(parts::add);
        LONG_WORD
                .matcher(line)
                .results()
                .map(MatchResult::group)
                .filter(word -> !ORDINARY_WORD.matcher(word).matches())
                .forEach(parts::add);
        return parts;
    }

    private static boolean isUnusual(String value) {
        return !ORDINARY_VALUE.matcher(value).matches();
    }

    private static boolean mayBePassword(String value) {
        return value.strip().length() >= SHORTEST_PASSWORD && !PLACEHOLDERS.contains(value.toLowerCase(Locale.ROOT));
    }

    private boolean isInText(String part) {
        return stretches.get(hash(part, 0))
                && stretches.get(hash(part, part.length() - SHORTEST_PASSWORD))
                && text.contains(part);
    }

    private static int hash(String text, int at) {
        int hash = 0;
        for (int i = at; i < at + SHORTEST_PASSWORD; i++) {
            hash = hash * 131 + text.charAt(i);
        }
        return hash & HASH_MASK;
    }
}
