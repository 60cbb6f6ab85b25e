package dev.agentbridge.store;

import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Visits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of an {@link Ending}. Its {@code answer} is always empty, because the answer has a file of its own.
 */
record EndingRecord(
        Status status,
        String answer,
        @Nullable String error,
        @Nullable String sessionId,
        @Nullable String model,
        UsageRecord usage,
        @Nullable Double sessionCostUsd,
        @Nullable Integer exitCode,
        List<String> denied,
        List<SourceRecord> sources,
        List<String> notes,
        @Nullable Instant limitResetsAt,
        List<CapRecord> caps,
        boolean sessionLost,
        @Nullable List<String> endedProcesses,
        @Nullable List<RestartRecord> restarts,
        @Nullable List<String> limitMessages,
        @Nullable CommandRecord reopen) {

    static EndingRecord of(Ending end) {
        return new EndingRecord(
                end.status(),
                "",
                end.error(),
                end.sessionId(),
                end.model(),
                UsageRecord.of(end.usage()),
                end.sessionCostUsd(),
                end.exitCode(),
                end.denied(),
                end.sources().stream()
                        .map(source -> new SourceRecord(source.title(), source.url()))
                        .toList(),
                end.notes(),
                end.limitResetsAt(),
                end.caps().stream().map(CapRecord::of).toList(),
                end.sessionLost(),
                end.endedProcesses().stream().map(EndedProcess::commandLine).toList(),
                RestartRecord.of(end.endedProcesses()),
                end.limitMessages(),
                end.reopen() == null ? null : CommandRecord.of(end.reopen()));
    }

    Ending read(String wholeAnswer) {
        return new Ending(
                status,
                wholeAnswer,
                error,
                sessionId,
                model,
                usage.read(),
                sessionCostUsd,
                exitCode,
                denied,
                sources.stream()
                        .map(source -> new Source(source.title(), source.url()))
                        .toList(),
                notes,
                limitResetsAt,
                caps.stream().map(CapRecord::read).toList(),
                sessionLost,
                RestartRecord.read(
                        Objects.requireNonNullElse(endedProcesses, List.of()),
                        Objects.requireNonNullElse(restarts, List.of())),
                Objects.requireNonNullElse(limitMessages, List.of()),
                reopen == null ? null : reopen.read(),
                null,
                Footprint.UNKNOWN,
                Visits.NONE,
                null);
    }

    /** The command that starts an ended process again. {@code process} is that one's place in {@code endedProcesses}. */
    record RestartRecord(int process, CommandRecord command) {
        static List<RestartRecord> of(List<EndedProcess> ended) {
            List<RestartRecord> restarts = new ArrayList<>();
            for (int i = 0; i < ended.size(); i++) {
                ShellCommand restart = ended.get(i).restart();
                if (restart != null) {
                    restarts.add(new RestartRecord(i, CommandRecord.of(restart)));
                }
            }
            return restarts;
        }

        static List<EndedProcess> read(List<String> commandLines, List<RestartRecord> restarts) {
            Map<Integer, ShellCommand> commands = new HashMap<>();
            restarts.forEach(
                    restart -> commands.put(restart.process(), restart.command().read()));
            return IntStream.range(0, commandLines.size())
                    .mapToObj(i -> new EndedProcess(commandLines.get(i), commands.get(i)))
                    .toList();
        }
    }

    record CommandRecord(String directory, List<String> variables, List<String> words) {
        static CommandRecord of(ShellCommand command) {
            return new CommandRecord(command.directory(), command.variables(), command.words());
        }

        ShellCommand read() {
            return new ShellCommand(directory, variables, words);
        }
    }

    record SourceRecord(String title, String url) {}
}
