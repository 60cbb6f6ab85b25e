package dev.agentbridge.secret;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretFilesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                ".env",
                "api/.ENV",
                ".env.local",
                ".env.production.local",
                ".env-prod",
                ".env.bak",
                ".env~",
                "prod.env",
                "prod.env.local",
                ".env.local.php",
                ".envrc",
                ".dev.vars",
                "id_rsa",
                "deploy/id_ed25519_ci",
                "tls/example.com.key",
                "default.pem",
                "store.p12",
                ".npmrc",
                ".netrc",
                ".pgpass",
                ".aws/config",
                ".ssh/work",
                ".docker/config.json",
                "secrets/db",
                "secrets.yml",
                "config/secrets.prod.yaml",
                "app-secrets.json",
                ".credentials.json",
                "service-account.json",
                "client_secret_12.apps.json",
                "terraform.tfstate",
                "terraform.tfstate.backup",
                "prod.tfvars",
                "default.tfvars",
                "secrets/default.json",
                "secrets/schema_password.txt",
                ".env copy",
                ".env (1)",
                "#.env#",
                "env.local",
                "prod.example.com.env",
                "secrets.yml.dec",
                "secrets.sh",
                "secrets/prod.sh",
                "config/prod.secret.exs",
                "token.json",
                "api_keys.json",
                "dev_accessKeys.csv",
                ".Renviron",
                ".authinfo",
                "pgpass.conf",
                ".vault_pass.txt",
                ".vault-password",
                "rclone.conf",
                ".config/gh/hosts.yml",
                "db_password.txt",
                "k8s/secret.yaml",
                "templates/.env"
            })
    void aStoreIsKnownByItsName(String path) {
        assertThat(SecretFiles.looksLikeStore(Path.of(path))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ".env.example",
                ".env.sample",
                ".env.local.template",
                ".env.dist",
                ".env.defaults",
                ".env.schema",
                "secrets.schema.json",
                "example.env",
                "secrets.example.yml",
                "terraform.tfvars.example",
                "id_rsa.pub",
                "env.ts",
                "src/env/config.json",
                "test.env.ts",
                ".env.d.ts",
                "secrets.py",
                "secrets/store.go",
                "docs/secrets.md",
                "Credentials.java",
                "password-reset.json",
                "keys.json",
                "token.rs",
                "key",
                "chart/serviceaccount.yaml",
                ".docker/Dockerfile",
                "package.json",
                "locales/en/auth.json",
                "i18n/de/password.json",
                "res/layout/activity_password.xml",
                "mail/reset_password.txt",
                ".github/workflows/scan-secrets.yml",
                "chart/templates/secret.yaml",
                "k8s/external-secret.yaml",
                "src/secrets/rotate.sh",
                "secrets/api.proto",
                "secrets/Makefile",
                "secrets/.gitignore",
                "packages/secrets/package.json",
                "test/secrets/store_test.exs",
                "scripts/rotate-secrets.sh",
                "env.sh"
            })
    void codeAndSamplesAreNot(String path) {
        assertThat(SecretFiles.looksLikeStore(Path.of(path))).isFalse();
    }
}
