package dev.agentbridge.secret;

import static dev.agentbridge.secret.KeyFormats.isKeyCharacter;

/**
 * {@link Redaction} for text that arrives in pieces, where a key may span several. It holds back only an ending that
 * could still become a key, so ordinary text passes at once. One instance serves one stream, from one thread at a time.
 */
public final class StreamRedactor {

    private final Redaction redaction;

    /** The last part of the text that was already passed on, which decides whether a key can begin next. */
    private String before = "\n";

    private String held = "";

    StreamRedactor(Redaction redaction) {
        this.redaction = redaction;
    }

    /** Takes the next piece, and returns the text that is now safe to pass on, which may be empty. */
    public String accept(String piece) {
        String text = before + redaction.hideValues(held + piece);
        return release(text, undecidedFrom(text));
    }

    /** Returns whatever was held back. Call it at the end of each message; the next piece then starts a new text. */
    public String flush() {
        String text = before + held;
        String rest = release(text, text.length());
        before = "\n";
        return rest;
    }

    private String release(String text, int end) {
        String decided = text.substring(0, end);
        // The search includes the text that is held back, because that can show where an earlier key ends.
        String safe = Redaction.hideMarked(
                decided.substring(before.length()),
                KeyFormats.find(text, before.length()).get(before.length(), end));
        held = text.substring(end);
        before = decided.substring(Math.max(0, end - KeyFormats.LONGEST_LEAD));
        return safe;
    }

    private int undecidedFrom(String text) {
        int earliest = Math.max(before.length(), text.length() - Redaction.LONGEST_KEY);
        int settled = before.length();
        int dash = nextDashes(text, settled);
        while (dash >= 0) {
            PrivateKeys.Extent key = PrivateKeys.extentAt(text, dash);
            if (key.undecided() && dash >= earliest) {
                break;
            }
            settled = key.end() > dash ? key.end() : settled;
            dash = nextDashes(text, Math.max(dash + 1, settled));
        }
        int end = openSecret(text, settled, dash >= 0 ? dash : text.length());
        // The held text may start in the middle of a key, so the word before it is always checked too.
        int from = Math.max(earliest, settled);
        int key = openKey(text, from, openUrl(text, from, end));
        boolean halfCharacter = key == text.length() && Character.isHighSurrogate(text.charAt(key - 1));
        return halfCharacter ? key - 1 : key;
    }

    /**
     * Returns the next index where a private key could begin, or -1. Single dashes are skipped, so that ordinary text
     * avoids the slow pattern.
     */
    private static int nextDashes(String text, int from) {
        int pair = text.indexOf("--", from);
        return pair < 0 && text.endsWith("-") && from < text.length() ? text.length() - 1 : pair;
    }

    /**
     * If the text ends with the first part of an exact value that starts before {@code end}, returns where it starts.
     * Otherwise returns {@code end}.
     */
    private int openSecret(String text, int earliest, int end) {
        int first = end;
        for (String secret : redaction.values()) {
            for (int at = Math.max(earliest, text.length() - secret.length()); at < first; at++) {
                if (text.regionMatches(at, secret, 0, text.length() - at)) {
                    first = at;
                }
            }
        }
        return first;
    }

    /**
     * Returns where a URL may have begun in the word that ends at {@code end}, or else {@code end}. The URL is held
     * back because its host, which comes after the password, decides whether the password is hidden.
     */
    private static int openUrl(String text, int earliest, int end) {
        int first = end;
        for (int at = end - 1; at >= earliest && UrlPasswords.isInUrl(text.charAt(at)); at--) {
            if (text.regionMatches(
                    at, UrlPasswords.MARK, 0, Math.min(UrlPasswords.MARK.length(), text.length() - at))) {
                first = at;
            }
        }
        return first;
    }

    /** Returns where a key may have begun in the word that ends at {@code end}, or else {@code end}. */
    private static int openKey(String text, int earliest, int end) {
        int start = end;
        while (start > earliest && (isKeyCharacter(text.charAt(start - 1)) || text.charAt(start - 1) == '.')) {
            start--;
        }
        while (start < end && !KeyFormats.mayOpenAt(text, start)) {
            start++;
        }
        return start;
    }
}
