package dev.agentbridge.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.secret.Redaction;
import org.junit.jupiter.api.Test;

class LiveTextTest {
    private final LiveText live = new LiveText(Redaction.KEYS_ONLY.forStream());

    @Test
    void messagesAreSeparatedAndTheAnswerIsNotRepeated() {
        String sent = text("Let me look.", true) + text("It is", true) + text(" s", false);

        assertThat(sent + live.finish("Let me look.\nIt is s")).isEqualTo("Let me look.\n\nIt is s");
    }

    @Test
    void anIndentSurvivesAFirstWordThatIsHeldBack() {
        assertThat(text("    c", true) + text("ode", false) + live.finish("    code"))
                .isEqualTo("    code");
    }

    @Test
    void aClientThatJoinedLateGetsTheWholeAnswer() {
        assertThat(live.finish("1. Do it.")).isEqualTo("1. Do it.");
    }

    private String text(String piece, boolean startsMessage) {
        return live.on(new AgentEvent.Text(piece, startsMessage));
    }
}
