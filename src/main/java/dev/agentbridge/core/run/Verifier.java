package dev.agentbridge.core.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.CheckSandbox;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.Scratch;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Exit;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.process.Restarts;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.process.Supervision;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LineReader;
import dev.agentbridge.workspace.copy.Copy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the caller's {@code verify} command, under the same process control, environment and confinement as an agent. */
public final class Verifier {
    private static final int TAIL_CHARS = 16_000;

    private final Environment environment;
    private final ProcessRunner processes;
    private final ChildEnvironment children;
    private final Disclosures disclosures;
    private final Agents agents;

    public Verifier(
            Environment environment,
            ProcessRunner processes,
            ChildEnvironment children,
            Disclosures disclosures,
            Agents agents) {
        this.environment = environment;
        this.processes = processes;
        this.children = children;
        this.disclosures = disclosures;
        this.agents = agents;
    }

    CheckResult inWorkspace(Check check, Consumer<String> progress, Cancellation cancellation) {
        return run(check, null, progress, cancellation);
    }

    /** The command is given the copy's paths in place of the workspace's, and its output gets the workspace's back. */
    CheckResult inCopy(Check check, Copy copy, Consumer<String> progress, Cancellation cancellation) {
        return run(check, copy, progress, cancellation);
    }

    private CheckResult run(Check check, @Nullable Copy copy, Consumer<String> progress, Cancellation cancellation) {
        progress.accept("verifying: " + Excerpts.oneLine(check.command(), 120));
        Map<String, String> variables = children.of(environment, Set.of());
        Tail tail = new Tail(Redaction.KEYS_ONLY.and(variables, SecretNames::looksSecret));
        try (Scratch scratch = new Scratch(environment)) {
            // The check runs the agent's code, and the agent reads its output. So a variable that is hidden from the
            // agent must be hidden from the check too.
            List<String> hidden = ChildEnvironment.notPassed(
                    environment, disclosures.variablesHiddenFromAgent(check.agent(), variables.keySet()));
            hidden.forEach(variables::remove);
            try (PlacedCheck placed = place(check, copy, variables, scratch)) {
                Supervised process = processes.start(
                        placed.outer().command(), tail, new Supervision(TAIL_CHARS, true, leftOver -> false));
                process.closeInput();
                Exit exit = process.await(check.timeout(), cancellation);
                if (Objects.equals(exit.code(), 1) && placed.isSandboxFault(tail.text())) {
                    return notRun(check, "Its sandbox failed with \"" + tail.text() + "\"", cancellation);
                }
                String output = shown(tail.text(), check, placed.line());
                return judge(
                        check,
                        placed,
                        exit,
                        copy == null ? output : copy.places().inOriginal(output),
                        hidden,
                        copy);
            }
        } catch (IOException | Refusal e) {
            return notRun(check, String.valueOf(e.getMessage()), cancellation);
        }
    }

    private PlacedCheck place(Check check, @Nullable Copy copy, Map<String, String> variables, Scratch scratch)
            throws IOException {
        CheckSandbox sandbox = new CheckSandbox(agents, check.agent().agentAmong(agents));
        Confinement confinement = check.confinement() != null
                ? check.confinement()
                : sandbox.wanted(check.agent().directory(), check.ofConfinedWrite())
                        .orElse(null);
        if (confinement != null && check.ofConfinedWrite()) {
            confinement = scratch.addedTo(confinement, variables);
        }
        return PlacedCheck.of(check, confinement, copy, variables, sandbox, environment);
    }

    private static CheckResult notRun(Check check, String why, Cancellation cancellation) {
        return new CheckResult(
                cancellation.isCancelled() ? Status.CANCELLED : Status.FAILED,
                new Outcome.Verification(check.command(), null, ""),
                "could not run. " + why.replaceFirst("\\.$", ""),
                List.of(),
                List.of());
    }

    private CheckResult judge(
            Check check, PlacedCheck placed, Exit exit, String output, List<String> hidden, @Nullable Copy copy) {
        Integer code = exit.cause() == Exit.Cause.EXITED ? exit.code() : null;
        Outcome.Verification verification = new Outcome.Verification(placed.line(), code, output);
        List<EndedProcess> found = new Restarts(
                        List.of(placed.line()), placed.inner().environment())
                        .of(exit.ended().stream()
                                .filter(process -> !placed.isSandboxProcess(process.commandLine()))
                                .toList())
                        .stream()
                        .map(process -> copy == null ? process : process.withText(copy.places()::inOriginal))
                        .toList();
        List<EndedProcess> ended =
                found.isEmpty() ? found : disclosureFor(check).ofEnded(found);
        List<String> notes = new ArrayList<>(placed.notes());
        if (verification.passed()) {
            return new CheckResult(Status.OK, verification, null, ended, notes);
        }
        if (!hidden.isEmpty()) {
            notes.add(hiddenNote(check, hidden));
        }
        if (exit.cause() == Exit.Cause.CANCELLED) {
            return new CheckResult(Status.CANCELLED, verification, "was cancelled", ended, notes);
        }
        if (exit.cause() == Exit.Cause.STOPPED) {
            return new CheckResult(
                    Status.INTERRUPTED, verification, "was stopped because agent-bridge shut down", ended, notes);
        }
        notes.addAll(withheldNotes());
        notes.addAll(placed.notesOnFailure());
        String failure = code == null ? "timed out after " + Excerpts.duration(check.timeout()) : "exited with " + code;
        return new CheckResult(Status.VERIFY_FAILED, verification, failure, ended, notes);
    }

    /**
     * Cleans the check's output, once for all its readers: it is stored, shown to the host and sent back to the agent
     * in a retry. It is cut only afterwards, since half of a secret would not be recognised.
     */
    private String shown(String output, Check check, String commandLine) {
        if (output.isEmpty()) {
            return output;
        }
        try {
            Disclosure disclosure = disclosureFor(check);
            String safe = disclosure.of(new Gathered.Quotation(output, List.of(check.command(), commandLine)));
            return Excerpts.tail(safe.stripTrailing(), TAIL_CHARS)
                    + disclosure
                            .list()
                            .map(list -> "\n(agent-bridge withheld from this output: " + list + ".)")
                            .orElse("");
        } catch (Refusal unreadableRules) {
            return "(agent-bridge withheld this output. " + unreadableRules.getMessage() + ")";
        }
    }

    private Disclosure disclosureFor(Check check) {
        DataRules onArrival = check.onArrival();
        return onArrival == null ? disclosures.toAgent(check.agent()) : disclosures.toAgent(check.agent(), onArrival);
    }

    private static String hiddenNote(Check check, List<String> names) {
        return "Your settings hide these variables from the commands of "
                + check.agent().target().agent()
                + ", and so from the verify command: " + Excerpts.oneLine(String.join(", ", names), 500) + ". "
                + ChildEnvironment.HOW_TO_PASS;
    }

    /** A variable that we withheld as a secret may be why the check failed. */
    private List<String> withheldNotes() {
        return children.withheldNote(environment, ChildEnvironment.CHECK, name -> false).stream()
                .toList();
    }

    /** The end of the output, where build tools say what went wrong. */
    private static final class Tail implements LineReader.Handler {
        /** More is kept than is shown, so that a key at the edge is still whole when it is redacted. */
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
