package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.stream.AnswerBuffer;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentHealth.Login;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs {@code cursor-agent} on the user's Cursor plan. */
final class CursorAgent implements Agent {
    static final Set<String> KEYS = Set.of("CURSOR_API_KEY", "CURSOR_AUTH_TOKEN");

    /** Cursor doesn't document this flag, so a build may reject it. The run is then started again without it. */
    static final String BACKGROUND_WAIT = "--background-shell-timeout";

    private static final Duration LIST_LIFE = Duration.ofMinutes(5);
    private static final Duration LIST_TIMEOUT = Duration.ofSeconds(40);
    private static final String LOG_IN = "Run `cursor-agent login`, or set CURSOR_API_KEY.";

    private final VendorCli cli;
    private @Nullable ModelList listed;
    private long listedAt;

    CursorAgent(VendorCli cli) {
        this.cli = cli;
    }

    @Override
    public VendorCli cli() {
        return cli;
    }

    /**
     * Callers that arrive together share one listing, even a failed one. Otherwise, if the CLI hung, each of them would
     * wait for the timeout in turn.
     */
    @Override
    public ModelList models() {
        long asked = System.nanoTime();
        synchronized (this) {
            if (listed == null || asked - listedAt > (listed.models().isEmpty() ? 0 : LIST_LIFE.toNanos())) {
                listed = installed()
                        ? ModelListing.read(
                                cli.ask(LIST_TIMEOUT, variables(), "models"),
                                new CursorFailures(
                                        name(), LOG_IN, cli.environment().clock()))
                        : ModelList.unavailable(Status.NOT_INSTALLED, cli.advice());
                listedAt = System.nanoTime();
            }
            return listed;
        }
    }

    @Override
    public Set<String> inheritedVariables() {
        return variables().keySet();
    }

    @Override
    public AgentHealth health() {
        return cli.health(variables(), () -> {
            // With only a key, `status` can say that nobody is logged in although runs work.
            Login login = hasKey() ? Login.API_KEY : login(cli.ask(variables(), "status", "--format", "json"));
            return new VendorCli.LoginReport(login, null, LOG_IN);
        });
    }

    @Override
    public Optional<String> retentionDoubt(@Nullable String model) {
        return ModelListing.retentionDoubt(model, this::models);
    }

    @Override
    public boolean limitsOneModel(String error) {
        return !CursorFailures.coversWholePlan(error);
    }

    @Override
    public void check(Brief brief) {
        new ProjectHooks(cli).check(brief.access(), brief.origin());
        new LapsingDenials(cli.environment()).check(brief);
    }

    @Override
    public List<Denial> usersDenials(Path directory) {
        return new CursorDenials(cli.environment()).outsideProject(directory);
    }

    @Override
    public List<Denial> denialsIn(Path folder) {
        return new CursorDenials(cli.environment()).in(folder);
    }

    @Override
    public Conventions conventions() {
        return new CursorConventions();
    }

    @Override
    public Launch launch(AgentRun run) throws IOException {
        Brief brief = run.brief();
        if (run.rejectedSettings().contains(BACKGROUND_WAIT)) {
            run.transcript()
                    .emit(new AgentEvent.Notice(
                            "Starting again without " + BACKGROUND_WAIT + ", which this build of Cursor's CLI lacks",
                            AgentEvent.Notice.Kind.SETTING_REJECTED));
        }
        CursorLaunch launch = new CursorLaunch(run, cli, "-p")
                .flag("--trust", true)
                .option("--model", brief.model())
                .option(BACKGROUND_WAIT, backgroundWait(run))
                .approveMcps(!brief.options().mcpServers().isEmpty());
        run.transcript().answer().splitThoughts(AnswerBuffer.ThinkTags.AT_START);
        return launch.build(variables(), brief.options().streamText(), Launch.STDERR_BYTES, LOG_IN);
    }

    /**
     * Cursor gives no result while a command that it left in the background lives, and a server never ends. The wait
     * begins when the turn is over, and leaves a test run in the background some time to finish.
     */
    private static @Nullable String backgroundWait(AgentRun run) {
        return run.brief().access().mayWrite() && !run.rejectedSettings().contains(BACKGROUND_WAIT)
                ? String.valueOf(Math.max(1, Math.min(120, run.brief().timeout().toSeconds() / 5)))
                : null;
    }

    private Map<String, String> variables() {
        Map<String, String> variables = CursorLaunch.variables(cli, cli.environment(), KEYS);
        if (hasKey()) {
            variables.put("CURSOR_SKIP_KEYCHAIN", "1");
        }
        return variables;
    }

    private boolean hasKey() {
        return KEYS.stream().anyMatch(name -> cli.environment().get(name).isPresent());
    }

    /**
     * Reads the output of {@code status}. Its exit code is 0 whether or not anyone is logged in, and older builds print
     * a sentence instead of JSON.
     */
    private static Login login(VendorCli.Printed status) {
        JsonView authenticated = status.json().get("isAuthenticated");
        if (authenticated.exists()) {
            return authenticated.isTrue() ? Login.SUBSCRIPTION : Login.NONE;
        }
        String words = (status.stdout() + status.stderr()).toLowerCase(Locale.ROOT);
        if (words.contains("not logged in")) {
            return Login.NONE;
        }
        return words.contains("logged in as") ? Login.SUBSCRIPTION : Login.UNKNOWN;
    }
}
