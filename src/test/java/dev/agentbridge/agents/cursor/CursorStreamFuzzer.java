package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.DecoderFuzzing;
import dev.agentbridge.agents.stream.AnswerBuffer;
import java.io.IOException;
import java.time.Clock;
import java.util.Optional;

/** Cursor's output, read both as a streamed run with think tags and as a plain one. */
public final class CursorStreamFuzzer {
    private static final CursorFailures FAILURES = new CursorFailures("cursor", "Log in.", Clock.systemUTC());

    private CursorStreamFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        DecoderFuzzing.check(input, run -> new CursorDecoder(run, false, FAILURES, Optional.empty()));
        for (AnswerBuffer.ThinkTags tags : AnswerBuffer.ThinkTags.values()) {
            DecoderFuzzing.check(input, run -> {
                run.transcript().answer().splitThoughts(tags);
                return new CursorDecoder(run, true, FAILURES, Optional.empty());
            });
        }
    }
}
