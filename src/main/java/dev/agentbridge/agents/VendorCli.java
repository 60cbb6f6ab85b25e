package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentHealth.Login;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.process.Shell;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a vendor's CLI in one environment, and runs short commands of it, such as {@code --version}. */
public final class VendorCli {
    /** Two probes in a row must fit well within the 60 s that Cursor allows a tool call. */
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(12);

    /** A list of models may hold each one's whole system prompt. */
    private static final int MOST_OUTPUT = 8 << 20;

    private static final Pattern VERSION = Pattern.compile("\\d{1,9}\\.\\d{1,9}[\\w.+-]{0,40}");

    private final Descriptor descriptor;
    private final Environment environment;
    private final ProcessRunner processes;
    private final ChildEnvironment children;
    private final @Nullable String accountName;

    public VendorCli(
            Descriptor descriptor, Environment environment, ProcessRunner processes, ChildEnvironment children) {
        this(descriptor, environment, processes, children, null);
    }

    private VendorCli(
            Descriptor descriptor,
            Environment environment,
            ProcessRunner processes,
            ChildEnvironment children,
            @Nullable String accountName) {
        this.accountName = accountName;
        this.descriptor = descriptor;
        this.environment = environment;
        this.processes = processes;
        this.children = children;
    }

    public Descriptor descriptor() {
        return descriptor;
    }

    public Environment environment() {
        return environment;
    }

    public ProcessRunner processes() {
        return processes;
    }

    ChildEnvironment children() {
        return children;
    }

    public Optional<Path> find() {
        return descriptor.executable().find(environment);
    }

    public String advice() {
        return descriptor.executable().advice(environment);
    }

    /** Returns the variables that the CLI inherits from this environment, in a map that the caller may change. */
    public Map<String, String> variables(Environment from, Set<String> loginVariables) {
        Set<String> needed = new HashSet<>(loginVariables);
        if (descriptor.provider() != null) {
            // The address of the user's own provider may hold a password, and the agent can't work without it.
            needed.add(descriptor.provider().urlVariable());
        }
        Map<String, String> variables = children.of(from, needed);
        variables.put("NO_COLOR", "1");
        variables.put("FORCE_COLOR", "0");
        return variables;
    }

    public RulesFiles rulesFiles() {
        return children.vendors().rulesFiles(environment);
    }

    public Rules userRules() {
        return rulesFiles().user();
    }

    /**
     * True if the user has set {@code paid_usage}. It is false if the user's settings can't be read, because we must
     * not spend money on a guess.
     */
    public boolean allowsPaidUsage() {
        try {
            return userRules().paidUsage();
        } catch (Refusal unreadable) {
            return false;
        }
    }

    /** The folder with the login that the CLI runs on, unless that is the vendor's usual folder. */
    public Optional<Path> unusualLogin() {
        return Optional.ofNullable(descriptor.loginFolder()).flatMap(login -> login.unusualIn(environment));
    }

    Account account() {
        return new Account(descriptor.name(), unusualLogin().orElse(null), accountName);
    }

    /** Returns the same CLI on the login in this folder, which the user's settings call by this name, if by any. */
    VendorCli onLogin(String home, @Nullable String name) {
        Environment selected = Objects.requireNonNull(descriptor.loginFolder()).selecting(home, environment);
        return new VendorCli(descriptor, selected, processes, children, name);
    }

    /** Returns a sentence with the command that logs in the very account that this CLI runs on. */
    public String howToLogIn() {
        LoginFolder login = descriptor.loginFolder();
        String command = descriptor.executable().name() + " " + (login == null ? "login" : login.logIn());
        if (login == null || unusualLogin().isEmpty()) {
            return "Run `" + command + "`.";
        }
        String folder = environment.get(login.variable()).orElseThrow();
        return OperatingSystem.WINDOWS
                ? "Set " + login.variable() + " to " + folder + ", and run `" + command + "`."
                : "Run `" + login.variable() + "=" + Shell.quote(folder) + " " + command + "`.";
    }

    public Path require() {
        return find().orElseThrow(() -> new Refusal(Refusal.Reason.NOT_INSTALLED, advice()));
    }

    /** Reports the CLI's version and login. {@code login} is called only if the CLI is installed and doesn't hang. */
    public AgentHealth health(Map<String, String> variables, Supplier<LoginReport> login) {
        return health(PROBE_TIMEOUT, variables, login);
    }

    AgentHealth health(Duration timeout, Map<String, String> variables, Supplier<LoginReport> login) {
        String agent = descriptor.name();
        Path executable = find().orElse(null);
        if (executable == null) {
            return new AgentHealth(agent, null, null, Login.UNKNOWN, null, advice());
        }
        Printed reply = ask(timeout, variables, "--version");
        if (reply.timedOut()) {
            String fix = "`" + executable + " --version` gave no answer within " + Excerpts.duration(timeout)
                    + ". Run it in a terminal to see why.";
            return new AgentHealth(agent, executable, null, Login.UNKNOWN, null, fix);
        }
        Matcher version = VERSION.matcher(reply.stdout());
        LoginReport found = login.get();
        return new AgentHealth(
                agent,
                executable,
                reply.succeeded() && version.find() ? version.group() : null,
                found.login(),
                found.plan(),
                found.login() == Login.NONE ? found.howToLogIn() : null);
    }

    public Printed ask(Map<String, String> variables, String... arguments) {
        return ask(PROBE_TIMEOUT, variables, arguments);
    }

    /**
     * Runs the CLI outside any repository, with stdin closed. Its stdout goes to a file, because a CLI can cut its
     * output at 8 KiB when it writes to a pipe.
     */
    public Printed ask(Duration timeout, Map<String, String> variables, String... arguments) {
        try (TempFiles files = new TempFiles(environment)) {
            List<String> line = new ArrayList<>(List.of(require().toString()));
            line.addAll(List.of(arguments));
            Path stdout = files.write("stdout", new byte[0]);
            Captured captured =
                    processes.captureTo(stdout, new Command(line, files.directory(), variables), new byte[0], timeout);
            String problem = captured.timedOut() ? "No answer within " + Excerpts.duration(timeout) + ". " : "";
            try (InputStream in = Files.newInputStream(stdout)) {
                return new Printed(
                        captured.succeeded(),
                        captured.timedOut(),
                        TerminalText.plain(new String(in.readNBytes(MOST_OUTPUT), UTF_8)),
                        problem + TerminalText.plain(captured.stderr()));
            }
        } catch (IOException | Refusal e) {
            return new Printed(false, false, "", String.valueOf(e.getMessage()));
        }
    }

    /** How a CLI is logged in, which decides who pays for its runs. */
    public record LoginReport(Login login, @Nullable String plan, String howToLogIn) {}

    /** What a short command printed. Terminal codes have been removed from both texts. */
    public record Printed(boolean succeeded, boolean timedOut, String stdout, String stderr) {
        /** Returns the first JSON object on stdout, skipping any warning before it. */
        public JsonView json() {
            byte[] bytes = stdout.substring(Math.max(0, stdout.indexOf('{'))).getBytes(UTF_8);
            return JsonView.of(bytes, 0, bytes.length);
        }
    }
}
