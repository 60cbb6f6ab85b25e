package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.config.Environment;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteBoundsTest {

    @ParameterizedTest
    @CsvSource({
        "/nobody/ann, /nobody/app, /tmp, true",
        "/tmp/nobody, /nobody/app, /tmp, false",
        "/nobody/ann, /tmp/nobody, /tmp, false",
        "/nobody/ann, /nobody/app, /nobody/ann/data, true",
        "/nobody/ann, /nobody/app, /nobody/ann, false",
        "/nobody/ann, /nobody/app, /nobody/app/build, false",
        "/nobody/ann, /nobody/app, /nobody/ann/.agent-bridge/copies, false",
        "/nobody/ann, /nobody/app, /logins/work/hooks, false"
    })
    void aPlaceIsOpenedOnlyIfItHoldsNothingThatMustStayClosed(String home, Path workspace, Path place, boolean opened) {
        WriteBounds bounds =
                new WriteBounds(new Environment(Map.of("HOME", home), workspace), workspace, Path.of("/logins/work"));

        assertThat(bounds.mayOpen(place)).isEqualTo(opened);
    }
}
