package dev.agentbridge.agents;

import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Executables;
import dev.agentbridge.process.Exit;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.process.Restarts;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.process.UnfinishedCommand;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs an agent on a brief, from its launch to its ending. */
public final class AgentRunner {
    private static final int SIGTERM_EXIT = 143;
    private static final Duration CANCELLATION_WAIT = Duration.ofMillis(500);

    private final ProcessRunner processes;
    private final Environment environment;

    public AgentRunner(ProcessRunner processes, Environment environment) {
        this.processes = processes;
        this.environment = environment;
    }

    private record Spawned(Ending ending, CliReport.@Nullable FalseStart falseStart) {}

    /**
     * Runs the agent, and reports any failure in the ending instead of throwing. The brief's timeout counts from the
     * start of the CLI.
     */
    public Ending run(Agent agent, Brief brief, Path directory, Observer observer, Cancellation cancellation) {
        if (cancellation.isCancelled()) {
            return Ending.error(Status.CANCELLED, "The job was cancelled before " + agent.name() + " started.");
        }
        try {
            long start = System.nanoTime();
            Set<String> rejected = new HashSet<>();
            boolean retried = false;
            for (Duration left = brief.timeout(); ; ) {
                AgentRun run = new AgentRun(
                        brief, directory, environment, observer, agent.cli()::allowsPaidUsage, Set.copyOf(rejected));
                Spawned spawned = spawn(agent, run, left, observer, cancellation);
                left = brief.timeout().minusNanos(System.nanoTime() - start);
                if (spawned.falseStart() == null || left.isNegative()) {
                    return spawned.ending();
                }
                // A CLI names one rejected setting at a time, so it is started again for each new one.
                String setting = spawned.falseStart().rejectedSetting();
                if (setting == null ? retried : !rejected.add(setting)) {
                    return spawned.ending();
                }
                retried |= setting == null;
            }
        } catch (Refusal e) {
            return Ending.refused(e);
        } catch (IOException | RuntimeException e) {
            LoggerFactory.getLogger(AgentRunner.class).debug("Could not run {}", agent.name(), e);
            // A server that is shutting down starts no more programs, which is no failure of the job.
            return Ending.error(
                    cancellation.isCancelled() ? Status.CANCELLED : Status.FAILED,
                    "Could not run " + agent.name() + ": " + e);
        }
    }

    private Spawned spawn(Agent agent, AgentRun run, Duration timeout, Observer observer, Cancellation cancellation)
            throws IOException {
        try {
            Launch launch = agent.launch(run);
            run.transcript().hide(Redaction.KEYS_ONLY.and(launch.command().environment(), SecretNames::looksSecret));
            OutputReader output = new OutputReader(run, launch.decoder());
            Command command = launch.command();
            observer.on(new AgentEvent.Notice("starting " + agent.name(), AgentEvent.Notice.Kind.LAUNCH));
            Supervised cli = processes.start(
                    new Command(
                            command.arguments(),
                            command.directory(),
                            run.brief().located(command.environment())),
                    output,
                    launch.supervision());
            cli.send(launch.input());
            if (!launch.interactive()) {
                cli.closeInput();
            }
            run.attach(cli);
            Exit exit = withLateCancellation(cli.await(timeout, cancellation), cancellation);
            String diagnostics = output.close(exit.stderr());
            CliReport report = launch.decoder().report(diagnostics);
            Ending ending = new RunJudge(agent.name(), run, exit, diagnostics)
                    .ending(report)
                    .withVisits(run.places().visits())
                    .withEndedProcesses(endedIn(run, exit, command));
            return new Spawned(
                    withWithheldNote(
                            ending.withReopen(reopening(agent, run, ending.sessionId(), command)),
                            agent,
                            command.environment()),
                    report instanceof CliReport.FalseStart falseStart && exit.cause() == Exit.Cause.EXITED
                            ? falseStart
                            : null);
        } finally {
            run.end();
        }
    }

    private static List<EndedProcess> endedIn(AgentRun run, Exit exit, Command command) {
        List<UnfinishedCommand> open = run.shellLines().open();
        return exit.ended().isEmpty() && open.isEmpty()
                ? List.of()
                : new Restarts(run.shellLines().all(), run.brief().located(command.environment()))
                        .of(exit.ended(), open).stream()
                                .map(process -> process.withText(run.transcript()::withoutSecrets))
                                .toList();
    }

    /**
     * Returns the command that opens the run's session as an ordinary conversation. A session from a private copy gets
     * none, because its agent would go on editing the copy, from which nothing lands any more.
     */
    private @Nullable ShellCommand reopening(Agent agent, AgentRun run, @Nullable String session, Command command) {
        Descriptor vendor = agent.descriptor();
        if (vendor.reopening() == null || session == null || run.brief().isolated()) {
            return null;
        }
        String program = command.arguments().get(0);
        String name = vendor.executable().name();
        boolean isOnPath = Executables.find(name, environment)
                .filter(Path.of(program)::equals)
                .isPresent();
        Path login = agent.account().loginFolder();
        return new ShellCommand(
                run.directory().toString(),
                login == null || vendor.loginFolder() == null
                        ? List.of()
                        : List.of(vendor.loginFolder().variable() + "=" + login),
                List.of(isOnPath ? name : program, vendor.reopening(), session));
    }

    /**
     * Adds a note that names the withheld variables, since a missing one may be why the run failed. A run that was
     * cancelled or met a limit gets no note, because no variable can have caused that.
     */
    private Ending withWithheldNote(Ending ending, Agent agent, Map<String, String> given) {
        if (!Set.of(Status.FAILED, Status.TIMED_OUT, Status.AUTH_REQUIRED).contains(ending.status())) {
            return ending;
        }
        String error = Objects.requireNonNullElse(ending.error(), "");
        Optional<String> note = agent.cli()
                .children()
                .withheldNote(
                        environment,
                        agent.name(),
                        name -> Objects.equals(
                                        given.get(name), environment.variables().get(name))
                                || ChildEnvironment.explainsHeldBack(error, name));
        return ending.withNotes(
                Stream.concat(ending.notes().stream(), note.stream()).toList());
    }

    /**
     * Reports a SIGTERM as a cancellation if one follows shortly. A host that cancels a call may signal our whole
     * process tree, so the agent can die before we learn of the cancellation.
     */
    private static Exit withLateCancellation(Exit exit, Cancellation cancellation) {
        boolean terminated = exit.cause() == Exit.Cause.EXITED && Objects.equals(exit.code(), SIGTERM_EXIT);
        return terminated && cancellation.await(CANCELLATION_WAIT)
                ? new Exit(Exit.Cause.CANCELLED, null, exit.stderr(), exit.ended())
                : exit;
    }
}
