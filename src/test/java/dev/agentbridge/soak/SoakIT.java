package dev.agentbridge.soak;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class SoakIT {
    @Test
    void aShortSoakBreaksNoInvariant() throws Exception {
        assertThat(Soak.run(1, 120, System.out)).isEmpty();
    }
}
