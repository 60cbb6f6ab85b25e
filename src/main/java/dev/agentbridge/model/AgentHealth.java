package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Whether an agent's CLI could serve a call. Holds no key and no e-mail address.
 *
 * @param executable null when the CLI was not found
 * @param fix what to do when it is missing or logged out, or when it is logged in and still can't work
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

    /** Logged in, and still unable to work. */
    public boolean isBroken() {
        return fix != null && login != Login.NONE && login != Login.UNKNOWN;
    }

    /** Which account pays. */
    public enum Login {
        SUBSCRIPTION,
        API_KEY,
        CLOUD_PROVIDER,
        NONE,
        UNKNOWN
    }
}
