package dev.agentbridge.secret;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Finds the secrets inside a variable's value, whatever its name. A value is no code or prose, so more can be taken for
 * a secret here than {@link KeyFormats} dares to.
 */
public final class SecretValues {
    private static final String NAME = "(?:password|passwd|\\bpwd|secret|token|(?:account|access|api)[_-]?key|\\bsig)";

    /** In each of these, group 1 is the secret. */
    private static final List<Pattern> SETTINGS = List.of(
            // Connection strings, URLs and options. The colours of ls name file types in the same way, as "*.sig=01".
            Pattern.compile(
                    "(?i)(?<!\\*\\.)" + NAME + " ?= ?['\"{]?(?!(?:true|false)\\b|/)([^\\s;&,'\"}=][^\\s;&,'\"}]*)"),
            Pattern.compile("(?i)" + NAME + "\"\\s*:\\s*\"([^\"]+)"),
            Pattern.compile("(?i)authorization['\"]? ?[:=] ?['\"]?(?:basic|bearer|token) ([^\\s'\"]+)"),
            // The drivers for MySQL in Go and for Oracle have forms of their own.
            Pattern.compile("^[^:/@\\s]*:(\\S+)@tcp\\("),
            Pattern.compile("^jdbc:oracle:\\w+:[^/@]+/([^@]+)@"),
            // A URL whose password has characters that should have been escaped, which many drivers accept.
            Pattern.compile("^[\\w+:]+://[^:/@\\s]*:(?!\\d{1,5}[/?#,;])([^@\\s]+)@"));

    private static final Pattern HOST = Pattern.compile(
            "(?i)(?:\\b(?:server|host|hostaddr|data source|address) ?= ?(?:tcp:)?|\"host\"\\s*:\\s*\"|@(?:tcp\\(|//)?"
                    + "|://(?![^/\\s]*@))(\\[[\\w:]+]|\\(local\\)|[\\w.:-]+)");

    private SecretValues() {}

    public static boolean holdsSecret(String value) {
        return !in(value).isEmpty();
    }

    /** The keys and passwords in this value. A password is left out if every host that the value names is loopback. */
    static List<String> in(String value) {
        BitSet secret = KeyFormats.find(value);
        for (int at = value.indexOf(UrlPasswords.MARK); at >= 0; ) {
            at = value.indexOf(UrlPasswords.MARK, UrlPasswords.mark(value, at, secret, true));
        }
        boolean mayHoldSetting =
                value.contains("=") || value.contains("@") || value.contains("\"") || value.contains(" ");
        if (mayHoldSetting && !isForThisMachine(value)) {
            SETTINGS.stream()
                    .flatMap(setting -> setting.matcher(value).results())
                    .filter(found -> UrlPasswords.isReal(found.group(1), true))
                    .forEach(found -> secret.set(found.start(1), found.end(1)));
        }
        List<String> secrets = new ArrayList<>();
        for (int at = secret.nextSetBit(0); at >= 0; at = secret.nextSetBit(secret.nextClearBit(at))) {
            secrets.add(value.substring(at, secret.nextClearBit(at)));
        }
        return secrets;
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
