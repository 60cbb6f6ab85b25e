package dev.agentbridge.core.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Disclosures;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the caller's {@code verify} command, under the same process control and environment as an agent. */
public final class Verifier {
    private static final int TAIL_CHARS = 3000;

    private final Environment environment;
    private final ProcessRunner processes;
    private final ChildEnvironment children;
    private final Disclosures disclosures;

    public Verifier(
            Environment environment, ProcessRunner processes, ChildEnvironment children, Disclosures disclosures) {
        this.environment = environment;
        this.processes = processes;
        this.children = children;
        this.disclosures = disclosures;
    }

    CheckResult inWorkspace(Check check, Consumer<String> progress, Cancellation cancellation) {
        return run(check, null, progress, cancellation);
    }

    /** The command is given the copy's paths in place of the workspace's, and its output gets the workspace's back. */
    CheckResult inCopy(Check check, Relocation copy, Consumer<String> progress, Cancellation cancellation) {
        return run(check, copy, progress, cancellation);
    }

    private CheckResult run(
            Check check, @Nullable Relocation copy, Consumer<String> progress, Cancellation cancellation) {
        String commandLine = copy == null ? check.command() : copy.inCopy(check.command());
        progress.accept("verifying: " + Excerpts.oneLine(check.command(), 120));
        Map<String, String> variables = children.of(environment, Set.of());
        Tail tail = new Tail(Redaction.KEYS_ONLY.and(variables, SecretNames::looksSecret));
        Exit exit;
        List<String> hidden;
        try {
            // The check runs what the agent wrote, and the agent reads its output.
            hidden = ChildEnvironment.notPassed(
                    environment, disclosures.variablesHiddenFromAgent(check.agent(), variables.keySet()));
            hidden.forEach(variables::remove);
            List<String> arguments = Shell.arguments(commandLine, environment);
            Path directory = check.agent().directory();
            Command command = copy == null
                    ? new Command(arguments, directory, variables)
                    : new Command(arguments, copy.inCopy(directory), copy.inCopy(variables));
            Supervised process = processes.start(command, tail, new Supervision(TAIL_CHARS, true, leftOver -> false));
            process.closeInput();
            exit = process.await(check.timeout(), cancellation);
        } catch (IOException | Refusal e) {
            Outcome.Verification unstarted = new Outcome.Verification(check.command(), null, "");
            return new CheckResult(
                    Status.VERIFY_FAILED,
                    unstarted,
                    "could not start (" + e.getMessage() + ")",
                    List.of(),
                    withheldNotes());
        }
        String output = shown(tail.text(), check, commandLine);
        return judge(check, exit, copy == null ? output : copy.inOriginal(output), hidden);
    }

    private CheckResult judge(Check check, Exit exit, String output, List<String> hidden) {
        Integer code = exit.cause() == Exit.Cause.EXITED ? exit.code() : null;
        Outcome.Verification verification = new Outcome.Verification(check.command(), code, output);
        if (verification.passed()) {
            return new CheckResult(Status.OK, verification, null, exit.ended(), List.of());
        }
        List<String> notes = new ArrayList<>(hidden.isEmpty() ? List.of() : List.of(hiddenNote(check, hidden)));
        if (exit.cause() == Exit.Cause.CANCELLED) {
            return new CheckResult(Status.CANCELLED, verification, "was cancelled", exit.ended(), notes);
        }
        notes.addAll(withheldNotes());
        String failure = code == null ? "was stopped" : "exited with " + code;
        if (exit.cause() == Exit.Cause.TIMED_OUT) {
            failure = "timed out after " + Excerpts.duration(check.timeout());
        }
        return new CheckResult(Status.VERIFY_FAILED, verification, failure, exit.ended(), notes);
    }

    /**
     * The output is stored, shown to the host and sent back to the agent in a retry, so it is disclosed once for all.
     * It is cut only afterwards, since half of a secret would not be recognised.
     */
    private String shown(String output, Check check, String commandLine) {
        if (output.isEmpty()) {
            return output;
        }
        try {
            DataRules onArrival = check.onArrival();
            Disclosure disclosure = onArrival == null
                    ? disclosures.toAgent(check.agent())
                    : disclosures.toAgent(check.agent(), onArrival);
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

    private static String hiddenNote(Check check, List<String> names) {
        return "Your settings hide these variables from the commands of "
                + check.agent().target().agent()
                + ", and so from the verify command: " + Excerpts.oneLine(String.join(", ", names), 500) + ". "
                + ChildEnvironment.HOW_TO_PASS;
    }

    /** A variable that we withheld as a secret may be why the check failed. */
    private List<String> withheldNotes() {
        return children.withheldNote(environment, "the verify command", name -> false).stream()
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
