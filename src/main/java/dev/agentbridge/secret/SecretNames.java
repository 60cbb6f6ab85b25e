package dev.agentbridge.secret;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Judges from its name alone whether a value is a secret. There are three tests, and the more harm a false alarm would
 * do, the narrower the test.
 */
public final class SecretNames {
    private static final Pattern WORD_BREAK = Pattern.compile("[^A-Z0-9]+");

    /** These words mark a secret wherever they are in the name. */
    private static final Set<String> WORDS =
            Set.of("KEY", "PAT", "SECRETS", "CREDENTIAL", "CREDENTIALS", "CREDS", "JWT", "BEARER", "WEBHOOK");

    /** These mark a secret even when they are joined to the word before, as in {@code PGPASSWORD}. */
    private static final List<String> ENDINGS = List.of(
            "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY");

    /**
     * These mark a secret only as the last of several words: {@code DB_PASS} is one, but {@code AGENT_BRIDGE_PASS_ENV}
     * is not.
     */
    private static final Set<String> LAST_WORDS =
            Set.of("PASS", "PWD", "AUTH", "AUTHORIZATION", "COOKIE", "DSN", "HEADERS", "KEYS");

    /**
     * A name that ends in one of these words says where a secret is or how it is handled, so its value is not the
     * secret.
     */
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

    /**
     * True if the variable is so surely a key that its value is hidden even in answers and patches, where a wrong guess
     * would garble the user's work.
     */
    public static boolean isApiKey(String variable) {
        return variable.endsWith("_API_KEY") || variable.endsWith("AUTH_TOKEN");
    }

    /**
     * This broad test is for the headers and variables that an editor gives an MCP server, which are few and mostly
     * credentials.
     */
    public static boolean mayBeCredential(String name) {
        return CREDENTIAL.matcher(name).find();
    }

    /** True if the value should be kept from the programs that we start, and hidden in their error messages. */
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
