package dev.agentbridge.agents.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResetTimeTest {
    private static final Instant FRIDAY_NOON = Instant.parse("2026-12-25T12:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            It resets in 5 days. Buy credits for 30 days.  ; 2026-12-30T12:00:00Z
            Resets in 1 day and 3 hours.                   ; 2026-12-26T15:00:00Z
            Try again in 1h30m                             ; 2026-12-25T13:30:00Z
            It renews in an hour.                          ; 2026-12-25T13:00:00Z
            will reset when your cycle ends on 1/17/2027.  ; 2027-01-17T00:00:00.001Z
            Resets at 2027-01-02T03:04:00+01:00            ; 2027-01-02T02:04:00Z
            It resets on January 3rd.                      ; 2027-01-03T00:00:00.001Z
            It resets on 3 Feb 2028 at 14:30.              ; 2028-02-03T14:30:00Z
            resets Dec 29, 12:04am (UTC). Switch models.   ; 2026-12-29T00:04:00Z
            resets 7pm (Europe/Madrid)                     ; 2026-12-25T18:00:00Z
            resets 9am                                     ; 2026-12-26T09:00:00Z
            It resets on Monday at 9:00 AM PT.             ; 2026-12-28T17:00:00Z
            It resets tomorrow.                            ; 2026-12-26T00:00:00.001Z
            Resets in 3h. Need more? Get 7 days free       ; 2026-12-25T15:00:00Z
            Resets in 2 days, or buy a 1 week pass         ; 2026-12-27T12:00:00Z
            Resets in two days.                            ; 2026-12-27T12:00:00Z
            'resets every 7 days; next reset is on Dec 27' ; 2026-12-27T00:00:00.001Z
            It resets every 14 days, next on Dec. 27.      ; 2026-12-27T00:00:00.001Z
            Resets Dec 28 at 3pm CET.                      ; 2026-12-28T14:00:00Z
            Resets Jul 1 at 3pm CEST.                      ; 2027-07-01T13:00:00Z
            Resets Jul 1 at 15:00 BST.                     ; 2027-07-01T14:00:00Z
            Resets at 15:00 UTC+2.                         ; 2026-12-25T13:00:00Z
            Resets at 19:00 GMT+5:30.                      ; 2026-12-25T13:30:00Z
            Resets at 3pm GMT.                             ; 2026-12-25T15:00:00Z
            Resets at 3pm XYZT.                            ;
            It resets soon, and you may upgrade.           ;
            The cycle ends on 12/25/2026.                  ;
            The cycle ends on 31/31/2027.                  ;
            You used it up in 5 days.                      ;
            """)
    void readsEachForm(String said, Instant reset) {
        assertThat(ResetTime.in(said, FRIDAY_NOON)).isEqualTo(reset);
    }
}
