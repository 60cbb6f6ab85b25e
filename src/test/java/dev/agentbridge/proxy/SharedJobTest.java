package dev.agentbridge.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Access;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedJobTest {
    private static final Changes UNCHANGED = Changes.NONE;

    @ParameterizedTest
    @CsvSource(useHeadersInDisplayName = true, textBlock = """
            first job,   used tools, client saw the end, next caller, seconds later, is a retry
            RUNNING,     false,      false,              plain,       600,           true
            OK,          true,       true,               plain,       0,             false
            OK,          true,       false,              plain,       0,             true
            OK,          true,       false,              plain,       61,            false
            OK,          true,       true,               sdk-retry,   600,           true
            OK,          true,       true,               claude,      5,             true
            OK,          true,       true,               claude,      61,            false
            FAILED,      true,       true,               plain,       61,            false
            FAILED,      true,       true,               plain,       0,             true
            FAILED,      false,      true,               claude,      0,             true
            FAILED,      false,      true,               sdk-retry,   0,             true
            OK,          false,      false,              plain,       0,             false
            FAILED,      false,      true,               plain,       0,             false
            CANCELLED,   true,       false,              plain,       0,             true
            CANCELLED,   false,      false,              plain,       0,             false
            USAGE_LIMIT, true,       true,               sdk-retry,   0,             true
            USAGE_LIMIT, false,      true,               sdk-retry,   0,             false
            FAILED,      true,       true,               claude-on,   600,           true
            OK,          true,       true,               claude-on,   0,             false
            REFUSED,     false,      true,               claude,      0,             false
            """)
    void tellsARetryFromADeliberateRepeat(
            Status status, boolean usedTools, boolean sawEnding, String kind, int seconds, boolean retry) {
        SharedJob attempt = new SharedJob("job", new AtomicBoolean(usedTools));
        attempt.join();
        attempt.leave(sawEnding, Instant.EPOCH);
        Caller caller = new Caller(
                kind.startsWith("claude") ? "session" : null,
                "",
                kind.equals("sdk-retry"),
                kind.equals("claude-on"),
                false);
        Outcome outcome = new Outcome(
                "job",
                "cursor",
                null,
                null,
                Access.EDIT,
                null,
                Instant.EPOCH,
                Duration.ZERO,
                Ending.builder(status).build(),
                UNCHANGED,
                null,
                List.of(),
                false,
                false,
                false,
                new Outcome.Subject("", "", JobRequest.Role.CALL, null, null, Isolation.NONE, null, List.of(), null),
                null);

        assertThat(attempt.answers(caller, outcome, Instant.EPOCH.plusSeconds(seconds)))
                .isEqualTo(retry);
    }
}
