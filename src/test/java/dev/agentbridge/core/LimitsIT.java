package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cursor's server words its own failures, so they are told apart by what they mean. */
class LimitsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            Weekly usage limit reached. It resets in 5 days.      ; usage_limit   ; can work again from ; usage_limit
            You have used all of this week's allowance.           ; usage_limit   ; allowance       ; usage_limit
            big is not included in your weekly usage              ; usage_limit   ; not included    ; ok
            You're out of usage. Switch to Auto.                  ; usage_limit   ; Switch to Auto  ; ok
            Your credits are exhausted.                           ; usage_limit   ; credits         ; ok
            Your session has expired. Please sign in again.       ; auth_required ; agent login     ; ok
            Your last payment failed. Update your credit card.    ; failed        ; the user to act ; ok
            The prompt exceeds the context limit.                 ; failed        ; context limit   ; ok
            Your session has expired. Too bad. Log in again to see your remaining usage. ; auth_required ; agent login ; ok
            Payment failed. Update your card to keep using your remaining credits. ; failed ; the user to act ; ok
            This model cannot be used with privacy mode. Requests are blocked by your admin. ; failed ; the user to act ; ok
            Too many requests. You hit the rate limit.            ; failed        ; rate limit      ; ok
            You have no credits left. Sign in to buy more.        ; usage_limit   ; credits         ; ok
            You're at your weekly limit. Come back on Monday.     ; usage_limit   ; Monday          ; usage_limit
            Your team is over its spending cap.                   ; usage_limit   ; spending cap    ; ok
            Too many requests this week: your weekly quota is exhausted. Resets in 3 days. ; usage_limit ; can work again from ; usage_limit
            Weekly Opus usage limit reached. Resets in two days.  ; usage_limit   ; can work again from ; ok
            Weekly usage limit reached. It resets in 5 days. Switch to Pro+ for more. ; usage_limit ; can work again from ; usage_limit
            """)
    void aDemandStopsWhatItCovers(String demand, String status, String words, String otherModel) {
        sandbox.cursor("if [ $N = 1 ]; then echo " + StandIn.quote("ActionRequiredError: " + demand)
                + " >&2; exit 1; fi\n" + CursorStream.answers("It said ActionRequiredError: " + demand));
        McpClient client = McpClient.startHere(sandbox);

        McpClient.Result first = client.call("ask_cursor", "task", "One.", "model", "big");

        assertThat(first.status()).isEqualTo(status);
        assertThat(first.answer()
                        + client.call("job_result", "job_id", first.jobId(), "view", "receipt")
                                .answer())
                .contains(words);
        assertThat(client.call("ask_cursor", "task", "Two.", "model", "small").status())
                .isEqualTo(otherModel);
    }

    @Test
    void theDefaultModelsLimitIsNotThePlans() {
        StandIn cli = sandbox.cursor(
                "if [ $N = 1 ]; then\n" + CursorStream.hitsLimit() + "fi\n" + CursorStream.answers("Hi."));
        McpClient client = McpClient.startHere(sandbox);

        client.call("ask_cursor", "task", "One.");

        assertThat(client.call("ask_cursor", "task", "Two.").answer()).contains("was not started");
        assertThat(client.call("ask_cursor", "task", "Three.", "model", "small").status())
                .isEqualTo("ok");
        assertThat(cli.calls()).hasSize(2);
    }

    @Test
    void aLimitIsOneSentenceInLocalTime() {
        sandbox.cursor(
                "echo 'ActionRequiredError: Weekly usage limit reached. Resets in 5 days. spendLimits: [50]' >&2; exit 1");
        McpClient.Result limited =
                McpClient.start(sandbox.set("TZ", "Asia/Kathmandu")).call("ask_cursor", "task", "One.");

        String local = OffsetDateTime.parse(limited.meta().get("resetsAt").asText())
                .atZoneSameInstant(ZoneId.of("Asia/Kathmandu"))
                .format(DateTimeFormatter.ofPattern("EEE d MMM HH:mm", Locale.ENGLISH));
        assertThat(limited.answer()).isEqualTo("cursor has hit its usage limit; it can work again from " + local + ".");
        assertThat(limited.text()).doesNotContain("spendLimits");
    }
}
