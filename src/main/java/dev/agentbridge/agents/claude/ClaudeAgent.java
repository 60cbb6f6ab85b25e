package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.AnswerSchema;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.WriteSandbox;
import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentHealth.Login;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Confinement;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Runs {@code claude} as an agent, on the user's own login.
 */
final class ClaudeAgent implements Agent {

    private static final List<String> FAMILIES = List.of("Sonnet", "Opus", "Haiku", "Fable");
    private static final Map<String, String> SWITCHES = Map.of(
            // A background command would keep the CLI alive long after its answer.
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1",
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1",
            "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1",
            // This makes Claude use the TodoWrite tool, which reports the whole to-do list each time.
            "CLAUDE_CODE_ENABLE_TASKS", "0");

    private final VendorCli cli;
    /** True until the CLI turns out to be too old for {@link ClaudeArguments#CONFIG_ROOT}. */
    private volatile boolean hasConfigRoot = true;

    ClaudeAgent(VendorCli cli) {
        this.cli = cli;
    }

    @Override
    public VendorCli cli() {
        return cli;
    }

    /**
     * The CLI can't list its models, so we list aliases that follow its releases. It accepts any full model name too.
     */
    @Override
    public ModelList models() {
        List<ModelList.Model> aliases = FAMILIES.stream()
                .map(label -> new ModelList.Model(label.toLowerCase(Locale.ROOT), label, false, false))
                .toList();
        return new ModelList(Status.OK, aliases, true, null);
    }

    @Override
    public Set<String> inheritedVariables() {
        return usersLogin().variables().keySet();
    }

    @Override
    public AgentHealth health() {
        try {
            ClaudeLogin login = usersLogin();
            return cli.health(login.variables(), login::account);
        } catch (Refusal e) {
            return new AgentHealth(name(), cli.find().orElse(null), null, Login.UNKNOWN, null, e.getMessage());
        }
    }

    @Override
    public boolean tellsCaps() {
        return true;
    }

    @Override
    public List<CapUse> caps(Duration timeout) {
        try {
            return installed() ? ClaudeCaps.ask(cli, timeout) : List.of();
        } catch (IOException | Refusal e) {
            LoggerFactory.getLogger(ClaudeAgent.class).debug("Could not ask for the caps", e);
            return List.of();
        }
    }

    @Override
    public boolean runsOnPlan() {
        return usersLogin().isOnPlan();
    }

    @Override
    public boolean limitsOneModel(String error) {
        return Pattern.compile("(?i)\\b(" + String.join("|", FAMILIES) + ")\\b[\\w .]{0,20} limit")
                .matcher(error)
                .find();
    }

    @Override
    public String modelFamily(String model) {
        return FAMILIES.stream()
                .map(family -> family.toLowerCase(Locale.ROOT))
                .filter(model.toLowerCase(Locale.ROOT)::contains)
                .findFirst()
                .orElse(model);
    }

    @Override
    public void check(Brief brief) {
        AgentOptions options = brief.options();
        if (options.maxBudgetUsd() != null && options.maxBudgetUsd().signum() <= 0) {
            throw new Refusal("max_budget_usd must be more than 0.");
        }
        UserSettings settings = RunSettings.read(cli, brief).files();
        new ClaudeLogin(cli, settings).checkDestination();
    }

    @Override
    public Predicate<String> hiddenVariables(Path directory) {
        return new ClaudeDenials(cli.environment()).variables(directory)::contains;
    }

    @Override
    public Optional<Confinement> confinement(Path directory) {
        return ClaudeConfinement.of(cli.environment(), directory, false);
    }

    @Override
    public Optional<WriteSandbox> writeSandbox() {
        return OperatingSystem.WINDOWS ? Optional.empty() : Optional.of(new ClaudeSandbox(cli));
    }

    @Override
    public List<Denial> usersDenials(Path directory) {
        return new ClaudeDenials(cli.environment()).outsideProject(directory);
    }

    @Override
    public List<Denial> denialsIn(Path folder) {
        return new ClaudeDenials(cli.environment()).in(folder);
    }

    @Override
    public Conventions conventions() {
        return new ClaudeConventions(cli.environment(), hasConfigRoot);
    }

    @Override
    public Launch launch(AgentRun run) throws IOException {

        Brief brief = run.brief();
        RunSettings settings = RunSettings.read(cli, brief);
        settings.hideOurCopies(run, cli.environment());
        settings.hooks().restrict(run, settings.restrictions());
        ClaudeLogin login = new ClaudeLogin(cli, settings.files());
        login.checkDestination();
        Map<String, String> variables = login.variables();
        // The default of ten retries takes three minutes to report a bad key.
        variables.putIfAbsent("CLAUDE_CODE_MAX_RETRIES", "3");
        variables.putAll(SWITCHES);
        boolean gitIsInert =
                !brief.access().mayWrite() && new InertGit(cli.environment(), cli.processes()).apply(run, variables);
        UserServers servers = UserServers.find(run, cli, settings.files());
        boolean withConfigRoot = hasConfigRoot;
        RunSkills skills = RunSkills.of(run, settings.files(), withConfigRoot);
        ToolPermissions permissions =
                new ToolPermissions(brief, run.attended(), gitIsInert, skills.any(), servers, settings.restrictions());
        if (brief.confined()) {
            settings.confine(run, servers, variables);
        }
        if (brief.access().mayWrite() && settings.sandbox().isOn()) {
            run.expect(ClaudePlaceholders.of(run, settings, cli.environment()));
        }
        AnswerSchema schema = AnswerSchema.of(brief);
        ClaudeArguments.Built line =
                new ClaudeArguments(run, cli, settings, skills, variables).build(permissions, schema, withConfigRoot);
        Launch launch = new Launch(
                new Command(line.arguments(), run.directory(), variables),
                ClaudeInput.userMessage(brief, skills.call().orElse("")),
                permissions.forwarded() || permissions.gated(),
                Launch.SPARING_NONE,
                new ClaudeDecoder(
                        run,
                        new ClaudeResult(run, schema, login.advice(), cli.environment()),
                        permissions.gated() ? new ReadOnlyGate(run, servers.names()) : null,
                        this::lacksConfigRoot));
        return SettingsWatch.over(launch, run, line.settings());
    }

    private ClaudeLogin usersLogin() {
        return new ClaudeLogin(cli, new UserSettings(cli.environment()));
    }

    /** True if the CLI has refused that flag. Later runs then go without it. */
    private boolean lacksConfigRoot(String said) {
        boolean lacks = said.contains("unknown option '" + ClaudeArguments.CONFIG_ROOT);
        if (lacks) {
            hasConfigRoot = false;
        }
        return lacks;
    }
}
