package dev.agentbridge.install;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Executable;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.agents.host.UsersPlans;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does each step of the set-up for every vendor's host. */
public final class Hosts {

    private final Vendors vendors;
    private final Layout layout;
    private final ProcessRunner processes;
    private final InstallRecord record;
    private final Consent consent;

    public Hosts(Vendors vendors, Layout layout, ProcessRunner processes) throws IOException {
        this.vendors = vendors;
        this.layout = layout;
        this.processes = processes;
        this.record = new InstallRecord(layout.recordFile());
        this.consent = new Consent(vendors, layout, record, agent -> cli(agent).isPresent());
    }

    /** A vendor, its host, and the settings with which that host is set up. */
    private record Hosted(Descriptor vendor, Host host, HostSetup setup) {
        Delegates delegates(UsersPlans plans) {
            return plans.forHost(vendor.name());
        }
    }

    /** Returns the agents whose CLI is installed, in the order in which they are shown. */
    public List<Descriptor> installedAgents() {
        return vendors.askable().stream()
                .filter(agent -> cli(agent).isPresent())
                .toList();
    }

    /** True unless this vendor's program could start us on the login that the environment selects, and doesn't. */
    public boolean isConnected(String vendor, Environment login) {
        return presentHosts().stream()
                .filter(each -> each.vendor().name().equals(vendor))
                .allMatch(each -> each.host().isConnected(each.setup().in(login)));
    }

    /** Checks what is installed, and changes nothing. A host that isn't on this machine is left out. */
    public List<Finding> check() {
        Environment environment = layout.environment();
        Optional<Path> repository =
                Repositories.projectRoot(environment.requireWorkingDirectory(), environment.userHome());
        List<Finding> findings =
                new ArrayList<>(List.of(Step.attempt("launcher", layout.reinstall(), this::checkLauncher)));
        Optional<UsersPlans> plans = readablePlans();
        plans.ifPresent(known -> findings.addAll(PlansReport.of(known, layout)));
        for (Hosted each : presentHosts()) {
            findings.addAll(each.host().check(each.setup(), repository));
            plans.ifPresent(known ->
                    findings.addAll(each.host().checkDelegation(each.setup(), each.delegates(known), repository)));
        }
        return findings;
    }

    /** If {@code directory} is null, sets up the repository around the working directory. */
    public void setUpRepository(@Nullable String directory, Consumer<Finding> report) {
        Environment environment = layout.environment();
        Path home = environment.userHome();
        Path start = environment.resolve(directory == null ? "." : directory, environment.requireWorkingDirectory());
        Path real = Folders.existing(start)
                .orElseThrow(() -> new Refusal(start + " is not a directory. Name the repository to set up."));
        Path root = directory == null ? Repositories.projectRoot(real, home).orElse(real) : real;
        if (Folders.isRootOrHome(root, home)) {
            throw new Refusal(
                    "init sets up one repository, never the home directory or /. Run it in a repository, or name one.");
        }
        try {
            consent.carryOver();
            UsersPlans plans = consent.plans();
            record.put(Section.REPOSITORIES, root, "");
            for (Hosted each : hosts()) {
                each.host().setUpRepository(each.setup(), each.delegates(plans), root, report);
            }
            if (!plans.all().onRequest().isEmpty()) {
                PlansReport.of(plans, layout).forEach(report);
            }
        } catch (IOException e) {
            throw new Refusal("Can't set up " + start + ": " + IoErrors.describe(e));
        }
        if (!Files.exists(layout.launcher())) {
            report.accept(Finding.warning(
                    "launcher",
                    "the server's entry starts " + layout.launcher() + ", which is not installed yet",
                    layout.reinstall()));
        }
    }

    /** Returns the steps that the user must still take after an install. */
    List<String> openSteps(boolean restart) {
        List<String> steps = new ArrayList<>();
        List<String> titles = new ArrayList<>();
        UsersPlans plans = readablePlans().orElse(UsersPlans.none(vendors));
        for (Hosted each : presentHosts()) {
            each.host().openStep(each.setup(), each.delegates(plans)).ifPresent(steps::add);
            titles.add(each.vendor().title());
        }
        if (restart && !titles.isEmpty()) {
            steps.add("Restart " + Excerpts.listed(titles, "and") + ".");
        }
        return steps;
    }

    /** Saves the plans that the user has just chosen. If their settings can't take them, this refuses and changes nothing. */
    void savePlans(List<Target> plans, Consumer<Finding> report) throws IOException {
        if (!plans.isEmpty()) {
            report.accept(new PlanList(vendors, layout).write(plans));
        }
        consent.chose(plans);
    }

    /** Makes the texts and the permissions of every host follow the user's plans. */
    void followPlans(InstallChoices choices, Asker asker, Consumer<Finding> report) throws IOException {
        try {
            consent.carryOver();
        } catch (Refusal unreadable) {
            report.accept(new Finding(
                    choices.changesConsent() ? Finding.Level.FAILED : Finding.Level.WARNING,
                    "plans",
                    "the instructions and permissions were left as they are, because " + unreadable.getMessage(),
                    "Fix that file and run this again."));
            return;
        }
        if (choices.allowsReads() && choices.plans() == null) {
            consent.allowOnlyOther(
                    presentHosts().stream().map(each -> each.vendor().name()).toList());
        }
        UsersPlans plans = consent.plans();
        PlansReport.of(plans, layout).forEach(report);
        for (Hosted each : presentHosts()) {
            Delegates delegates = each.delegates(plans);
            each.host().placeTexts(each.setup(), delegates, report);
            new HostPermissions(each.vendor().name(), each.host(), each.setup(), delegates)
                    .follow(choices, asker, report);
        }
        refreshRepositories(plans, report);
    }

    /** Returns empty if the user's settings can't be read, which another finding reports. */
    private Optional<UsersPlans> readablePlans() {
        try {
            return Optional.of(consent.plans());
        } catch (Refusal unreadable) {
            return Optional.empty();
        }
    }

    /** Reports failures only as warnings, because one repository that can't be written should not fail an upgrade. */
    private void refreshRepositories(UsersPlans plans, Consumer<Finding> report) {
        for (Hosted each : hosts()) {
            for (Path root : record.paths(Section.REPOSITORIES)) {
                try {
                    each.host()
                            .refreshRepository(
                                    each.setup(),
                                    each.delegates(plans),
                                    root,
                                    finding -> report.accept(finding.atWorstAWarning()));
                } catch (IOException | Refusal e) {
                    report.accept(Finding.warning(
                            "repository",
                            root + " was not refreshed: " + e.getMessage(),
                            "Fix that, and run init in that repository."));
                }
            }
        }
    }

    void connect(boolean withPlugins, Consumer<Finding> report) throws IOException {
        for (Vendor vendor : installable()) {
            Executable executable = vendor.descriptor().executable();
            HostSetup setup = setup(vendor);
            if (setup.cli().isPresent()) {
                if (hasUnsharedName(executable, setup.cli().get())) {
                    record.put(Section.CLIS, setup.cli().get(), executable.name());
                }
                report.accept(Finding.ok(executable.name(), setup.cli().get().toString()));
            } else if (!vendor.descriptor().has(Descriptor.Trait.OPTIONAL)) {
                report.accept(Finding.skipped(
                        executable.name(),
                        "not found, so skipped",
                        "To use it, install it or set " + executable.variable() + ", and run this again."));
            }
            if (vendor.host() != null && vendor.host().isPresent(setup)) {
                vendor.host().connect(setup, report);
                vendor.host().setUpPlugin(setup, withPlugins, report);
            }
        }
        for (DefaultLogin login : defaultLogins()) {
            login.remember();
            login.notice().ifPresent(report);
        }
    }

    /** Removes agent-bridge from every host. Returns false if that failed for any of them. */
    boolean disconnect(boolean purge, Consumer<Finding> report) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (Hosted each : hosts()) {
            each.host().disconnect(each.setup(), report.andThen(findings::add));
        }
        for (Path directory : record.paths(Section.DIRECTORIES).stream()
                .sorted(Comparator.reverseOrder())
                .toList()) {
            UserFiles.deleteIfEmpty(directory);
        }
        if (findings.stream().anyMatch(finding -> finding.level() == Finding.Level.FAILED)) {
            return false;
        }
        for (Hosted each : hosts()) {
            each.host().finishUninstall(each.setup(), purge, report);
        }
        return true;
    }

    /** Returns the path of each installed CLI, keyed by the variable that overrides that path. */
    Map<String, Path> clis() {
        Map<String, Path> found = new TreeMap<>();
        for (Vendor vendor : installable()) {
            Executable executable = vendor.descriptor().executable();
            setup(vendor)
                    .cli()
                    .filter(cli -> hasUnsharedName(executable, cli))
                    .ifPresent(cli -> found.put(executable.variable(), cli));
        }
        return found;
    }

    /**
     * Returns the version managers' variables that are set now. An editor that is started from the desktop may lack
     * them.
     */
    Map<String, String> pathVariables() {
        Environment environment = layout.environment();
        Map<String, String> values = new TreeMap<>();
        for (String name : InstallingShell.SHIM_VARIABLES) {
            environment
                    .path(name)
                    .ifPresent(path -> values.put(name, path.normalize().toString()));
        }
        return values;
    }

    /** Returns the default login of each vendor whose program can have several logins. */
    List<DefaultLogin> defaultLogins() {
        return hosts().stream()
                .flatMap(each -> Stream.ofNullable(each.vendor().loginFolder())
                        .map(folder -> new DefaultLogin(each.vendor(), folder, each.host(), each.setup())))
                .toList();
    }

    private Finding checkLauncher() throws IOException {
        if (!layout.isInstalled()) {
            throw new Refusal("not installed under " + layout.state());
        }
        if (!Files.exists(Path.of(layout.start().get(0)))) {
            throw new Refusal("it starts " + layout.start().get(0) + ", which has gone");
        }
        return OperatingSystem.WINDOWS || ClassArchive.isCurrent(layout, record)
                ? Finding.ok("launcher", layout.launcher().toString())
                : Finding.warning(
                        "launcher", "it has no class archive for this Java, so it starts slowly", layout.reinstall());
    }

    private List<Vendor> installable() {
        return vendors.all().stream()
                .filter(vendor -> vendor.host() != null || vendor.descriptor().tool() != null)
                .sorted(Comparator.comparing(vendor -> vendor.descriptor().name()))
                .toList();
    }

    private List<Hosted> hosts() {
        return installable().stream()
                .flatMap(vendor -> Stream.ofNullable(vendor.host())
                        .map(host -> new Hosted(vendor.descriptor(), host, setup(vendor))))
                .toList();
    }

    /**
     * False if the CLI was found under a name that several vendors use. Another vendor's installer may take that name
     * over, so such a path is never remembered.
     */
    private boolean hasUnsharedName(Executable executable, Path cli) {
        return executable.underSharedName(layout.environment()).noneMatch(cli::equals);
    }

    private List<Hosted> presentHosts() {
        return hosts().stream()
                .filter(each -> each.host().isPresent(each.setup()))
                .toList();
    }

    private HostSetup setup(Vendor vendor) {
        return new HostSetup(vendors, layout, record, cli(vendor.descriptor()), processes);
    }

    /**
     * Also looks for the CLI where an earlier install found it, so that an upgrade from a shell that lacks the CLI's
     * variable still finds it.
     */
    private Optional<Path> cli(Descriptor vendor) {
        Executable executable = vendor.executable();
        List<String> remembered = record.paths(Section.CLIS).stream()
                .filter(path -> record.get(Section.CLIS, path).equals(Optional.of(executable.name())))
                .map(Path::toString)
                .toList();
        return executable
                .find(layout.environment(), remembered)
                .map(new InstallingShell(layout.environment())::lasting);
    }

    /** What this install has changed so far, which the program's own files are noted in too. */
    InstallRecord record() {
        return record;
    }
}
