package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AnswerSchema;
import dev.agentbridge.agents.DecoderFuzzing;
import java.io.IOException;
import java.time.Clock;

/** Claude Code's output, read with and without a schema for the answer. */
public final class ClaudeStreamFuzzer {
    private static final AnswerSchema SCHEMA = AnswerSchema.parse("{\"type\":\"object\",\"minProperties\":1}");

    private ClaudeStreamFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        DecoderFuzzing.check(
                input,
                run -> new ClaudeDecoder(
                        run, new ClaudeResult(run, null, "Log in.", Clock.systemUTC()), null, said -> false));
        DecoderFuzzing.check(
                input,
                run -> new ClaudeDecoder(
                        run, new ClaudeResult(run, SCHEMA, "Log in.", Clock.systemUTC()), null, said -> false));
    }
}
