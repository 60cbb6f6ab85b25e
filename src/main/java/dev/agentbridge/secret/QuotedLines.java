package dev.agentbridge.secret;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds where a text quotes a file, either a whole line or a value that the file sets. A password has no recognisable
 * format, so this is how we find one in an answer or in a check's output.
 */
public final class QuotedLines {
    private static final int SHORTEST_VALUE = 8;
    private static final int SHORTEST_LINE = 10;

    /** Shorter lines of source code are mostly idioms, which any program may hold. */
    private static final int SHORTEST_CODE = 24;

    private static final Pattern IMPORT = Pattern.compile("(#include|from|import|package|use|using)\\s");
    private static final Pattern LONG_WORD = Pattern.compile("[\\w+-]{10,}+");

    /** Matches a word, a number, or a name in code such as {@code base64Encode}. */
    private static final Pattern ORDINARY_WORD = Pattern.compile("[\\d_+-]++|[A-Za-z_+-]++(\\d{1,3}[A-Za-z_+-]*+)?");

    /** Matches one lower-case word, a number, a path, or an address with no login or query in it. */
    private static final Pattern ORDINARY_VALUE =
            Pattern.compile("[a-z]{1,15}|[\\d.:]++|(\\w++://|[.~]{0,2}/|localhost:)[\\w./:-]*+");

    /**
     * Matches signs of a random value, which the names of programs, models and places lack: digits mixed into a word,
     * for example, or letters in random case.
     */
    private static final Pattern RANDOM = Pattern.compile(
            "[A-Za-z]\\d{4}|\\d[A-Za-z]++\\d|[A-Za-z]{3}\\d++[A-Za-z!#%&*^]|([a-z]{1,2}[A-Z]{1,2}){4}|\\d{12}|[\\w][!#%&*^]");

    private static final int HASH_MASK = (1 << 22) - 1;

    private final String text;

    /** Holds the hash of each short substring of the text, so that most lines can be ruled out without a search. */
    private final BitSet stretches = new BitSet();

    private final Set<String> found = new HashSet<>();

    public QuotedLines(String text) {
        this.text = text;
        for (int at = 0; at + FilePasswords.SHORTEST <= text.length(); at++) {
            stretches.set(hash(text, at));
        }
    }

    /** Remembers the parts of this file that the text quotes, and returns true if there are any. */
    public boolean lookFor(Path file, String content) {
        boolean isCode = SecretFiles.isCode(file);
        boolean mixed = !isCode && SecretFiles.mixesSettings(file);
        List<String> lines = linesOf(content);
        return remember(Stream.concat(
                FilePasswords.in(file, lines, line -> mayShare(line, FilePasswords.SHORTEST)),
                lines.stream()
                        .filter(line -> mayShare(line, SHORTEST_VALUE))
                        .flatMap(line -> distinctiveParts(line, isCode, mixed))));
    }

    /**
     * Like {@link #lookFor}, but for text that mixes a withheld file's content with other things. We can't tell which
     * lines are the file's, so only passwords are looked for.
     */
    public boolean lookForPasswords(String shown) {
        return remember(FilePasswords.in(null, linesOf(shown), line -> mayShare(line, FilePasswords.SHORTEST)));
    }

    private static List<String> linesOf(String content) {
        return content.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
    }

    private boolean remember(Stream<String> parts) {
        List<String> quoted = parts.filter(this::isInText).toList();
        found.addAll(quoted);
        return !quoted.isEmpty();
    }

    /** Hides everything found so far. The argument may be the whole text or any part of it. */
    public String hide(String part) {
        BitSet secret = new BitSet();
        for (String quoted : found) {
            for (int at = part.indexOf(quoted); at >= 0; at = part.indexOf(quoted, at + 1)) {
                secret.set(at, at + quoted.length());
            }
        }
        return Redaction.hideMarked(part, secret);
    }

    /**
     * Returns the parts of a line that are unusual enough to count as a quotation. {@code mixed} is true if the file
     * also holds ordinary settings, whose values appear all over the project.
     */
    private Stream<String> distinctiveParts(String line, boolean isCode, boolean mixed) {
        List<String> values = new ArrayList<>();
        for (Matcher setting = FilePasswords.SETTING.matcher(line); setting.find(); ) {
            FilePasswords.valueOf(setting, isCode)
                    .filter(value -> value.length() >= SHORTEST_VALUE && isUnusual(value))
                    .forEach(values::add);
        }
        LONG_WORD
                .matcher(line)
                .results()
                .map(MatchResult::group)
                .filter(word -> !ORDINARY_WORD.matcher(word).matches())
                .forEach(values::add);
        Stream<String> distinctive =
                values.stream().filter(value -> !mixed || RANDOM.matcher(value).find());
        boolean lineCounts = line.length() >= (isCode ? SHORTEST_CODE : SHORTEST_LINE)
                && isInText(line)
                && line.chars().anyMatch(Character::isLetterOrDigit)
                && isUnusual(line)
                && !(isCode && IMPORT.matcher(line).lookingAt())
                // A setting that comes before a command, as in "CI=true npm test", is part of that command.
                && (!mixed
                        || Pattern.compile(Pattern.quote(line) + "(?! [a-z])")
                                .matcher(text)
                                .find());
        return lineCounts ? Stream.concat(Stream.of(line), distinctive) : distinctive;
    }

    private static boolean isUnusual(String value) {
        return !ORDINARY_VALUE.matcher(value).matches();
    }

    /** False if the text certainly contains no substring of the line that has this length. */
    private boolean mayShare(String line, int length) {
        int inARow = 0;
        for (int at = 0; at + FilePasswords.SHORTEST <= line.length(); at++) {
            inARow = stretches.get(hash(line, at)) ? inARow + 1 : 0;
            if (inARow > length - FilePasswords.SHORTEST) {
                return true;
            }
        }
        return false;
    }

    private boolean isInText(String part) {
        return stretches.get(hash(part, 0))
                && stretches.get(hash(part, part.length() - FilePasswords.SHORTEST))
                && text.contains(part);
    }

    private static int hash(String text, int at) {
        int hash = 0;
        for (int i = at; i < at + FilePasswords.SHORTEST; i++) {
            hash = hash * 131 + text.charAt(i);
        }
        return hash & HASH_MASK;
    }
}
