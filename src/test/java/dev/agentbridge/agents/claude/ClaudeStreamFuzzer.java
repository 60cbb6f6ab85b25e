package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AnswerSchema;
import dev.agentbridge.agents.DecoderFuzzing;
import dev.agentbridge.config.Environment;
import dev.agentbridge.fuzz.Playground;
import java.io.IOException;

/** Claude Code's output, read with and without a schema for the answer. */
public final class ClaudeStreamFuzzer {
    private static final Environment HOME = new Playground().sandbox().environment();
    private static final AnswerSchema SCHEMA = AnswerSchema.parse("{\"type\":\"object\",\"minProperties\":1}");

    private ClaudeStreamFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        DecoderFuzzing.check(
                input,
                run -> new ClaudeDecoder(run, new ClaudeResult(run, null, "Log in.", HOME), null, said -> false));
        DecoderFuzzing.check(
                input,
                run -> new ClaudeDecoder(run, new ClaudeResult(run, SCHEMA, "Log in.", HOME), null, said -> false));
    }
}
