package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Executable;
import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.stream.AnswerBuffer;
import dev.agentbridge.config.AcpVariables;
import dev.agentbridge.config.Flag;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentHealth.Login;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The build of Cursor's CLI that sends model requests to the user's own OpenAI-compatible provider. */
public final class AgentLocal implements Agent {
    private static final String KEY = "CURSOR_LOCAL_AGENT_API_KEY";
    private static final Flag URL =
            new Flag("--base-url", "URL", "CURSOR_LOCAL_AGENT_BASE_URL", "Your OpenAI-compatible provider.");
    private static final Flag AUTHLESS = toggle("--authless", "Run without a Cursor login.");
    private static final Flag TRUST = toggle("--trust", "Trust the workspace.");
    private static final Flag APPROVE_MCPS = toggle("--approve-mcps", "Approve MCP servers.");
    private static final Flag DELTAS = toggle("--stream-partial-output", "Stream text in pieces.");
    private static final Flag NO_UPDATE = toggle("--disable-auto-update", "Keep the CLI from updating.");
    private static final Flag SINGLE_TURN = toggle("--single-turn", "Pass --single-turn to the CLI.");
    private static final Flag SANDBOX = new Flag(
            "--sandbox",
            "enabled|disabled",
            "AGENT_LOCAL_SANDBOX",
            "The CLI's sandbox.",
            List.of("enabled", "disabled"));
    private static final Flag STDERR = new Flag(
            "--max-stderr-bytes", "N", "AGENT_LOCAL_MAX_STDERR_BYTES", "How much of the CLI's stderr is kept.");
    private static final List<Flag> FLAGS =
            List.of(URL, AUTHLESS, TRUST, APPROVE_MCPS, DELTAS, NO_UPDATE, SINGLE_TURN, SANDBOX, STDERR);

    private static final String LOG_IN = "Set " + KEY + " and " + URL.variable() + " for your provider.";
    private static final Executable CLI =
            new Executable("agent-local", "AGENT_LOCAL_COMMAND", "Install Cursor Agent Local", List.of());

    public static final Vendor VENDOR = new Vendor(
            Descriptor.named("agent-local", "Cursor Agent Local", CLI)
                    .traits(Set.of(Descriptor.Trait.KEEPS_SESSIONS_BY_FOLDER, Descriptor.Trait.MAY_WRITE_IN_A_READ))
                    .provider(new Descriptor.Provider(URL.variable(), KEY, AUTHLESS.variable(), FLAGS))
                    .build(),
            AgentLocal::new,
            null);

    private final VendorCli cli;

    private AgentLocal(VendorCli cli) {
        this.cli = cli;
    }

    @Override
    public VendorCli cli() {
        return cli;
    }

    /** Lists the models that the user has configured, without asking the provider. Any other id is allowed too. */
    @Override
    public ModelList models() {
        String usual = defaultModel();
        List<String> ids = new ArrayList<>(cli.environment().list(AcpVariables.MODELS));
        if (!ids.contains(usual)) {
            ids.add(0, usual);
        }
        List<ModelList.Model> models = ids.stream()
                .map(id -> new ModelList.Model(id, id, id.equals(usual), false))
                .toList();
        return new ModelList(Status.OK, models, true, null);
    }

    @Override
    public Set<String> inheritedVariables() {
        return variables(/* authless= */ false).keySet();
    }

    @Override
    public AgentHealth health() {
        Login login = cli.environment().get(KEY).isPresent() ? Login.API_KEY : Login.NONE;
        return cli.health(
                CursorLaunch.variables(cli, cli.environment(), Set.of()),
                () -> new VendorCli.LoginReport(login, null, LOG_IN));
    }

    @Override
    public boolean limitsOneModel(String error) {
        return true;
    }

    /** Also reads every setting, so that an invalid value refuses the call before it starts. */
    @Override
    public void check(Brief brief) {
        new ProjectHooks(cli).check(brief.access(), brief.origin());
        new LapsingDenials(cli.environment()).check(brief);
        FLAGS.stream().filter(flag -> flag.label().isEmpty()).forEach(flag -> isOn(flag, false));
        sandbox();
        stderrBytes();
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
        boolean authless = Objects.requireNonNullElse(brief.options().authless(), isOn(AUTHLESS, true));
        // An MCP server's tools can change things, so a read-only run approves MCP servers only if the editor passed
        // some.
        boolean wantsMcps =
                brief.access().mayWrite() || !brief.options().mcpServers().isEmpty();
        CursorLaunch launch = new CursorLaunch(run, cli, "--print")
                .option("--model", Objects.requireNonNullElse(brief.model(), defaultModel()))
                .flag(AUTHLESS.name(), authless)
                .flag(TRUST.name(), isOn(TRUST, true))
                .approveMcps(isOn(APPROVE_MCPS, wantsMcps))
                .flag(NO_UPDATE.name(), isOn(NO_UPDATE, true))
                .flag(SINGLE_TURN.name(), isOn(SINGLE_TURN, false))
                .option(SANDBOX.name(), sandbox());
        for (Path image : launch.images()) {
            launch.option("--image", image.toString());
        }
        run.transcript().hideInAnswer(cli.environment().get(KEY).orElse(""));
        run.transcript().answer().splitThoughts(AnswerBuffer.ThinkTags.ANYWHERE);
        return launch.build(variables(authless), isOn(DELTAS, true), stderrBytes(), LOG_IN);
    }

    private Map<String, String> variables(boolean authless) {
        if (authless) {
            return CursorLaunch.variables(cli, cli.environment(), Set.of(KEY));
        }
        Set<String> logins = new HashSet<>(CursorAgent.KEYS);
        logins.add(KEY);
        // CURSOR_ENABLE_AUTHLESS would turn authless mode back on.
        return CursorLaunch.variables(cli, cli.environment().without("CURSOR_ENABLE_AUTHLESS"), logins);
    }

    private String defaultModel() {
        return cli.environment().get(AcpVariables.MODEL).orElse("gpt-5.5");
    }

    private boolean isOn(Flag toggle, boolean fallback) {
        return cli.environment().flag(toggle.variable(), fallback);
    }

    private @Nullable String sandbox() {
        String sandbox = cli.environment().get(SANDBOX.variable()).orElse(null);
        if (sandbox != null && !SANDBOX.choices().contains(sandbox.toLowerCase(Locale.ROOT))) {
            throw new Refusal(SANDBOX.variable() + " is \"" + sandbox + "\". Set it to enabled or disabled.");
        }
        return sandbox == null ? null : sandbox.toLowerCase(Locale.ROOT);
    }

    private int stderrBytes() {
        return cli.environment().number(STDERR.variable(), 1, 16 << 20).orElse(Launch.STDERR_BYTES);
    }

    /** {@code --single-turn} is set by {@code AGENT_LOCAL_SINGLE_TURN}, and so on. */
    private static Flag toggle(String name, String help) {
        return Flag.toggle(
                name, "AGENT_LOCAL_" + name.substring(2).replace('-', '_').toUpperCase(Locale.ROOT), help);
    }
}
