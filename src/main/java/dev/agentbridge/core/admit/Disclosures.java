package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.secret.Redaction;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Disclosure} for each reader: an agent that we start, or the host that reads our reply. */
public final class Disclosures {
    private final Agents agents;
    private final RulesFiles rulesFiles;
    private final Redaction keys;
    private final Environment environment;

    public Disclosures(Environment environment, Agents agents, RulesFiles rulesFiles, Redaction keys) {
        this.environment = environment;
        this.agents = agents;
        this.rulesFiles = rulesFiles;
        this.keys = keys;
    }

    /** Judges text for an agent, by the rules as they are now. */
    public Disclosure toAgent(Recipient recipient) {
        return toAgent(recipient, new DataRules(rulesFiles.user(), List.of()));
    }

    /** Judges text for an agent, by the rules as they are now and also as they were when the job arrived. */
    public Disclosure toAgent(Recipient recipient, DataRules onArrival) {
        Agent agent = recipient.agentAmong(agents);
        String model = onArrival.withDefaultModel(recipient.target()).model();
        return make(
                agent.name(),
                new FileRules.Reader(agent, model, deniers(agent, recipient.host())),
                onArrival,
                recipient.directory());
    }

    /** Judges text that goes back to a host about the work in that directory. */
    public Disclosure toHost(String host, Path directory) {
        return toCaller(null, host, directory, new DataRules(rulesFiles.user(), List.of()));
    }

    /**
     * Judges a job's patch or output for whoever called us. The caller may be a model whose settings we can't read, so
     * whatever is denied to the job's agent is withheld from the caller too.
     */
    public Disclosure toCaller(Outcome job, @Nullable String host) {
        Path directory = Objects.requireNonNull(job.directory());
        // A second opinion's job names several agents, and a later release may have stored one that this one lacks.
        Agent agent = agents.names().contains(job.agent()) ? agents.of(job.target(), job.account(), directory) : null;
        return toCaller(agent, host, directory, new DataRules(rulesFiles.user(), List.of()));
    }

    /** Judges a running job's patch for its caller, by the rules as they were when the job arrived too. */
    public Disclosure toCaller(Brief brief, DataRules onArrival) {
        return toCaller(agents.of(brief), brief.host(), brief.origin(), onArrival);
    }

    /** Judges text for a reader that isn't known, so every agent's denials count. */
    public Disclosure toAnyone(Path directory) {
        List<Agent> all = agents.onEveryAccount();
        return make(
                "this reply",
                new FileRules.Reader(null, null, all),
                new DataRules(rulesFiles.user(), List.of()),
                directory);
    }

    /**
     * Picks the files that at least one agent may not get. A copy needs that, since a fallback may bring any agent into
     * it.
     */
    public Predicate<Path> withheldFromAnyAgent(Path directory) {
        DataRules rules = new DataRules(rulesFiles.user(), List.of());
        List<FileRules> each = agents.onEveryAccount().stream()
                .map(agent -> new FileRules.Reader(null, null, List.of(agent)))
                .map(reader -> new FileRules(reader, rulesFiles, rules, directory, environment.userHome()))
                .toList();
        return file -> each.stream().anyMatch(reader -> withholds(reader, file));
    }

    /** Returns those of these variables that the user's settings hide from that agent's commands. */
    public List<String> variablesHiddenFromAgent(Recipient recipient, Collection<String> names) {
        return names.stream()
                .filter(recipient.agentAmong(agents).hiddenVariables(recipient.directory()))
                .toList();
    }

    /** If an agent's settings can't be read, that agent never starts, so they must not get in the way of the others. */
    private static boolean withholds(FileRules reader, Path file) {
        try {
            reader.requireReadable();
        } catch (Refusal neverStarts) {
            return false;
        }
        try {
            return reader.ofFile(file).isPresent();
        } catch (Refusal mayBeDenied) {
            return true;
        }
    }

    private Disclosure toCaller(@Nullable Agent agent, @Nullable String host, Path directory, DataRules onArrival) {
        return make("this reply", new FileRules.Reader(null, null, deniers(agent, host)), onArrival, directory);
    }

    /**
     * True if a host may read this job. It may if it asked for the job, or if it works in the same repository, since
     * the user then chose to open that repository in it. A job of another repository is shown only if the rules there
     * allow the host.
     */
    public boolean mayShow(Outcome job, @Nullable String host, Path hostsDirectory) {
        return host == null
                || host.equals(job.subject().host())
                || mayShow(
                        Stream.concat(Stream.ofNullable(job.directory()), job.subject().sources().stream())
                                .toList(),
                        host,
                        hostsDirectory);
    }

    boolean mayShow(List<Path> origins, String host, Path hostsDirectory) {
        try {
            return origins.stream()
                    .flatMap(Folders::upFrom)
                    .filter(folder -> !hostsDirectory.startsWith(folder))
                    .flatMap(folder -> rulesFiles.in(folder).stream())
                    .allMatch(rules -> rules.allows(host));
        } catch (Refusal unreadableRules) {
            return false;
        }
    }

    private Disclosure make(String name, FileRules.Reader reader, DataRules onArrival, Path directory) {
        return new Disclosure(
                name,
                new FileRules(reader, rulesFiles, onArrival, directory, environment.userHome()),
                keys,
                environment);
    }

    /**
     * Returns the agents whose denials apply: the one that works, on its account, and the callers, on theirs. A host
     * that runs us in its shell is a caller too, which only the variables show.
     */
    private List<Agent> deniers(@Nullable Agent agent, @Nullable String host) {
        List<String> around = agents.hostsAround();
        List<Agent> deniers = new ArrayList<>();
        for (Agent inherited : agents.all()) {
            if (agent != null && agent.name().equals(inherited.name())) {
                deniers.add(agent);
            }
            boolean calls = inherited.name().equals(host) || around.contains(inherited.name());
            if (calls && !(agent != null && agent.account().isSameLogin(inherited.account()))) {
                deniers.add(inherited);
            }
        }
        return deniers;
    }
}
