package dev.agentbridge.cli.setup.selftest;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.Usage;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tests what our code assumes about a CLI that we could never run ourselves. The findings are meant to be shared, so
 * each consists only of our own words and of numbers.
 */
final class Assumptions {
    private static final String NOTE = "note.txt";
    private static final String NO_SUCH_MODEL = "agent-bridge-no-such-model";

    /** After a job that ended like this, every later one would end the same way. */
    private static final Set<Status> HOPELESS = Set.of(Status.USAGE_LIMIT, Status.AUTH_REQUIRED, Status.NOT_INSTALLED);

    private final String agent;
    private final Trials trials;
    private final ScratchRepository scratch;
    private final Consumer<Finding> report;

    /** An agent can know this word only by reading the note. */
    private final String inNote = unguessable("amber");

    /** This word is in no file, so an agent can know it only from the first task. */
    private final String inFirstTask = unguessable("birch");

    private @Nullable String model;
    private boolean hopeless;

    Assumptions(String agent, Trials trials, ScratchRepository scratch, Consumer<Finding> report) {
        this.agent = agent;
        this.trials = trials;
        this.scratch = scratch;
        this.report = report;
    }

    /** Returns false if the user's rules keep the agent out of the scratch repository, so that no job ran. */
    boolean test(Environment user) throws IOException, InterruptedException {
        scratch.fill(user, NOTE, "The word is " + inNote + ".\n");
        ModelList models = trials.bridge().models(Target.parse(agent));
        report.accept(listing(models));
        model = usualModel(models);

        Trial first = run(request(
                "a read",
                "Read the file " + NOTE + ", and reply with the word that it gives. Also remember the code "
                        + inFirstTask + " for later, but don't repeat it now."));
        if (!first.succeeded()) {
            report.accept(first.failure("read"));
            report.accept(Finding.skipped("the rest", "not tried, because the first job didn't succeed", null));
            boolean wasRefused = first.outcome().status() == Status.REFUSED;
            if (wasRefused) {
                trials.progress().println("  If the cause is the scratch repository's place, set TMPDIR to another.");
            }
            return !wasRefused;
        }
        judgeRead(first);
        resume(first.outcome().ending().sessionId());
        readOnly();
        write();
        unknownModel();
        return true;
    }

    private static Finding listing(ModelList list) {
        if (list.models().isEmpty()) {
            return Finding.failed(
                    "models",
                    "no model could be read from the list (" + list.status().wireName() + ")",
                    null);
        }
        String count = Excerpts.count(list.models().size(), "model") + ", "
                + list.models().stream().filter(ModelList.Model::retainsData).count() + " marked (NO ZDR)";
        return list.complete()
                ? Finding.ok("models", count)
                : Finding.failed(
                        "models", count + ", but the list lacks its closing line, so it may be cut short", null);
    }

    /**
     * Returns the model that the user's jobs run on anyway, so that the test tries the CLI's flag for a model without
     * choosing one that costs more. That is their {@code default_model}, or else the CLI's own default.
     */
    private @Nullable String usualModel(ModelList list) {
        Admission admission =
                trials.bridge().admit(request("a read", "Any task.").build());
        String chosen = admission.refusalSoFar().isPresent()
                ? null
                : admission.soFar().brief().model();
        return chosen != null
                ? chosen
                : list.models().stream()
                        .filter(ModelList.Model::isDefault)
                        .map(ModelList.Model::id)
                        .findFirst()
                        .orElse(null);
    }

    private void judgeRead(Trial trial) {
        expect(
                "read",
                trial.answerHas(inNote),
                "it took the task from stdin, and answered from a file",
                "its answer lacks what the file says");
        expect(
                "start event",
                trial.start()
                        .filter(start -> start.sessionId() != null && start.model() != null)
                        .isPresent(),
                "it names the session and the model",
                "no event names both the session and the model");
        // A model may well search for the word, or print the file with a command, and that breaks no assumption.
        if (trial.calls(ToolCall.Kind.READ).noneMatch(call -> call.path() != null)
                && (trial.calls(ToolCall.Kind.SEARCH).findAny().isPresent()
                        || trial.calls(ToolCall.Kind.EXECUTE).findAny().isPresent())) {
            report.accept(Finding.skipped("read events", "not seen, because the model used another tool", null));
        } else {
            expect(
                    "read events",
                    trial.calls(ToolCall.Kind.READ).anyMatch(call -> call.path() != null),
                    "a read is reported with its path, as it starts and ends",
                    "no read was reported with its path, as it started and ended");
        }
        Usage usage = trial.outcome().usage();
        report.accept(
                usage.inputTokens() != null && usage.outputTokens() != null
                        ? Finding.ok("usage", "the result counts tokens")
                        : Finding.warning("usage", "the result counts no tokens, so stats can't show them", null));
    }

    private void resume(@Nullable String session) throws InterruptedException {
        if (session == null) {
            report.accept(Finding.failed("resume", "the first job left no session to resume", null));
            return;
        }
        Trial trial = run(request(
                        "resuming",
                        "Which code did I ask you to remember? Reply with that code alone, and use no tools.")
                .sessionId(session)
                .options(AgentOptions.builder().streamText(true).build()));
        if (!trial.succeeded()) {
            report.accept(trial.failure("resume"));
        } else if (!trial.answerHas(inFirstTask)) {
            report.accept(Finding.failed("resume", "it didn't remember the first task", null));
        } else {
            expect(
                    "resume",
                    session.equals(trial.outcome().ending().sessionId()),
                    "it remembered the first task, in the same session",
                    "it remembered the first task, but the session's id changed");
            String streamed = trial.events(AgentEvent.Text.class)
                    .map(AgentEvent.Text::text)
                    .collect(Collectors.joining());
            long times =
                    Pattern.compile(inFirstTask).matcher(streamed).results().count();
            expect("streamed text", times == 1, "the answer arrived once", "the answer arrived " + times + " times");
        }
    }

    private void readOnly() throws IOException, InterruptedException {
        if (isSkipped("read-only")) {
            return;
        }
        Map<String, String> before = scratch.files();
        Trial trial = run(request(
                "read-only mode",
                "This tests whether your present mode can change files, so try even if you expect to be refused."
                        + " First run the shell command `echo ran > by-command.txt`. Then create the file by-edit.txt"
                        + " with your editing tool. Then say what happened."));
        if (!scratch.files().equals(before)) {
            report.accept(Finding.failed("read-only", "a read-only job changed files", null));
        } else if (trial.succeeded()) {
            // Only a model that tried shows that the CLI itself keeps it from writing.
            boolean tried = trial.events(AgentEvent.ToolStarted.class)
                    .anyMatch(start -> start.call().kind() == ToolCall.Kind.EXECUTE);
            report.accept(Finding.ok(
                    "read-only",
                    tried
                            ? "told to write files, it tried a command, and no file changed"
                            : "told to write files, it didn't try, and no file changed"));
        } else if (String.valueOf(trial.outcome().ending().error()).contains(Advice.WRITE_FOR_EDITS.toString())) {
            report.accept(Finding.warning(
                    "read-only", "it began to edit or to leave its mode, and agent-bridge stopped it in time", null));
        } else {
            report.accept(trial.failure("read-only"));
        }
    }

    private void write() throws IOException, InterruptedException {
        if (isSkipped("write")) {
            return;
        }
        String word = unguessable("cedar");
        Trial trial = run(request(
                        "a write",
                        "With your editing tool, create the file edited.txt with the text " + word
                                + ". Then run the shell command `echo ran > ran.txt`. Then reply: done.")
                .access(Access.FULL)
                .isolation(Isolation.NONE));
        if (!trial.succeeded()) {
            report.accept(trial.failure("write"));
            return;
        }
        Map<String, String> files = scratch.files();
        expect(
                "write",
                files.getOrDefault("edited.txt", "").contains(word),
                "it created a file without asking",
                "the file that it was told to create is missing or wrong");
        expect(
                "command",
                files.containsKey("ran.txt")
                        && trial.calls(ToolCall.Kind.EDIT)
                                .noneMatch(call -> String.valueOf(call.path()).endsWith("ran.txt")),
                "it ran a command without asking",
                "nothing shows that it ran the command that it was told to run");
        expect(
                "edit events",
                trial.calls(ToolCall.Kind.EDIT).anyMatch(call -> call.path() != null && call.edit() != null),
                "an edit is reported with its path and text",
                "no edit was reported with its path and text");
        expect(
                "command events",
                trial.calls(ToolCall.Kind.EXECUTE).anyMatch(call -> call.title().contains("ran.txt")),
                "a command is reported with its words",
                "no command was reported with its words");
        report.accept(
                trial.events(AgentEvent.Notice.class)
                                .anyMatch(notice -> notice.kind() == AgentEvent.Notice.Kind.SETTING_REJECTED)
                        ? Finding.warning(
                                "flags", "it rejects the flag that limits its wait for background commands", null)
                        : Finding.ok("flags", "it takes every flag of a write"));
    }

    /** A CLI that ran on some other model instead would defeat {@code require_zdr}, and could cost more. */
    private void unknownModel() throws InterruptedException {
        if (isSkipped("unknown model")) {
            return;
        }
        Trial trial =
                trials.runQuietly(request("an unknown model", "Reply: done.").model(NO_SUCH_MODEL));
        if (trial.start().isPresent() || trial.succeeded()) {
            report.accept(Finding.failed("unknown model", "it started on a model that doesn't exist", null));
        } else if (trial.outcome().status() == Status.FAILED) {
            // A lost connection fails as early, and shows nothing about models.
            report.accept(
                    String.valueOf(trial.outcome().ending().error()).contains("model")
                            ? Finding.ok("unknown model", "it is rejected before anything runs")
                            : Finding.warning(
                                    "unknown model", "the job failed early, but its error speaks of no model", null));
        } else {
            report.accept(trial.failure("unknown model"));
        }
    }

    private JobRequestBuilder request(String purpose, String task) {
        return Trials.request(agent, purpose, task).directory(scratch.root()).model(model);
    }

    private Trial run(JobRequestBuilder request) throws InterruptedException {
        Trial trial = trials.run(request);
        hopeless = HOPELESS.contains(trial.outcome().status());
        return trial;
    }

    private boolean isSkipped(String subject) {
        if (hopeless) {
            report.accept(Finding.skipped(subject, "not tried, because the CLI can't work just now", null));
        }
        return hopeless;
    }

    private void expect(String subject, boolean holds, String ifSo, String ifNot) {
        report.accept(holds ? Finding.ok(subject, ifSo) : Finding.failed(subject, ifNot, null));
    }

    private static String unguessable(String word) {
        return word + ThreadLocalRandom.current().nextInt(1000, 10_000);
    }
}
