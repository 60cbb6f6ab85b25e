package dev.agentbridge.config;

import java.nio.file.Path;
import java.util.List;

/**
 * One entry of {@code accounts} in the user's settings.
 *
 * @param home the login's folder as the user spelled it, apart from a leading {@code ~}. The spelling matters, because a
 *     CLI may look the login up in the system's keychain by this text
 * @param folders the folders whose work runs on this account
 */
public record ListedAccount(String vendor, String name, String home, List<Path> folders) {
    public Path homeFolder() {
        return Path.of(home).normalize();
    }

    public String label() {
        return vendor + "@" + name;
    }
}
