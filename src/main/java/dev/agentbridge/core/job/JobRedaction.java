package dev.agentbridge.core.job;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;

/** Hides keys in what leaves the core. Streamed text is left to the doors, since a key can span two pieces. */
final class JobRedaction {

    private final Redaction redaction;

    JobRedaction(Redaction redaction) {
        this.redaction = redaction;
    }

    String of(String text) {
        return redaction.hide(text);
    }

    Outcome of(Outcome outcome) {
        Changes changes = outcome.changes();
        Outcome.Verification check = outcome.verification();
        return outcome.with()
                .ending(of(outcome.ending()))
                .changes(changes == null || changes.patch() == null ? changes : changes.withPatch(of(changes.patch())))
                .verification(
                        check == null
                                ? null
                                : new Outcome.Verification(
                                        of(check.command()), check.exitCode(), of(check.outputTail())))
                .build();
    }

    AgentEvent of(AgentEvent event) {
        return event.withText(redaction::hide);
    }

    /** A process's command line is shortened only here, so that a key in it is still whole when it is looked for. */
    Ending of(Ending ending) {
        Ending hidden = ending.withText(redaction::hide);
        return hidden.withEndedProcesses(hidden.endedProcesses().stream()
                .map(process -> new EndedProcess(Excerpts.oneLine(process.commandLine(), 200), process.restart()))
                .toList());
    }
}
