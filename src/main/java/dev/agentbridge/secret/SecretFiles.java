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
            ".authinfo",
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
            ".renviron",
            ".s3cfg",
            ".terraformrc",
            ".vault-password",
            ".vault-token",
            ".vault_pass",
            ".vault_pass.txt",
            ".vault_password",
            "_netrc",
            "credentials",
            "htpasswd",
            "key.properties",
            "keystore.properties",
            "kubeconfig",
            "local.settings.json",
            "pgpass.conf",
            "rclone.conf",
            "secrets.sh",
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

    /** Every file in one of these folders is secret, unless it is a sample or source code. */
    private static final Set<String> FOLDERS =
            Set.of(".aws", ".envs", ".gnupg", ".kube", ".secrets", ".ssh", "secrets");

    private static final Pattern OTHER_NAMES = Pattern.compile("\\.(env|dev\\.vars)([._-].*)?"
            + "|env\\.(dev|development|local|prod|production|staging)"
            + "|id_(rsa|dsa|ecdsa|ed25519)([._-].*)?"
            + "|.*\\.(env\\.\\w+|tfstate\\..*|tfvars\\.json|secret\\.exs)");

    /**
     * Matches data files whose names suggest secrets. Translations, screens and workflows can have such names too, so
     * the folders below are exempt.
     */
    private static final Pattern DATA_NAMES = Pattern.compile("(auth|token)\\.json"
            + "|((.*[._-])?(secrets?|credentials?|passwords?|(api|access)[_-]?keys?|service[_-]?account(_?key|-key)?)(\\..*)?|client_secret_.*|.*-adminsdk-.*)"
            + "\\.(cfg|conf|csv|edn|ini|json|properties|toml|txt|xml|ya?ml)");

    private static final Set<String> FOLDERS_OF_TEXTS = Set.of(
            "i18n", "l10n", "lang", "layout", "locale", "locales", "templates", "translations", "views", "workflows");

    /**
     * Files with these names describe an account or a step such as "reset password", or point to a secret that is kept
     * elsewhere.
     */
    private static final Pattern ABOUT_SECRETS = Pattern.compile(
            ".*service[_-]?account\\.ya?ml|(.*[._-])?(change|confirm|external|forgot|reset|sealed)[_-]?(password|secret).*");

    /** Build files hold no secret, even in a folder called {@code secrets}, which may be a module of a program. */
    private static final Pattern BUILD_FILE = Pattern.compile(
            "\\.git(ignore|keep)|makefile|dockerfile|build(\\.\\w+)*|(package|tsconfig)\\.json|go\\.mod|pom\\.xml|cargo\\.toml");

    /** Matches what an editor, a file manager or a person adds to the name of a backup. */
    private static final Pattern BACKUP = Pattern.compile(
            "^#|(\\.(backup|bak|dec|decrypted|old|orig|save|swp)|[~#]|( -)? copy( \\d+)?| \\(\\d+\\))$");

    private static final Pattern SAMPLE =
            Pattern.compile("(^|[._-])(dist|examples?|samples?|template|tmpl|tpl)([._-]|$)|\\.pub$"
                    + "|env[._-]defaults?$|\\.schema(\\.|$)");

    /** These endings mark source code and its documentation, which may be about secrets without holding any. */
    private static final Set<String> CODE_ENDINGS = Set.of(
            "c", "cc", "cjs", "cpp", "cs", "css", "dart", "ex", "go", "h", "hpp", "html", "java", "js", "jsx", "kt",
            "md", "mjs", "php", "py", "rb", "rs", "rst", "scala", "svelte", "swift", "tf", "exs", "proto", "ts", "tsx",
            "vue");

    private SecretFiles() {}

    /** {@code path} must be relative to the project's root, because a project may itself be called {@code secrets}. */
    public static boolean looksLikeStore(Path path) {
        String name = BACKUP.matcher(lowerCase(path.getFileName())).replaceAll("");
        if (NAMES.contains(name) || path.endsWith(".docker/config.json") || path.endsWith("gh/hosts.yml")) {
            return true;
        }
        boolean fits = ENDINGS.contains(ending(name))
                || OTHER_NAMES.matcher(name).matches()
                || (isIn(FOLDERS, path)
                        && !BUILD_FILE.matcher(name).matches()
                        && !(name.endsWith(".sh") && isIn(Set.of("src"), path)))
                || (DATA_NAMES.matcher(name).matches()
                        && !isIn(FOLDERS_OF_TEXTS, path)
                        && !ABOUT_SECRETS.matcher(name).matches());
        // Some frameworks keep their secrets as source code, such as .env.local.php.
        return fits && !isSample(path) && (!isCode(path) || name.matches("\\.env\\..*(php|js)|.*\\.secret\\.exs"));
    }

    public static boolean isCode(Path path) {
        return CODE_ENDINGS.contains(ending(lowerCase(path.getFileName())));
    }

    /**
     * The "example" in example.com doesn't make a file a sample. A key file or a Terraform state is never a sample,
     * because it may really be in use whatever its name, as a server's default.key is.
     */
    public static boolean isSample(Path path) {
        String name = lowerCase(path.getFileName()).replace("example.com", "");
        return SAMPLE.matcher(name).find() && !name.matches(".*\\.(key|pem|p12|pfx|jks|tfstate)");
    }

    /** True for a file that holds ordinary settings, such as the program's name, as well as secrets. */
    static boolean mixesSettings(Path path) {
        return lowerCase(path.getFileName())
                .matches(
                        "(.*\\.)?(flask|r)?env(rc|iron)?([._-].*)?|.*(\\.tf(vars|state).*|\\.vars|rc|settings\\.json)");
    }

    private static boolean isIn(Set<String> folders, Path path) {
        for (int i = 0; i < path.getNameCount() - 1; i++) {
            if (folders.contains(lowerCase(path.getName(i)))) {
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
