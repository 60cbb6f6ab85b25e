package dev.agentbridge.agents;

import java.util.List;

/** The variables that the programs of several vendors need. */
public final class CommonVariables {
    /** Every CLI reaches its API through these. */
    static final List<String> NETWORK = names("""
            HTTPS_PROXY HTTP_PROXY ALL_PROXY NO_PROXY https_proxy http_proxy all_proxy no_proxy
            NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR""");

    /** On Linux, a program finds the desktop's keyring and its own settings through these. */
    public static final List<String> KEYRING =
            names("DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR XDG_CONFIG_HOME XDG_DATA_HOME");

    public static final List<String> AWS = names("""
            AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_CA_BUNDLE
            AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK
            AWS_ROLE_ARN AWS_ROLE_SESSION_NAME AWS_WEB_IDENTITY_TOKEN_FILE
            AWS_CONTAINER_AUTHORIZATION_TOKEN AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE
            AWS_CONTAINER_CREDENTIALS_FULL_URI AWS_CONTAINER_CREDENTIALS_RELATIVE_URI""");

    public static final List<String> GOOGLE_CLOUD =
            names("GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION CLOUDSDK_CONFIG");

    private CommonVariables() {}

    /** Splits a text that lists names with white space between them. */
    public static List<String> names(String text) {
        return List.of(text.split("\\s+", -1));
    }
}
