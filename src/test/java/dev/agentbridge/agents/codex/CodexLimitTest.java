package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.PaidUsage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CodexLimitTest {
    private static final Instant NOW = Instant.parse("2030-01-01T08:00:20Z");
    private static final Environment UTC =
            new Environment(Map.of("TZ", "UTC"), Path.of("").toAbsolutePath());

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            You’ve hit your usage limit. Try again at 9:37 AM.                                                  | false | 2030-01-01T09:37:00Z
            You've hit your usage limit. Try again in 2 hours 5 minutes.                                        | false | 2030-01-01T10:05:20Z
            You’ve hit your usage limit. Try again at 8:00 AM.                                                  | false | 2030-01-01T08:01:00Z
            You’ve hit your usage limit. Try again at 7:58 AM.                                                  | false |
            You’ve hit your usage limit. Pro is half price until March 3, or try again at Jan 4th, 2030 1:51 PM. | false | 2030-01-04T13:51:00Z
            You’ve hit your usage limit. Pro is half price until March 3, or try again later.                   | false |
            You’ve hit your usage limit for Spark. Switch to another model now, or try again at 9:37 AM.        | true  | 2030-01-01T09:37:00Z
            Error running remote compact task: You’ve hit your usage limit. Try again at 9:37 AM.               | false | 2030-01-01T09:37:00Z
            Your workspace is out of credits. Add credits to continue.                                          | false |
            You hit your spend cap set in your workspace. Increase your spend cap to continue.                  | false |
            Your API project has reached its spend limit.                                                       | false |
            unexpected status 402 Payment Required: Insufficient credits                                        | false |
            stream disconnected before completion: The usage limit has been reached                             | false |
            Quota exceeded. Check your plan and billing details.                                                | false |
            To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.             | false |
            """)
    void eachWordingIsALimit(String message, boolean oneModel, Instant reset) {
        assertThat(CodexLimit.in(message, NOW, UTC)).contains(new CodexLimit(oneModel, reset));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Quota exceeded (os error 122)",
                "exceeded retry limit, last status: 429 Too Many Requests",
                "Selected model is at capacity. Please try a different model.",
                "unexpected status 400: the prompt says Your workspace is out of credits"
            })
    void otherFailuresAreNot(String message) {
        assertThat(CodexLimit.in(message, NOW, UTC)).isEmpty();
    }

    @Test
    void aReplyThatPutsAModelsAllowanceFirstIsNotReadAsThePlans() {
        String small = "{\"limitId\":\"codex_small\",\"primary\":{\"usedPercent\":2,\"windowDurationMins\":300}}";
        String plan = "{\"limitId\":\"codex\",\"primary\":{\"usedPercent\":83,\"windowDurationMins\":300}}";

        assertThat(planIn("{\"rateLimits\":" + small + "}")).isEmpty();
        assertThat(planIn("{\"rateLimits\":" + small + ",\"rateLimitsByLimitId\":{\"codex\":" + plan + "}}"))
                .containsExactly(new CapUse("five_hour", 0.83, null));
    }

    @Test
    void aModelThatGoesOnPastItsOwnAllowanceIsBilledAloneAndNoOtherModelIs() {
        CapsReading row = new CapsReading(
                List.of(),
                List.of(new CapsReading.Allowance("Spark", List.of(new CapUse("five_hour", 1, NOW)))),
                true,
                null);
        AtomicInteger questions = new AtomicInteger();
        PlanMeter meter = new PlanMeter(
                () -> {
                    questions.incrementAndGet();
                    return CapsReading.NONE;
                },
                () -> NOW);

        meter.recorded(row, true, "big");
        assertThat(meter.isOnCredits()).isFalse();
        assertThat(meter.isOnCredits()).isFalse();
        assertThat(questions).hasValue(1);

        meter.recorded(row, true, "spark");
        assertThat(meter.isOnCredits()).isTrue();
        assertThat(meter.billed()).isEqualTo(new PaidUsage(false, NOW, false));
    }

    private static List<CapUse> planIn(String result) {
        byte[] bytes = result.getBytes(UTF_8);
        return CapsReading.inReply(JsonView.of(bytes, 0, bytes.length)).plan();
    }
}
