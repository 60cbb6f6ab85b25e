package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Says whether an agent's CLI could serve a call. It holds no key and no e-mail address.
 *
 * @param executable null when the CLI was not found
 * @param fix what the user should do if the CLI is missing, is logged out, or is logged in and still can't work
 */
@RecordBuilder
public record AgentHealth(
        String agent,
        @Nullable Path executable,
        @Nullable String version,
        Login login,
        @Nullable String plan,
        @Nullable String fix)
        implements AgentHealthBuilder.With {

    public boolean installed() {
        return executable != null;
    }

    /** True if the CLI is logged in and still can't work. */
    public boolean isBroken() {
        return fix != null && login != Login.NONE && login != Login.UNKNOWN;
    }

    /** How the CLI is logged in, which decides who is billed. */
    public enum Login {
        SUBSCRIPTION,
        API_KEY,
        CLOUD_PROVIDER,
        NONE,
        UNKNOWN
    }
}
