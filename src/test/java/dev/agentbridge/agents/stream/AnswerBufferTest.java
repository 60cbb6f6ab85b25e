package dev.agentbridge.agents.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnswerBufferTest {
    private final List<AgentEvent> events = new ArrayList<>();
    private final AnswerBuffer answer = new AnswerBuffer(events::add, 10);

    @Test
    void aLongAnswerIsCutButAllOfItIsPassedOn() {
        say("0123456789abc");

        assertThat(answer.text()).isEqualTo("0123456789…");
        assertThat(answer.answerWasCut()).isTrue();
        assertThat(events).containsExactly(new AgentEvent.Text("0123456789abc", true));
    }

    @Test
    void longNarrationCostsTheAnswerNothing() {
        say("0123456789abc");
        say("Done.");
        say(" ");

        assertThat(answer.text()).isEqualTo("Done.");
        assertThat(answer.answerWasCut()).isFalse();
        assertThat(answer.anythingWasCut()).isTrue();
    }

    private void say(String text) {
        byte[] line = Json.object().put("text", text).toString().getBytes(UTF_8);
        answer.say(JsonView.of(line, 0, line.length).get("text"));
        answer.endMessage();
    }
}
