package dev.agentbridge.secret;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Hides keys that have a well-known format. It also hides a given list of exact values, because a provider's key may
 * have no known format.
 */
public final class Redaction {
    public static final String HIDDEN = "[REDACTED]";
    /** This is a little more than the length of the longest private key that is hidden. */
    public static final int LONGEST_KEY = 17 * 1024;

    public static final Redaction KEYS_ONLY = new Redaction(List.of());

    private static final int SHORTEST = 8;
    private static final int LONGEST_WORD = 15;

    private final List<String> values = new ArrayList<>();

    /** Placeholders such as {@code none} or {@code required} are left out: hiding them would garble ordinary text. */
    public Redaction(Collection<String> candidates) {
        for (String value : candidates) {
            if (value.length() >= SHORTEST && !isPlainWord(value) && !values.contains(value)) {
                values.add(value);
            }
        }
    }

    /**
     * Hides only keys of well-known formats. Use it on text that can't contain one of the exact values, or before
     * truncating text, which could leave half a key that is no longer recognised.
     */
    public static String hideKeys(String text) {
        return hideMarked(text, KeyFormats.find(text));
    }

    /**
     * Returns a redaction that also hides the values whose names match {@code isSecret}, which is one of the tests in
     * {@link SecretNames}, and any passwords inside the other values. A header's scheme, such as {@code Bearer}, is not
     * part of its secret.
     */
    public Redaction and(Map<String, String> named, Predicate<String> isSecret) {
        List<String> more = new ArrayList<>(values);
        named.forEach((name, value) -> {
            if (isSecret.test(name)) {
                more.add(value.replaceFirst("(?i)^(?:Bearer|Basic) +", ""));
            } else {
                SecretValues.in(value).stream()
                        .filter(secret -> !UrlPasswords.isSample(secret))
                        .forEach(more::add);
            }
        });
        return new Redaction(more);
    }

    public String hide(String text) {
        return hideKeys(hideValues(text));
    }

    /**
     * Hides the secrets in one page of a long text. The text around the page is needed to find a key that is only
     * partly on it.
     */
    public String hide(String before, String page, String after) {
        String text = before + page + after;
        BitSet secret = KeyFormats.find(text);
        for (String value : values) {
            for (int at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
                secret.set(at, at + value.length());
            }
        }
        return hideMarked(page, secret.get(before.length(), before.length() + page.length()));
    }

    /** Replaces each unbroken stretch of marked characters with {@link #HIDDEN}. */
    static String hideMarked(String page, BitSet inPage) {
        if (inPage.isEmpty()) {
            return page;
        }
        StringBuilder safe = new StringBuilder();
        int shown = 0;
        for (int key = inPage.nextSetBit(0); key >= 0; key = inPage.nextSetBit(shown)) {
            safe.append(page, shown, key).append(HIDDEN);
            shown = inPage.nextClearBit(key);
        }
        return safe.append(page, shown, page.length()).toString();
    }

    public String hideValues(String text) {
        String rest = text;
        for (String value : values) {
            rest = rest.replace(value, HIDDEN);
        }
        return rest;
    }

    /** Returns a redactor that works like {@link #hide} on one text that arrives in pieces. */
    public StreamRedactor forStream() {
        return new StreamRedactor(this);
    }

    List<String> values() {
        return values;
    }

    private static boolean isPlainWord(String value) {
        return value.length() <= LONGEST_WORD && value.chars().allMatch(Character::isLowerCase);
    }
}
