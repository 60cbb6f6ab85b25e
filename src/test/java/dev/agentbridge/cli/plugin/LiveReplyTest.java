package dev.agentbridge.cli.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.FailedWrite;
import org.junit.jupiter.api.Test;

class LiveReplyTest {
    @Test
    void aReceiptFitsTwentyLinesWithItsErrorAndItsNextSteps() {
        assertThat(FailedWrite.ERROR + "\n" + LiveReply.receipt(FailedWrite.outcome(), "\nTo carry on, ask again."))
                .hasLineCount(20)
                .contains("/bridge undo id");
    }
}
