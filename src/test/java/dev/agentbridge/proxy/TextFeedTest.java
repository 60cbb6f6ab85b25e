package dev.agentbridge.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.secret.Redaction;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TextFeedTest {
    private final TextFeed feed = new TextFeed(Redaction.KEYS_ONLY.forStream(), true);

    @Test
    void messagesAreSeparatedAndTheAnswerIsNotRepeated() throws InterruptedException {
        String sent = text("Let me look.", true) + text("It is", true) + text(" s", false);

        assertThat(sent + feed.rest("Let me look.\nIt is s")).isEqualTo("Let me look.\n\nIt is s");
    }

    @Test
    void anIndentSurvivesAFirstWordThatIsHeldBack() throws InterruptedException {
        assertThat(text("    c", true) + text("ode", false) + feed.rest("    code"))
                .isEqualTo("    code");
    }

    @Test
    void aClientThatJoinedLateGetsTheWholeAnswer() {
        assertThat(feed.rest("1. Do it.")).isEqualTo("1. Do it.");
    }

    private String text(String piece, boolean startsMessage) throws InterruptedException {
        feed.on(new AgentEvent.Text(piece, startsMessage));
        return feed.take(Duration.ZERO).text();
    }
}
