package dev.agentbridge.core.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Exit;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.process.Shell;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.process.Supervision;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the caller's {@code verify} command, under the same control and environment as an agent.
 *
 * @param onArrival the rules as they were before the agent could change them; null when no job is running
 */
public record Verifier(
        Environment environment,
        ProcessRunner processes,
        ChildEnvironment children,
        Disclosures disclosures,
        @Nullable DataRules onArrival) {
    private static final int TAIL_CHARS = 3000;
    private static final String CHANGES_STAY = " The changes are kept.";

    public Verifier(
            Environment environment, ProcessRunner processes, ChildEnvironment children, Disclosures disclosures) {
        this(environment, processes, children, disclosures, null);
    }

    Verifier under(DataRules rules) {
        return new Verifier(environment, processes, children, disclosures, rules);
    }

    /** Runs the brief's command within the brief's timeout. */
    Outcome check(Outcome outcome, Brief brief, Path directory, Consumer<String> progress, Cancellation cancellation) {
        String commandLine = Objects.requireNonNull(brief.verify());
        Duration timeout = brief.timeout();
        progress.accept("verifying: " + Excerpts.oneLine(commandLine, 120));
        Map<String, String> variables = children.of(environment, Set.of());
        Tail tail = new Tail(Redaction.KEYS_ONLY.and(variables, SecretNames::looksSecret));
        Exit exit;
        List<String> hidden;
        try {
            // The check runs what the agent wrote, and the agent reads its output.
            hidden = ChildEnvironment.notPassed(
                    environment, disclosures.variablesHiddenFromAgent(brief, variables.keySet()));
            hidden.forEach(variables::remove);
            Command command =
                    new Command(Shell.arguments(commandLine, environment), directory, brief.located(variables));
            Supervised process = processes.start(command, tail, new Supervision(TAIL_CHARS, true, leftOver -> false));
            process.closeInput();
            exit = process.await(timeout, cancellation);
        } catch (IOException | Refusal e) {
            return failed(
                    outcome.withVerification(new Outcome.Verification(commandLine, null, "")),
                    Status.VERIFY_FAILED,
                    "could not start (" + e.getMessage() + ")");
        }
        Integer code = exit.cause() == Exit.Cause.EXITED ? exit.code() : null;
        List<String> ended = Stream.concat(outcome.ending().endedProcesses().stream(), exit.ended().stream())
                .toList();
        Outcome checked = outcome.withEnding(outcome.ending().withEndedProcesses(ended))
                .withVerification(new Outcome.Verification(commandLine, code, shown(tail.text(), brief, commandLine)))
                .plusNotes(
                        hidden.isEmpty() || Objects.equals(code, 0) ? List.of() : List.of(hiddenNote(brief, hidden)));
        return switch (exit.cause()) {
            case CANCELLED -> failed(checked, Status.CANCELLED, "was cancelled");
            case TIMED_OUT -> failed(checked, Status.VERIFY_FAILED, "timed out after " + Excerpts.duration(timeout));
            default ->
                code != null && code == 0
                        ? checked
                        : failed(checked, Status.VERIFY_FAILED, code == null ? "was stopped" : "exited with " + code);
        };
    }

    /** The same in a private copy. The command gets the copy's paths, and the outcome has the original's. */
    Outcome checkIn(
            Relocation places, Outcome outcome, Brief brief, Consumer<String> progress, Cancellation cancellation) {
        String commandLine = Objects.requireNonNull(brief.verify());
        Outcome checked = check(
                outcome,
                brief.withRelocation(places).withVerify(places.inCopy(commandLine)),
                places.inCopy(brief.origin()),
                text -> progress.accept(places.inOriginal(text)),
                cancellation);
        Outcome.Verification check = Objects.requireNonNull(checked.verification());
        return checked.withEnding(checked.ending().withText(text -> text.replace(CHANGES_STAY, "")))
                .withVerification(
                        new Outcome.Verification(commandLine, check.exitCode(), places.inOriginal(check.outputTail())));
    }

    /**
     * The output is stored, shown to the host and sent back to the agent in a retry, so it is disclosed once for all.
     * It is cut only afterwards, since half of a secret would not be recognised.
     */
    private String shown(String output, Brief brief, String commandLine) {
        if (output.isEmpty()) {
            return output;
        }
        try {
            Disclosure disclosure =
                    onArrival == null ? disclosures.toAgent(brief) : disclosures.toAgent(brief, onArrival);
            String safe = disclosure.of(new Gathered.Quotation(output, List.of(commandLine)));
            return Excerpts.tail(safe.stripTrailing(), TAIL_CHARS)
                    + disclosure
                            .list()
                            .map(list -> "\n(agent-bridge withheld from this output: " + list + ".)")
                            .orElse("");
        } catch (Refusal unreadableRules) {
            return "(agent-bridge withheld this output. " + unreadableRules.getMessage() + ")";
        }
    }

    private static String hiddenNote(Brief brief, List<String> names) {
        return "Your settings hide these variables from the commands of " + brief.agent()
                + ", and so from the verify command: " + Excerpts.oneLine(String.join(", ", names), 500) + ". "
                + ChildEnvironment.HOW_TO_PASS;
    }

    private Outcome failed(Outcome outcome, Status status, String how) {
        Optional<String> withheld = status == Status.VERIFY_FAILED
                ? children.withheldNote(environment, "the verify command", name -> false)
                : Optional.empty();
        return outcome.endedAs(status, "The agent finished, but the verify command " + how + "." + CHANGES_STAY)
                .plusNotes(withheld.stream().toList());
    }

    /** The end of the output, where build tools say what went wrong. */
    private static final class Tail implements LineReader.Handler {
        /** More than is shown, so that a key at the edge is still whole when it is redacted. */
        private static final int KEPT = TAIL_CHARS + Redaction.LONGEST_KEY;

        private final StringBuilder text = new StringBuilder();
        private final Redaction redaction;

        Tail(Redaction redaction) {
            this.redaction = redaction;
        }

        @Override
        public void line(byte[] bytes, int offset, int length) {
            int kept = Math.min(length, KEPT);
            add(new String(bytes, offset + length - kept, kept, UTF_8));
        }

        @Override
        public void tooLong(String head) {
            add(head + "…");
        }

        synchronized String text() {
            return redaction.hide(text.toString().stripTrailing());
        }

        private synchronized void add(String line) {
            text.append(line).append('\n');
            if (text.length() > KEPT * 2) {
                text.delete(0, text.length() - KEPT);
            }
        }
    }
}
