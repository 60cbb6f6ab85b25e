package dev.agentbridge.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallerTest {
    @ParameterizedTest
    @CsvSource({"600, 0, 599, 2500", "600, 2, 600, 4000", "600, 9, 600, 10000", "600, 0, 30, 0", "'', '', 600, 0"})
    void onlyAnSdkAtItsTimeOutIsWaitedFor(String timeout, String retries, int waitedSeconds, int millis) {
        Headers headers = new Headers();
        headers.set("X-Stainless-Timeout", timeout);
        headers.set("X-Stainless-Retry-Count", retries);

        assertThat(Caller.timeToComeBack(headers, Duration.ofSeconds(waitedSeconds)))
                .hasMillis(millis);
    }
}
