package dev.agentbridge.cli;

import dev.agentbridge.acp.AcpAgent;
import dev.agentbridge.acp.AcpDoctor;
import dev.agentbridge.acp.AcpDoor;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.config.AcpVariables;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Flag;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * The {@code acp} command. Each flag works by overriding a variable, so that the door and the agents have to read their
 * settings only from the environment.
 */
@Command(
        name = "acp",
        description = AcpCommand.SUMMARY,
        footer = {"  agent-bridge acp --agent {agent2}", "  agent-bridge acp --agent {agent1} --doctor"})
final class AcpCommand implements Callable<Integer> {
    static final String SUMMARY = "Serve the Agent Client Protocol on stdio, for JetBrains IDEs and Zed.";

    private static final List<String> LOG_LEVELS = List.of("silent", "error", "warn", "info", "debug");

    private static final List<Flag> OWN_FLAGS = List.of(
            new Flag("--model", "ID", AcpVariables.MODEL, "The default model."),
            new Flag("--models", "ID,...", AcpVariables.MODELS, "The models in the editor's menu."),
            Flag.toggle("--force", AcpVariables.FORCE, "Edit and run commands without asking."),
            new Flag("--timeout-seconds", "N", AcpVariables.TIMEOUT_SECONDS, "The time limit for one turn."),
            new Flag("--state-dir", "DIR", AcpVariables.STATE_DIR, "Where sessions are kept."),
            new Flag("--temp-dir", "DIR", AcpVariables.TEMP_DIR, "Where a turn's temporary files go."),
            new Flag(
                    "--log-level", "LEVEL", AcpVariables.LOG_LEVEL, "silent, error, warn, info or debug.", LOG_LEVELS));

    private final Invocation invocation;
    private final List<Flag> flags = new ArrayList<>(OWN_FLAGS);
    private CommandSpec spec = CommandSpec.create();
    private String keyAdvice = "The provider's key is taken only from the environment.";

    @Option(names = "--command", paramLabel = "PATH", description = "The agent's executable.")
    private @Nullable String executable;

    @Option(names = "--doctor", description = "Check the set-up and exit. Calls no model.")
    private boolean doctor;

    /** This option exists only to be refused. If it were unknown, picocli's error message would print the key. */
    @Option(
            names = {"--api-key", "--local-agent-api-key"},
            arity = "0..1",
            hidden = true)
    private @Nullable String keyFlag;

    AcpCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    /**
     * Adds the options that depend on the agents. Picocli calls this as it reads the class. The default agent is the
     * one that uses the user's own provider, if there is one.
     */
    @Spec
    void setSpec(CommandSpec command) {
        spec = command;
        String usual = invocation.vendors().agents().get(0).name();
        for (Descriptor agent : invocation.vendors().agents()) {
            if (agent.provider() != null) {
                usual = agent.name();
                flags.addAll(agent.provider().flags());
                keyAdvice = "The provider's key is taken only from "
                        + agent.provider().keyVariable() + ".";
            }
        }
        command.addOption(OptionSpec.builder("--agent")
                .type(String.class)
                .paramLabel("NAME")
                .defaultValue(usual)
                .description(agents() + ", with @ACCOUNT if you like, or auto. Default: " + usual + ".")
                .build());
        flags.forEach(this::addOption);
        command.usageMessage()
                .description(
                        SUMMARY, "Each flag overrides its variable, and each switch has a --no- form. " + keyAdvice);
    }

    @Override
    public Integer call() {
        Target named = WrongUsage.unlessAgent(
                "--agent",
                spec.findOption("--agent").getValue(),
                Vendors.names(invocation.vendors().agents()));
        Target target = named.isAuto() ? invocation.bridge().meantBy(named) : named;
        Descriptor agent =
                Vendors.named(invocation.vendors().agents(), target.agent()).orElseThrow();
        AcpAgent chosen = new AcpAgent(agent, target, named.isAuto());
        if (keyFlag != null) {
            throw new WrongUsage("Other users can see arguments. " + keyAdvice);
        }
        Environment environment = withFlags(agent);
        setLogLevel(environment.get(AcpVariables.LOG_LEVEL).orElse("info").toLowerCase(Locale.ROOT));
        Bridge bridge = invocation.bridges().apply(environment);
        if (doctor) {
            return new AcpDoctor(chosen, environment, bridge, invocation.out()).examine() ? 0 : 1;
        }
        AcpDoor.serve(chosen, environment, invocation.terminal(), bridge);
        return 0;
    }

    private void addOption(Flag flag) {
        OptionSpec.Builder option = OptionSpec.builder(flag.name())
                .type(String.class)
                .description(flag.help() + " (" + flag.variable() + ")");
        if (flag.label().isEmpty()) {
            spec.addOption(option.arity("0..1")
                    .fallbackValue("true")
                    .paramLabel("BOOL")
                    .build());
            spec.addOption(
                    OptionSpec.builder(negated(flag)).arity("0").hidden(true).build());
        } else {
            spec.addOption(option.paramLabel(flag.label()).build());
        }
    }

    private Environment withFlags(Descriptor agent) {
        Environment environment = invocation.environment();
        if (agent.provider() == null) {
            // Inherited values of these variables name a provider's models, which the other agents do not have.
            environment = environment.without(AcpVariables.MODEL).without(AcpVariables.MODELS);
        }
        for (Flag flag : flags) {
            String value = spec.commandLine().getParseResult().hasMatchedOption(negated(flag))
                    ? "false"
                    : spec.findOption(flag.name()).getValue();
            if (value == null) {
                continue;
            }
            if (!flag.choices().isEmpty()) {
                WrongUsage.unlessOneOf(flag.name(), value.toLowerCase(Locale.ROOT), flag.choices());
            }
            environment = environment.with(flag.variable(), value);
        }
        return executable == null
                ? environment
                : environment.with(agent.executable().variable(), executable);
    }

    private String agents() {
        return Excerpts.listed(Vendors.names(invocation.vendors().agents()), "or");
    }

    private static String negated(Flag flag) {
        return "--no-" + flag.name().substring(2);
    }

    /** Sets the log level. A logger reads the property when it is created, so this must run before ours are. */
    private static void setLogLevel(String level) {
        if (!LOG_LEVELS.contains(level)) {
            throw new Refusal(AcpVariables.LOG_LEVEL + " is \"" + level + "\". Set it to one of "
                    + String.join(", ", LOG_LEVELS) + ".");
        }
        System.setProperty("org.slf4j.simpleLogger.log.dev.agentbridge", level.equals("silent") ? "off" : level);
    }
}
