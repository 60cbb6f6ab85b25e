package dev.agentbridge.secret;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Judges from its name alone whether a value is a secret. The dearer a false alarm, the narrower the rule. */
public final class SecretNames {
    private static final Pattern WORD_BREAK = Pattern.compile("[^A-Z0-9]+");

    /** Secret wherever they stand in the name. */
    private static final Set<String> WORDS =
            Set.of("KEY", "PAT", "SECRETS", "CREDENTIAL", "CREDENTIALS", "CREDS", "JWT", "BEARER", "WEBHOOK");

    /** Secret even when run together with the word before, as in {@code PGPASSWORD}. */
    private static final List<String> ENDINGS = List.of(
            "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY");

    /** Secret only as the last of several words: {@code DB_PASS}, but not {@code AGENT_BRIDGE_PASS_ENV}. */
    private static final Set<String> LAST_WORDS =
            Set.of("PASS", "PWD", "AUTH", "AUTHORIZATION", "COOKIE", "DSN", "HEADERS", "KEYS");

    /** A last word that says where a secret is or how it is handled, rather than being it. */
    private static final Set<String> POINTERS = Set.of(
            "FILE",
            "PATH",
            "DIR",
            "HOME",
            "SOCK",
            "SOCKET",
            "HELPER",
            "STORE",
            "BACKEND",
            "PROVIDER",
            "TYPE",
            "LIMIT",
            "TTL",
            "MS",
            "TIMEOUT",
            "ENABLED");

    private static final Pattern SECRET =
            Pattern.compile("OP_SESSION_.*|BW_SESSION|DOCKER_AUTH_CONFIG|.*CONNECTION_?STRINGS?(_.*)?");
    private static final Pattern HARMLESS =
            Pattern.compile("GIT_CONFIG_KEY_\\d+|.*_BRIDGE_USE_API_KEY|.*(PUBLIC|CACHE)_KEY|.*_SKIP_\\w+_AUTH");

    private static final Pattern CREDENTIAL = Pattern.compile("(?i)key|token|secret|password|authorization|cookie");

    private SecretNames() {}

    /** Sure enough to be hidden even in answers and patches, where a wrong guess would garble the user's work. */
    public static boolean isApiKey(String variable) {
        return variable.endsWith("_API_KEY") || variable.endsWith("AUTH_TOKEN");
    }

    /** For the headers and variables that an editor gives an MCP server, which are few and mostly credentials. */
    public static boolean mayBeCredential(String name) {
        return CREDENTIAL.matcher(name).find();
    }

    /** Kept from the programs that we start, and hidden in their errors. */
    public static boolean looksSecret(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        String[] words = WORD_BREAK.split(upper, -1);
        String last = words[words.length - 1];
        if (POINTERS.contains(last) || HARMLESS.matcher(upper).matches()) {
            return false;
        }
        for (String word : words) {
            if (isSecret(word)) {
                return true;
            }
        }
        return (words.length > 1 && LAST_WORDS.contains(last))
                || SECRET.matcher(upper).matches();
    }

    private static boolean isSecret(String word) {
        int end = word.length();
        while (end > 0 && Character.isDigit(word.charAt(end - 1))) {
            end--;
        }
        String unnumbered = word.substring(0, end);
        for (String ending : ENDINGS) {
            if (unnumbered.endsWith(ending)) {
                return true;
            }
        }
        return WORDS.contains(unnumbered);
    }
}
