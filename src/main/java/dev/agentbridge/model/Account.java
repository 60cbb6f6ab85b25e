package dev.agentbridge.model;

import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One login with one vendor. Limits, caps, sessions and statistics belong to an account, while rules name vendors.
 *
 * @param loginFolder where the CLI keeps this login; null for the vendor's usual folder
 * @param name what the user calls it in their settings, such as {@code work}; null if they haven't listed it
 */
public record Account(
        String vendor, @Nullable Path loginFolder, @Nullable String name) {
    public Account(String vendor, @Nullable Path loginFolder) {
        this(vendor, loginFolder, null);
    }

    public static Account usual(String vendor) {
        return new Account(vendor, null);
    }

    /** True if this is the vendor's usual login and has no name, so that the vendor's name says everything. */
    public boolean isPlain() {
        return loginFolder == null && name == null;
    }

    /** Compares the logins themselves, since the user may have renamed an account or listed it only lately. */
    public boolean isSameLogin(Account other) {
        return vendor.equals(other.vendor) && Objects.equals(loginFolder, other.loginFolder);
    }

    /** Returns {@code vendor@name}, or only the vendor if the account has no name. */
    public String label() {
        return new Target(vendor, name, null).plan();
    }
}
