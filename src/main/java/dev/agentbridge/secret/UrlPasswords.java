package dev.agentbridge.secret;

import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the password in a URL, before its host or among its parameters. A password for this machine is not hidden,
 * because it is of no use to anyone else and tests are full of them.
 */
final class UrlPasswords {
    static final String MARK = "://";

    /**
     * A password may contain an {@code @}. Digits followed by a delimiter are read as a port and other text, not as a
     * password.
     */
    private static final Pattern AUTHORITY = Pattern.compile(
            "(?:[^:/?#]*+:(?!\\d{1,5}[?#,;)\\]|])(?<password>[^/]+)@|[^:/?#@]*+@)?(?<hosts>(?:\\[[\\w:]+]|[\\w.:,-]++){0,40})");

    private static final Pattern PARAMETER = Pattern.compile("(?i)[?&;](?:password|passwd|pwd)=([^&;#]+)");

    private static final Pattern LOOPBACK = Pattern.compile(
            "(?i)(?:(?:[\\w.-]+\\.)?localhost|127(?:\\.\\d{1,3}){3}|0\\.0\\.0\\.0|\\[::1]|::1)(?::\\d*)?\\.?");

    /** Matches a variable or a placeholder, in the syntax of a shell, a format string or a template language. */
    private static final Pattern SLOT = Pattern.compile("\\$(?:[A-Z][A-Z0-9_]*|[a-z][A-Za-z_.]*|\\d|env:\\w+)"
            + "|[$#]?\\{.*|.*\\$\\{.*|\\$\\(.*|%(?:\\d\\$|\\(\\w+\\))?[a-z]|%[A-Za-z_]+%|\\[[A-Za-z_-]+]|&lt");

    /**
     * A narrower {@link #SLOT} for a value that a program really uses. Nothing substitutes into such a value, so a
     * {@code $} or an opening brace is more likely to be part of the password.
     */
    private static final Pattern SLOT_IN_VALUE = Pattern.compile(
            "\\$(?:[A-Z][A-Z0-9_]*|\\d|env:\\w+)" + "|#?\\{[\\w.]*}|\\{\\{.*|.*\\$\\{.*|\\$\\(.*|%s|%[A-Za-z_]+%");

    /** Matches what documentation writes in place of a password. */
    private static final Pattern SAMPLE = Pattern.compile("(?i)[*x.…]+|changeme"
            + "|_*(?:(?:your|my|db)[_-]?)?(?:password|passwd|pass|pwd|pw|secret|token)(?:[_-]here)?_*");

    private UrlPasswords() {}

    /**
     * Marks the passwords of the URL whose {@link #MARK} is at {@code at}. Returns the index right after the mark,
     * because the rest of the URL may still hold a key.
     */
    static int mark(String text, int at, BitSet secret) {
        return mark(text, at, secret, false);
    }

    /**
     * {@code inUse} is true for a value that a program really uses. There, even the word "password" counts as a real
     * password.
     */
    static int mark(String text, int at, BitSet secret, boolean inUse) {
        int start = at + MARK.length();
        int end = start;
        boolean mayHoldOne = false;
        while (end < text.length() && isInUrl(text.charAt(end)) && !text.startsWith(MARK, end)) {
            mayHoldOne |= text.charAt(end) == '@' || text.charAt(end) == '=';
            end++;
        }
        if (!mayHoldOne) {
            return start;
        }
        Matcher authority = AUTHORITY.matcher(text).region(start, end);
        if (authority.lookingAt() && !areLoopback(authority.group("hosts"))) {
            String password = authority.group("password");
            if (password != null && isReal(password, inUse)) {
                secret.set(authority.start("password"), authority.end("password"));
            }
            PARAMETER
                    .matcher(text)
                    .region(authority.end(), end)
                    .results()
                    .filter(parameter -> isReal(parameter.group(1), inUse))
                    .forEach(parameter -> secret.set(parameter.start(1), parameter.end(1)));
        }
        return start;
    }

    static boolean isInUrl(char c) {
        return c > ' ' && c != '"' && c != '\'' && c != '`' && c != '<' && c != '>' && c != '\\';
    }

    /** Takes one host or several with commas between them, each with or without its port. */
    static boolean areLoopback(String hosts) {
        for (String host : hosts.split(",(?=.)", -1)) {
            if (!LOOPBACK.matcher(host.replace(",", "")).matches()) {
                return false;
            }
        }
        return true;
    }

    static boolean isReal(String password, boolean inUse) {
        return inUse ? !SLOT_IN_VALUE.matcher(password).matches() : !isSlot(password) && !isSample(password);
    }

    static boolean isSlot(String password) {
        return SLOT.matcher(password).matches();
    }

    static boolean isSample(String password) {
        return SAMPLE.matcher(password).matches();
    }
}
