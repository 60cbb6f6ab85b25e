package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.agents.stream.StreamDecoder;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Exit;
import dev.agentbridge.text.LineReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** What holds for every decoder on any output: it throws nothing, and the run has either an answer or a reason. */
public final class DecoderFuzzing {
    /** Far below the real limit, so that small inputs reach the handling of overlong lines. */
    private static final int LINE_BYTES = 2048;

    private DecoderFuzzing() {}

    public static void check(byte[] stdout, Function<AgentRun, StreamDecoder> decoders) throws IOException {
        Path directory = Path.of("target").toAbsolutePath();
        Brief brief = Brief.builder("agent", "task", directory).build();
        AgentRun run = new AgentRun(
                brief, brief.origin(), new Environment(Map.of(), directory), event -> {}, () -> false, Set.of());
        TempFiles files = run.files();
        try (files) {
            try {
                StreamDecoder decoder = new Strict(decoders.apply(run));
                OutputReader output = new OutputReader(run, decoder);
                LineReader.read(new ByteArrayInputStream(stdout), LINE_BYTES, output);
                String diagnostics = output.close("");
                Ending ending = new RunJudge("agent", run, new Exit(Exit.Cause.EXITED, 0, ""), diagnostics)
                        .ending(decoder.report(diagnostics));
                assertThat(ending.status() == Status.OK ? ending.answer() : ending.error())
                        .as("%s", ending.status())
                        .isNotBlank();
            } finally {
                run.end();
            }
        }
    }

    /** {@link OutputReader} skips a line that makes its decoder throw, which would hide the fault here. */
    private record Strict(StreamDecoder decoder) implements StreamDecoder {
        @Override
        public void event(JsonView event) {
            try {
                decoder.event(event);
            } catch (RuntimeException e) {
                throw new AssertionError("The decoder lost a line: " + event.json(), e);
            }
        }

        @Override
        public void skipped(String head) {
            decoder.skipped(head);
        }

        @Override
        public CliReport report(String diagnostics) {
            return decoder.report(diagnostics);
        }
    }
}
