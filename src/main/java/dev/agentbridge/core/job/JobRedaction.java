package dev.agentbridge.core.job;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import org.jspecify.annotations.Nullable;

/** Hides keys in what leaves the core. Streamed text is left to the doors, since a key can span two pieces. */
record JobRedaction(Redaction redaction) {
    String of(String text) {
        return redaction.hide(text);
    }

    Outcome of(Outcome outcome) {
        Changes changes = outcome.changes();
        Outcome.Verification check = outcome.verification();
        return outcome.with()
                .ending(of(outcome.ending()))
                .changes(changes == null ? null : changes.withPatch(orNull(changes.patch())))
                .verification(check == null ? null : of(check))
                .build();
    }

    AgentEvent of(AgentEvent event) {
        if (event instanceof AgentEvent.ToolStarted started) {
            return new AgentEvent.ToolStarted(of(started.call()));
        }
        if (event instanceof AgentEvent.ToolFinished finished) {
            return new AgentEvent.ToolFinished(of(finished.call()), finished.result(), of(finished.output()));
        }
        if (event instanceof AgentEvent.BackgroundTask task) {
            return new AgentEvent.BackgroundTask(task.id(), of(task.title()), task.progress());
        }
        if (event instanceof AgentEvent.Todos todos) {
            return new AgentEvent.Todos(todos.items().stream()
                    .map(todo -> new AgentEvent.Todo(of(todo.text()), todo.progress()))
                    .toList());
        }
        return event instanceof AgentEvent.Notice notice
                ? new AgentEvent.Notice(of(notice.text()), notice.kind())
                : event;
    }

    Ending of(Ending ending) {
        return ending.with()
                .answer(of(ending.answer()))
                .error(orNull(ending.error()))
                .denied(ending.denied().stream().map(this::of).toList())
                .notes(ending.notes().stream().map(this::of).toList())
                .endedProcesses(ending.endedProcesses().stream()
                        .map(line -> Excerpts.oneLine(of(line), 200))
                        .toList())
                .sources(ending.sources().stream()
                        .map(source -> new Source(of(source.title()), of(source.url())))
                        .toList())
                .build();
    }

    private Outcome.Verification of(Outcome.Verification check) {
        return new Outcome.Verification(of(check.command()), check.exitCode(), of(check.outputTail()));
    }

    private ToolCall of(ToolCall call) {
        ToolCall.Edit edit = call.edit();
        return call.withTitle(of(call.title()))
                .withEdit(edit == null ? null : new ToolCall.Edit(orNull(edit.oldText()), of(edit.newText())));
    }

    private @Nullable String orNull(@Nullable String text) {
        return text == null ? null : of(text);
    }
}
