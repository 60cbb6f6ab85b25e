package dev.agentbridge.secret;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the secrets that can be recognised by their form: keys with a well-known prefix, private keys, and passwords in
 * URLs. Broader patterns would also hide hashes and paths.
 */
final class KeyFormats {
    /** A key starts with one of its format's {@code openings}, and continues with text that matches {@code rest}. */
    private record Format(String rest, List<String> openings) {
        Format(String rest, String... openings) {
            this(rest, List.of(openings));
        }
    }

    private interface Reader {
        /**
         * Is called where a {@link Mark} occurs. Sets the bits of the secret there, if any, and returns the index at
         * which the search continues.
         */
        int mark(String text, int at, BitSet secret);
    }

    /** Fixed text that every secret of one kind contains. The slower patterns are tried only where this text occurs. */
    private record Mark(String text, Reader reader) {}

    /**
     * Requires a capital and a digit, as a random key has. It is for formats whose prefix could also begin a name in
     * code.
     */
    private static final String RANDOM = "(?=[\\w-]{0,99}[A-Z])(?=[\\w-]{0,99}\\d)";

    private static final List<Format> FORMATS = List.of(
            // Providers of models.
            new Format("(?:ant|proj|svcacct|admin|or)-[\\w-]{16,}|[A-Za-z0-9]{32,}", "sk-"),
            new Format("[0-9a-f]{64}", "key_", "crsr_"),
            new Format("[A-Za-z0-9]{40,}", "gsk_", "xai-", "pplx-"),
            new Format("(?=[a-z0-9]*[A-Z])[A-Za-z0-9]{34,}", "hf_", "r8_"),
            // Code hosts and package registries.
            new Format("[A-Za-z0-9]{30,}", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
            new Format("\\w{30,}", "github_pat_"),
            new Format("[\\w-]{20,}", "glpat-", "glrt-", "gldt-", "glptt-", "dckr_pat_", "pypi-AgE"),
            new Format("[A-Za-z0-9]{36}", "npm_"),
            new Format("[0-9a-f]{48}", "rubygems_"),
            // Clouds and stores of secrets.
            new Format("[A-Z0-9]{16}(?![A-Za-z0-9])", "AKIA", "ASIA"),
            new Format("[\\w-]{35}", "AIza"),
            new Format(RANDOM + "[\\w.-]{24,}[\\w-]", "GOCSPX-", "ya29.", "hvs.", "dp.st.", "dp.pt."),
            new Format("[0-9a-f]{64}", "dop_v1_", "doo_v1_", "dor_v1_"),
            new Format("[0-9a-f]{32,}", "dapi", "sbp_", "shpat_", "shpss_", "shpca_", "shppa_"),
            new Format(RANDOM + "[\\w-]{20,}", "sb_secret_", "tskey-", "ops_eyJ"),
            new Format("[A-Z0-9]{58}", "AGE-SECRET-KEY-1"),
            // Other services.
            new Format("[A-Za-z0-9]{16,}", "sk_live_", "sk_test_", "rk_live_", "rk_test_"),
            new Format(RANDOM + "\\w{32,}", "whsec_", "lin_api_", "ntn_", "glsa_"),
            new Format("[abeprs]-[A-Za-z0-9-]{10,}", "xox"),
            new Format("\\d-[A-Za-z0-9-]{20,}", "xapp-"),
            new Format("T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{20,}", "hooks.slack.com/services/"),
            new Format("[\\w-]{22}\\.[\\w-]{43}", "SG."),
            new Format("[\\w-]{10,}+\\.eyJ[\\w-]{10,}+\\.[\\w-]{10,}", "eyJ"));

    /** At most this many characters before a key can affect whether the key counts as the start of a word. */
    static final int LONGEST_LEAD = 80;

    /**
     * Matches text that may come directly before a key, even though it ends in a character that keys contain: a patch's
     * minus sign, the start of a shell variable's default value, an escape in a string or a URL, or a terminal's colour
     * code.
     */
    private static final Pattern LEAD = Pattern.compile("(?:(?<![\\w-])-|\\$\\{\\w{1,64}-"
            + "|\\\\(?:[nrt]|x\\p{XDigit}{2}|u\\p{XDigit}{4}|[0-7]{3})|%(?:25)?\\p{XDigit}{2}|\\[[\\d;]{0,40}[mK])\\z");

    /**
     * Each pattern is compiled at first use. Most processes meet few of the formats, and compiling them all would slow
     * every start.
     */
    private static final Map<String, Pattern> COMPILED = new ConcurrentHashMap<>();

    private static final List<String> OPENINGS = new ArrayList<>();
    private static final List<Mark> MARKS = new ArrayList<>();

    /**
     * Is indexed by the hash of each mark's first three characters, so that one pass over the text looks for all the
     * marks.
     */
    private static final boolean[] OPENS_A_MARK = new boolean[1 << 15];

    static {
        MARKS.add(new Mark(PrivateKeys.BEGIN, PrivateKeys::markFromBegin));
        MARKS.add(new Mark(PrivateKeys.END, PrivateKeys::markBackFromEnd));
        MARKS.add(new Mark(UrlPasswords.MARK, UrlPasswords::mark));
        for (Format format : FORMATS) {
            for (String opening : format.openings()) {
                OPENINGS.add(opening);
                MARKS.add(new Mark(opening, (text, at, secret) -> markKey(opening, format, text, at, secret)));
            }
        }
        MARKS.forEach(mark -> OPENS_A_MARK[hashAt(mark.text(), 0)] = true);
    }

    private KeyFormats() {}

    /** Returns the indexes of the characters to hide. */
    static BitSet find(String text) {
        return find(text, 0);
    }

    /** Searches from {@code from}. The text before that index only helps to decide whether a key starts a word. */
    static BitSet find(String text, int from) {
        BitSet secret = new BitSet(0);
        int at = from;
        while (at + 2 < text.length()) {
            at = OPENS_A_MARK[hashAt(text, at)] ? readAt(text, at, secret) : at + 1;
        }
        return secret;
    }

    /** True if a key's prefix starts at this index, or if the text ends partway through such a prefix. */
    static boolean mayOpenAt(String text, int at) {
        return OPENINGS.stream()
                        .anyMatch(opening ->
                                text.regionMatches(at, opening, 0, Math.min(opening.length(), text.length() - at)))
                && startsWord(text, at);
    }

    static boolean isKeyCharacter(char c) {
        return c < 128 && (Character.isLetterOrDigit(c) || c == '_' || c == '-');
    }

    private static int readAt(String text, int at, BitSet secret) {
        for (Mark mark : MARKS) {
            if (text.startsWith(mark.text(), at)) {
                return mark.reader().mark(text, at, secret);
            }
        }
        return at + 1;
    }

    private static int markKey(String opening, Format format, String text, int at, BitSet secret) {
        if (!startsWord(text, at)) {
            return at + 1;
        }
        Matcher rest = COMPILED.computeIfAbsent(format.rest(), Pattern::compile).matcher(text);
        if (!rest.region(at + opening.length(), text.length()).lookingAt()) {
            return at + 1;
        }
        secret.set(at, rest.end());
        return rest.end();
    }

    private static boolean startsWord(String text, int at) {
        return at == 0
                || !isKeyCharacter(text.charAt(at - 1))
                || LEAD.matcher(text).region(Math.max(0, at - LONGEST_LEAD), at).find();
    }

    private static int hashAt(String text, int at) {
        return (text.charAt(at) << 9 ^ text.charAt(at + 1) << 5 ^ text.charAt(at + 2)) & (OPENS_A_MARK.length - 1);
    }
}
