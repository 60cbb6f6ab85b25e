package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.claude.Claude;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.testing.Sandbox;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class VendorCliTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aCliThatHangsIsNamedAndAskedNothingMore() {
        sandbox.claude("exec sleep 600");
        Environment environment = sandbox.environment();
        VendorCli program = new Trial(sandbox, Claude.VENDOR).agent().cli();

        AgentHealth health = program.health(Duration.ofMillis(100), environment.variables(), () -> {
            throw new AssertionError("A second probe would double the wait");
        });

        assertThat(health.installed()).isTrue();
        assertThat(health.fix()).contains("--version` gave no answer within 0.1 s");
    }
}
