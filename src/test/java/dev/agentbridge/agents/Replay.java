package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.stream.StreamDecoder;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Ending;
import dev.agentbridge.process.Exit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/** Feeds lines straight to an agent's decoder, for tests that need too many runs to start a process for each. */
public record Replay(Ending ending, List<AgentEvent> events, boolean turnOver) {
    /** The agent's stand-in must be installed, though it is never started. */
    public static Replay of(Agent agent, Brief brief, List<?> lines, int exitCode) {
        return of(agent, brief, lines, new Exit(Exit.Cause.EXITED, exitCode, ""));
    }

    public static Replay of(Agent agent, Brief brief, List<?> lines, Exit exit) {
        List<AgentEvent> events = new ArrayList<>();
        AgentRun run = new AgentRun(
                brief,
                brief.origin(),
                new Environment(Map.of(), brief.origin()),
                events::add,
                agent.cli()::allowsPaidUsage,
                Set.of());
        TempFiles files = run.files();
        try (files) {
            StreamDecoder decoder = agent.launch(run).decoder();
            OutputReader output = new OutputReader(run, decoder);
            for (Object line : lines) {
                byte[] bytes = line.toString().getBytes(UTF_8);
                output.line(bytes, 0, bytes.length);
            }
            String diagnostics = output.close("");
            Ending ending = new RunJudge(agent.name(), run, exit, diagnostics).ending(decoder.report(diagnostics));
            run.end();
            return new Replay(ending, events, run.isTurnOver());
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Cuts a text at random places, but never inside a character. */
    public static List<String> split(String text, Random random) {
        int[] characters = text.codePoints().toArray();
        List<String> pieces = new ArrayList<>();
        for (int start = 0; start < characters.length; ) {
            int length = Math.min(characters.length - start, 1 + random.nextInt(9));
            pieces.add(new String(characters, start, length));
            start += length;
        }
        return pieces;
    }

    public <T extends AgentEvent> List<T> events(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** All text events, with a bar before each message. */
    public String text() {
        return events(AgentEvent.Text.class).stream()
                .map(text -> (text.startsMessage() ? "|" : "") + text.text())
                .collect(Collectors.joining());
    }

    public String thoughts() {
        return events(AgentEvent.Thought.class).stream()
                .map(AgentEvent.Thought::text)
                .collect(Collectors.joining());
    }
}
