package dev.agentbridge.secret;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the secrets inside a variable's value, whatever the variable's name. A value is neither code nor prose, so the
 * patterns here can be broader than those of {@link KeyFormats}.
 */
public final class SecretValues {
    private static final String PASSWORD = "(?:password|passwd|\\bpwd|(?<![a-z])pass)";
    private static final String TOKEN = "(?:secret|token|(?:account|access|api)[_-]?key|\\bsig)";

    /** Matches a long word with both a digit and a letter, which tells a key from a name. */
    private static final String RANDOM = "(?=[\\w-]{0,99}\\d)(?=[\\w-]{0,99}[a-z])[\\w-]{16,}+";

    /** A password is assumed to be for the hosts that are named near it. In each pattern, group 1 is the secret. */
    private static final List<Pattern> PASSWORDS = withSettingsOf(
            PASSWORD,
            // These are options of curl and of MySQL's client. Without a URL, "-u a:b" could be a user and a group.
            "(?<!\\S)(?:-u ?|--user[ =])['\"]?[^\\s:]+:([^\\s'\"]+)(?=.*://)",
            "://.{1,999}\\s(?:-u ?|--user[ =])['\"]?[^\\s:]+:([^\\s'\"]+)",
            "(?<!\\S)-u ?\\w+ (?-i:-p)(?!thread|ipe|edantic)(\\S{4,})",
            // The drivers for MySQL in Go and for Oracle have forms of their own.
            "^[^:/@\\s]*:(\\S+)@tcp\\(",
            "^jdbc:oracle:\\w+:[^/@]+/([^@]+)@",
            "(?<!\\S)\\w+/([^@/\\s]+)@(?://|[\\w.-]+:\\d{2,5}(?![\\w.])|[a-z][\\w-]*\\.[\\w.-]+/\\w)",
            // Many drivers accept a URL whose password has characters that should have been escaped.
            "^[\\w+:]+://[^:/@\\s]*:(?!\\d{1,5}[/?#,;])([^@\\s]+)@",
            "://[^:/@\\s]*:(\\d{1,5}[?#,;][^@/=\\s]*)@");

    /** A token may be for any service, so only a host in the same URL or connection string says where it is sent. */
    private static final List<Pattern> TOKENS = withSettingsOf(
            TOKEN,
            "authorization['\"]? ?[:=] ?['\"]?(?:basic|bearer|token) ([^\\s'\"]+)",
            "(?<![^?&;\\s])-{0,2}key=(" + RANDOM + ")",
            "https?://(?=\\w{20})(" + RANDOM + ")(?::[^@/\\s]*)?@");

    /**
     * Matches a path, which is not a secret: a setting may name the file that holds one, and a shell's PWD is not a
     * password.
     */
    private static final Pattern PLACE = Pattern.compile("PWD=/.*|.*[\\s='\"](?:/[\\w.-]+){2,}/?");

    private static final Pattern HOST = Pattern.compile(
            "(?i)(?:\\b(?:server|host|hostaddr|data source|address) ?= ?(?:tcp:)?|\"host\"\\s*:\\s*\"|@(?:tcp\\(|//)?"
                    + "|(?<!\\S)(?:-h|--host) |\\bhost: |://(?![^/\\s]*@))(\\[[\\w:]+]|\\(local\\)|[\\w.:-]+)");

    private SecretValues() {}

    public static boolean holdsSecret(String value) {
        return !in(value).isEmpty();
    }

    /**
     * Returns the keys and passwords in this value. A secret is left out if every host that it could be for is a
     * loopback address.
     */
    static List<String> in(String value) {
        BitSet secret = KeyFormats.find(value);
        for (int at = value.indexOf(UrlPasswords.MARK); at >= 0; ) {
            at = value.indexOf(UrlPasswords.MARK, UrlPasswords.mark(value, at, secret, true));
        }
        if (value.contains("=") || value.contains("@") || value.contains("\"") || value.contains(" ")) {
            // In JSON, a password belongs to the host of its own object.
            mark(PASSWORDS, value.contains("\":") ? "{}" : "", value, secret);
            mark(TOKENS, " \t\n\"", value, secret);
        }
        List<String> secrets = new ArrayList<>();
        for (int at = secret.nextSetBit(0); at >= 0; at = secret.nextSetBit(secret.nextClearBit(at))) {
            secrets.add(value.substring(at, secret.nextClearBit(at)));
        }
        return secrets;
    }

    /**
     * Returns a pattern for each way of assigning a value to a setting with this name, followed by the patterns in
     * {@code more}.
     */
    private static List<Pattern> withSettingsOf(String name, String... more) {
        Stream<String> settings = Stream.of(
                // This form is for connection strings, URLs and options. It skips LS_COLORS entries such as "*.sig=01".
                "(?<!\\*\\.)" + name + " ?= ?['\"{]?(?!(?:true|false)\\b)([^\\s;&,'\"}=][^\\s;&,'\"}]*)",
                name + "\"\\s*:\\s*\"([^\"]+)",
                "(?<!\\S)--?(?!no-)[\\w-]{0,40}" + name + " +['\"]?([^\\s'\"-][^\\s'\"]*)",
                "(?:^|[\\n,;{])[ \\t]{0,40}[\\w.-]{0,40}" + name + ": +['\"]?(?!(?:true|false)\\b)([^\\s,'\"}]+)");
        return Stream.concat(settings, Stream.of(more))
                .map(form -> Pattern.compile(form, Pattern.CASE_INSENSITIVE))
                .toList();
    }

    /**
     * Marks each match, unless it is for this machine. A secret's hosts are looked for on both sides of it, as far as
     * the nearest character in {@code borders}.
     */
    private static void mark(List<Pattern> forms, String borders, String value, BitSet secret) {
        boolean shellFunction = value.startsWith("() {");
        forms.stream()
                .flatMap(form -> form.matcher(value).results())
                .filter(found -> shellFunction
                        ? !UrlPasswords.isSlot(found.group(1))
                        : UrlPasswords.isReal(found.group(1), true))
                .filter(found -> !PLACE.matcher(found.group()).matches())
                .filter(found -> !isForThisMachine(around(found, borders, value)))
                .forEach(found -> secret.set(found.start(1), found.end(1)));
    }

    private static String around(MatchResult found, String borders, String value) {
        int start = found.start(1);
        while (start > 0 && borders.indexOf(value.charAt(start - 1)) < 0) {
            start--;
        }
        int end = found.end(1);
        while (end < value.length() && borders.indexOf(value.charAt(end)) < 0) {
            end++;
        }
        return value.substring(start, end);
    }

    private static boolean isForThisMachine(String value) {
        List<String> hosts =
                HOST.matcher(value).results().map(host -> host.group(1)).toList();
        // SQL Server has two more names for this machine.
        return !hosts.isEmpty()
                && hosts.stream()
                        .allMatch(host -> UrlPasswords.areLoopback(host) || host.equals(".") || host.equals("(local)"));
    }
}
