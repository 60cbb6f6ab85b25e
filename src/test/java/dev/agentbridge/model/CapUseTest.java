package dev.agentbridge.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapUseTest {
    @ParameterizedTest
    @CsvSource({"5, on pace", "11, ''", "49, ''", "50, 'at this pace, runs out +20 min'"})
    void twentyMinutesInThePaceWarningStartsAtHalfUsed(int percent, String pace) {
        Instant now = Instant.EPOCH;
        CapUse cap = CapUse.ofPercent("five_hour", percent, now.plus(Duration.ofMinutes(280)));

        assertThat(cap.pace(now, end -> "+" + Duration.between(now, end).toMinutes() + " min"))
                .isEqualTo(pace);
        assertThat(cap.runsOutAt(now).isPresent()).isEqualTo(percent >= 50);
    }
}
