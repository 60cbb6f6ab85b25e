package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.stream.StreamDecoder;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LineReader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands a CLI's JSON lines to its decoder, and keeps the start of everything else for the error message. */
final class OutputReader implements LineReader.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(OutputReader.class);
    private static final int STRAY_CHARS = 4000;

    private final AgentRun run;
    private final StreamDecoder decoder;
    private final StringBuilder stray = new StringBuilder();
    private final HeapTrimmer heap = new HeapTrimmer();
    private long skippedLines;
    private boolean closed;

    OutputReader(AgentRun run, StreamDecoder decoder) {
        this.run = run;
        this.decoder = decoder;
    }

    @Override
    public synchronized void line(byte[] bytes, int offset, int length) {
        if (closed || run.abortReason() != null) {
            return;
        }
        run.steps().busy();
        heap.passed(length);
        JsonView event = JsonView.of(bytes, offset, length);
        if (event.isObject()) {
            decode(event);
        } else if (stray.length() < STRAY_CHARS && !isTornEvent(bytes, offset, length)) {
            stray.append(new String(bytes, offset, Math.min(length, STRAY_CHARS), UTF_8))
                    .append('\n');
        }
        run.steps().idle();
    }

    @Override
    public synchronized void tooLong(String head) {
        if (!closed && run.abortReason() == null) {
            skippedLines++;
            run.steps().missedLine();
            decoder.skipped(head.replace(" ", ""));
        }
    }

    /** Stops reading, and returns everything that the CLI printed apart from its JSON events. */
    synchronized String close(String stderr) {
        closed = true;
        run.transcript().answer().endMessage();
        if (skippedLines > 0) {
            String count = Excerpts.count(skippedLines, "line");
            run.transcript()
                    .note("Skipped " + count + " of the agent's output, because a line may be at most 16 MB long.");
        }
        return run.transcript()
                .withoutSecrets(
                        TerminalText.plain(stderr.strip() + "\n" + stray).strip());
    }

    private void decode(JsonView event) {
        try {
            decoder.event(event);
        } catch (RuntimeException e) {
            LOG.debug("Skipped a line that could not be decoded", e);
            run.steps().missedLine();
        }
    }

    /**
     * True for the half of an event that a killed CLI leaves behind. It may hold the model's words, which must not be
     * mistaken for an error message from the CLI.
     */
    private static boolean isTornEvent(byte[] bytes, int offset, int length) {
        return length > 1 && bytes[offset] == '{' && bytes[offset + 1] == '"';
    }
}
