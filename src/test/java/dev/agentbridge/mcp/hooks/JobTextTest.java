package dev.agentbridge.mcp.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Access;
import dev.agentbridge.testing.FailedWrite;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobTextTest {
    @Test
    void aReceiptFitsTwentyLinesFromItsErrorOn() {
        JobText text = new JobText("Cursor", Access.FULL, FailedWrite.outcome());

        assertThat(List.of(text.forUser(), text.forModel()))
                .allSatisfy(shown -> assertThat(shown.substring(shown.indexOf(FailedWrite.ERROR))
                                .lines())
                        .hasSizeBetween(19, 20));
    }
}
