package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.LoginFolder;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.install.Hosts;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.process.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the logins that the user has: each installed CLI's own, and each entry of {@code accounts}. */
final class PlanChecks {
    private final Invocation invocation;
    private final Agents agents;
    private final Hosts hosts;

    PlanChecks(Invocation invocation, ProcessRunner processes, Hosts hosts) {
        this.invocation = invocation;
        this.agents = new Agents(invocation.vendors(), invocation.environment(), processes);
        this.hosts = hosts;
    }

    List<Finding> check() {
        List<AgentHealth> clis = worthShowing(agents.health());
        Set<String> usable = new LinkedHashSet<>();
        clis.stream().filter(PlanChecks::isUsable).forEach(cli -> usable.add(cli.agent()));
        List<Finding> ofAccounts = new ArrayList<>();
        for (Account account : listedAccounts()) {
            ofAccounts.addAll(check(account, usable));
            ofAccounts.addAll(missingFolders(account));
        }
        List<Finding> findings = new ArrayList<>();
        for (AgentHealth cli : clis) {
            findings.add(RuntimeChecks.agent(
                    cli, isNeeded(cli, clis, usable) ? Finding.Level.FAILED : Finding.Level.WARNING));
        }
        findings.addAll(ofAccounts);
        if (usable.size() < 2) {
            findings.add(tooFew(usable, clis));
        }
        return findings;
    }

    /** Leaves out the CLIs that are not installed, unless that is all of them. Any two plans are enough. */
    static List<AgentHealth> worthShowing(List<AgentHealth> clis) {
        List<AgentHealth> installed =
                clis.stream().filter(AgentHealth::installed).toList();
        return installed.isEmpty() ? clis : installed;
    }

    /** True if the user can't do without this CLI's own login, so that a fault in it fails the check. */
    private boolean isNeeded(AgentHealth cli, List<AgentHealth> clis, Set<String> usable) {
        if (cli.isBroken()) {
            return true;
        }
        boolean optional = agents.named(cli.agent()).descriptor().has(Descriptor.Trait.OPTIONAL);
        boolean spare = cli.installed() && optional && clis.size() > 1;
        return !spare && usable.size() < 2 && !usable.contains(cli.agent());
    }

    /** Checks one account, and adds its vendor to {@code usable} if the account can serve a call. */
    private List<Finding> check(Account account, Set<String> usable) {
        Agent agent = agents.on(account);
        if (!agent.installed()) {
            return List.of(Finding.warning(account.label(), "its CLI is not installed", agent.installAdvice()));
        }
        LoginFolder login = Objects.requireNonNull(agent.descriptor().loginFolder());
        Path home = Objects.requireNonNullElse(
                account.loginFolder(), invocation.environment().userHome().resolve(login.usualName()));
        // The CLI is not started for a missing home, because it might create the folder.
        if (!Files.isDirectory(home)) {
            return List.of(Finding.failed(
                    account.label(),
                    "its home, " + home + ", does not exist",
                    "Correct it in config.json, or create the folder and log in. " + agent.howToLogIn()));
        }
        AgentHealth health = agent.health().withAgent(account.label());
        if (isUsable(health)) {
            usable.add(account.vendor());
        }
        List<Finding> findings = new ArrayList<>(List.of(RuntimeChecks.agent(
                health.login() == AgentHealth.Login.NONE ? health.withFix(agent.howToLogIn()) : health,
                Finding.Level.FAILED)));
        Environment environment = agent.cli().environment();
        if (!hosts.isConnected(account.vendor(), environment)) {
            findings.add(Finding.warning(
                    account.label(),
                    agent.descriptor().title()
                            + " can't delegate or hand off on this login, because agent-bridge is not connected in "
                            + home,
                    howToConnect(
                            login,
                            account.loginFolder() == null
                                    ? null
                                    : environment.get(login.variable()).orElseThrow())));
        }
        return findings;
    }

    /** A mistyped folder matches no work, which then runs on another login. */
    private List<Finding> missingFolders(Account account) {
        return agents.accounts().foldersOf(account).stream()
                .filter(folder -> !Files.isDirectory(folder))
                .map(folder -> Finding.warning(
                        account.label(),
                        "its folder " + folder + " does not exist, so it brings no work to this account",
                        "Correct it under \"folders\" in config.json, or remove it."))
                .toList();
    }

    /** {@code home} is null for the vendor's usual folder. */
    private String howToConnect(LoginFolder login, @Nullable String home) {
        String install = invocation.layout().command("install");
        if (home == null) {
            // The launcher would fill in the login of the first install, so the jar is started without it.
            return "Run `java -jar "
                    + Shell.quoteForUser(invocation.layout().jar().toString()) + " install` without " + login.variable()
                    + ".";
        }
        return OperatingSystem.WINDOWS
                ? "Set " + login.variable() + " to " + home + ", and run " + install
                : "Run " + login.variable() + "=" + Shell.quoteForUser(home) + " " + install;
    }

    private Finding tooFew(Set<String> usable, List<AgentHealth> clis) {
        List<String> ways = new ArrayList<>();
        for (Descriptor other : agents.askable()) {
            if (!usable.contains(other.name())) {
                boolean installed = clis.stream()
                        .anyMatch(cli -> cli.installed() && cli.agent().equals(other.name()));
                ways.add("- "
                        + (installed
                                ? "Fix " + other.title() + ", as said above."
                                : other.executable().howToInstall() + ", and log in."));
            }
        }
        String has = usable.isEmpty()
                ? "none of your plans is usable"
                : "only " + agents.named(usable.iterator().next()).descriptor().title() + " is usable";
        return Finding.warning(
                "plans",
                has + ", and it takes two for one to carry on when the other runs out",
                "Add a plan in one of these ways, and then run "
                        + invocation.layout().command("install") + "\n" + String.join("\n", ways));
    }

    private List<Account> listedAccounts() {
        try {
            return agents.accounts().listed();
        } catch (Refusal reportedWithTheSettings) {
            return List.of();
        }
    }

    private static boolean isUsable(AgentHealth cli) {
        return cli.executable() != null
                && Files.isExecutable(cli.executable())
                && cli.login() != AgentHealth.Login.NONE
                && !cli.isBroken();
    }
}
