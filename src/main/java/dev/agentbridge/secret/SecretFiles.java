package dev.agentbridge.secret;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Judges from its path alone whether a file is a place where people keep passwords and keys. */
public final class SecretFiles {
    private static final Set<String> NAMES = Set.of(
            ".boto",
            ".dockercfg",
            ".dockerconfigjson",
            ".envrc",
            ".flaskenv",
            ".git-credentials",
            ".htpasswd",
            ".my.cnf",
            ".mylogin.cnf",
            ".netrc",
            ".npmrc",
            ".pgpass",
            ".pypirc",
            ".s3cfg",
            ".terraformrc",
            ".vault-token",
            ".vault_pass",
            "_netrc",
            "auth.json",
            "credentials",
            "htpasswd",
            "key.properties",
            "keystore.properties",
            "kubeconfig",
            "local.settings.json",
            "wp-config.php");

    private static final Set<String> ENDINGS = Set.of(
            "env",
            "jks",
            "kdbx",
            "key",
            "keystore",
            "keytab",
            "kubeconfig",
            "ovpn",
            "p12",
            "p8",
            "pem",
            "pfx",
            "ppk",
            "secret",
            "secrets",
            "tfstate",
            "tfvars",
            "token");

    /** All that lies in one of these is secret, unless it is a sample or source code. */
    private static final Set<String> FOLDERS =
            Set.of(".aws", ".envs", ".gnupg", ".kube", ".secrets", ".ssh", "secrets");

    private static final Pattern OTHER_NAMES = Pattern.compile("\\.(env|dev\\.vars)([._-].*)?"
            + "|id_(rsa|dsa|ecdsa|ed25519)([._-].*)?"
            + "|.*\\.(env\\.\\w+|tfstate\\..*|tfvars\\.json)"
            + "|((.*[._-])?(secrets?|credentials?|passwords?|service[_-]?account(_?key|-key)?)(\\..*)?|client_secret_.*|.*-adminsdk-.*)"
            + "\\.(cfg|conf|csv|edn|ini|json|properties|toml|txt|xml|ya?ml)");

    /** What an editor or a careful person adds to the name of a copy. */
    private static final Pattern BACKUP = Pattern.compile("(\\.(backup|bak|old|orig|save|swp)|~)$");

    private static final Pattern SAMPLE =
            Pattern.compile("(^|[._-])(defaults?|dist|examples?|samples?|schema|template|tmpl|tpl)([._-]|$)|\\.pub$");

    /** Source code and its documentation, which may be about secrets without holding any. */
    private static final Set<String> CODE_ENDINGS = Set.of(
            "c", "cc", "cjs", "cpp", "cs", "css", "dart", "ex", "go", "h", "hpp", "html", "java", "js", "jsx", "kt",
            "md", "mjs", "php", "py", "rb", "rs", "rst", "scala", "svelte", "swift", "tf", "ts", "tsx", "vue");

    private SecretFiles() {}

    /** {@code path} starts below the project's root, since a project may itself be called {@code secrets}. */
    public static boolean looksLikeStore(Path path) {
        String name = BACKUP.matcher(lowerCase(path.getFileName())).replaceFirst("");
        if (NAMES.contains(name) || path.endsWith(".docker/config.json")) {
            return true;
        }
        boolean fits = ENDINGS.contains(ending(name))
                || isInSecretFolder(path)
                || OTHER_NAMES.matcher(name).matches();
        if (!fits) {
            return false;
        }
        // Chart and manifest files of this name describe an account, and hold no key.
        boolean isManifest = name.matches(".*service[_-]?account\\.ya?ml");
        // Some frameworks keep a compiled .env as source code, such as .env.local.php.
        boolean isCode = isCode(path) && !name.matches("\\.env\\..*(php|js)");
        return !isManifest && !isCode && !isSample(name);
    }

    public static boolean isCode(Path path) {
        return CODE_ENDINGS.contains(ending(lowerCase(path.getFileName())));
    }

    /** A key for example.com is no sample, and neither is the default.key that a server really uses. */
    private static boolean isSample(String name) {
        return SAMPLE.matcher(name).find() && !name.matches(".*\\.(key|pem|p12|pfx|jks|tfstate)");
    }

    private static boolean isInSecretFolder(Path path) {
        for (int i = 0; i < path.getNameCount() - 1; i++) {
            if (FOLDERS.contains(lowerCase(path.getName(i)))) {
                return true;
            }
        }
        return false;
    }

    private static String ending(String name) {
        int dot = name.lastIndexOf('.');
        return dot < 0 ? "" : name.substring(dot + 1);
    }

    private static String lowerCase(@Nullable Path name) {
        return Objects.toString(name, "").toLowerCase(Locale.ROOT);
    }
}
