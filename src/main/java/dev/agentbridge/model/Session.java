package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A conversation that can be continued.
 *
 * @param id the id that the vendor's CLI gave it
 * @param account the login that last used it
 * @param requestedModel the id that was passed, since {@code model} may be only a display name
 * @param isolatedJob the id of its last write, if that job worked in a private copy
 * @param sources the folders with rules of their own whose content may be in the conversation
 */
@RecordBuilder
public record Session(
        String id,
        Account account,
        Path directory,
        @Nullable String model,
        @Nullable String requestedModel,
        Instant createdAt,
        Instant lastUsedAt,
        int turns,
        double costUsd,
        @Nullable String isolatedJob,
        List<Path> sources,
        Place place)
        implements SessionBuilder.With {

    /**
     * Where the CLI keeps the conversation, for a CLI that can resume it nowhere else.
     *
     * @param folder where the session began, which may be in a private copy; null if an earlier release stored it
     * @param isBehind true if the conversation has gone on in another session, whose turns this one lacks
     * @param otherJobs the jobs that belong to the conversation although they ran in other sessions
     */
    public record Place(@Nullable Path folder, boolean isBehind, List<String> otherJobs) {
        public static final Place UNKNOWN = new Place(null, false, List.of());
    }

    public String agent() {
        return account.vendor();
    }

    /** Returns empty for a session that an earlier release stored, which may belong to any of its vendor's logins. */
    public Optional<Account> knownAccount() {
        return Optional.of(account).filter(login -> login.loginFolder() != null || place.folder() != null);
    }

    /** Returns the session's account. Releases that stored none always ran on the login that they inherited. */
    public Account accountOr(Account inherited) {
        return knownAccount().orElse(inherited);
    }
}
