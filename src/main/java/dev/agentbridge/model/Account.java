package dev.agentbridge.model;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One login with one vendor. Limits, caps and sessions belong to an account, while rules name vendors. Each vendor has
 * one account at a time, which is the one that its CLI would use in this server's environment.
 *
 * @param loginFolder where the CLI keeps this login; null for the vendor's usual folder
 */
public record Account(String vendor, @Nullable Path loginFolder) {
    public static Account usual(String vendor) {
        return new Account(vendor, null);
    }
}
