package dev.agentbridge.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class VocabularyTest {
    private static final String A_TOOLS_WORD =
            "(?<!-)\\b(cwd|verify|retries)\\b|\\b[a-z]+_[a-z]+\\b|(plan|write) mode|the user";

    @Test
    void noAdviceReachesAPersonInTheWordsOfTheTools() {
        for (Advice advice : Advice.values()) {
            assertThat(Vocabulary.FLAGS.of(advice.toString()))
                    .isNotEqualTo(advice.toString())
                    .doesNotContainPattern(A_TOOLS_WORD);
            assertThat(Vocabulary.SLASH_COMMANDS.of(advice.toString())).doesNotContainPattern(A_TOOLS_WORD);
            assertThat(Vocabulary.CHAT.of(advice.toString())).doesNotContainPattern(A_TOOLS_WORD);
            assertThat(Vocabulary.TOOLS.of(advice.toString())).isEqualTo(advice.toString());
        }
    }

    @Test
    void aQuotationKeepsItsWords() {
        String quotation = " It said:\nRun `agent-bridge status`, " + Advice.USER_CAN_ADD_SETTING + " a card.";

        assertThat(Vocabulary.SLASH_COMMANDS.of(Advice.USER_MUST_ACT + quotation))
                .isEqualTo("needs you to do something before it can work." + quotation);
    }

    @Test
    void thePluginSuggestsOnlyWhatCanBeTypedThere() {
        assertThat(Vocabulary.SLASH_COMMANDS.of(
                        "Run `agent-bridge queue remove q1` or `agent-bridge doctor`. " + Advice.USER_CAN_WAIVE_UNDO))
                .isEqualTo("Run `/bridge queue remove q1` or `agent-bridge doctor`. To write without an undo, set");
    }
}
