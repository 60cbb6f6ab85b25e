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

    /** For an agent, by the rules as they are now. */
    public Disclosure toAgent(Recipient recipient) {
        return toAgent(recipient, new DataRules(rulesFiles.user(), List.of()));
    }

    /** For an agent, by the rules as they are now and also as they were when the job arrived. */
    public Disclosure toAgent(Recipient recipient, DataRules onArrival) {
        Agent agent = agents.named(recipient.target().agent());
        String model = onArrival.withDefaultModel(recipient.target()).model();
        return make(
                agent.name(),
                new FileRules.Reader(agent, model, deniers(agent.name(), recipient.host())),
                onArrival,
                recipient.directory());
    }

    /** For what goes back to a host about the work in that directory. */
    public Disclosure toHost(String host, Path directory) {
        return toCaller(null, host, directory, new DataRules(rulesFiles.user(), List.of()));
    }

    /**
     * For a job's patch or output on its way back. The caller may be a model whose settings we can't read, so what is
     * denied to the job's agent is withheld from it too.
     */
    public Disclosure toCaller(Outcome job, @Nullable String host) {
        return toCaller(
                job.agent(),
                host,
                Objects.requireNonNull(job.directory()),
                new DataRules(rulesFiles.user(), List.of()));
    }

    /** The same for a job that is running. */
    public Disclosure toCaller(Brief brief, DataRules onArrival) {
        return toCaller(brief.agent(), brief.host(), brief.origin(), onArrival);
    }

    /** For a reader that isn't known yet, so every agent's denials count. */
    public Disclosure toAnyone(Path directory) {
        List<Agent> all = agents.names().stream().map(agents::named).toList();
        return make(
                "this reply",
                new FileRules.Reader(null, null, all),
                new DataRules(rulesFiles.user(), List.of()),
                directory);
    }

    /** The files that some agent may not get. A private copy asks, since a fallback may bring any agent into it. */
    public Predicate<Path> withheldFromAnyAgent(Path directory) {
        DataRules rules = new DataRules(rulesFiles.user(), List.of());
        List<FileRules> each = agents.names().stream()
                .map(name -> new FileRules.Reader(null, null, List.of(agents.named(name))))
                .map(reader -> new FileRules(reader, rulesFiles, rules, directory))
                .toList();
        return file -> each.stream().anyMatch(reader -> withholds(reader, file));
    }

    /** Those of these variables that the user's settings hide from the commands of that agent. */
    public List<String> variablesHiddenFromAgent(Recipient recipient, Collection<String> names) {
        return names.stream()
                .filter(agents.named(recipient.target().agent()).hiddenVariables(recipient.directory()))
                .toList();
    }

    /** Settings that can't be read refuse their own agent's call, and must not hinder another's. */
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

    private Disclosure toCaller(@Nullable String agent, @Nullable String host, Path directory, DataRules onArrival) {
        return make("this reply", new FileRules.Reader(null, null, deniers(agent, host)), onArrival, directory);
    }

    /**
     * Whether a host may read a job. It may if it asked for the job, or if it works under the same rules itself, since
     * the user then chose to open that repository in it. Jobs of other repositories need their rules to allow it.
     */
    public boolean mayShow(Outcome job, @Nullable String host, Path hostsDirectory) {
        if (host == null || host.equals(job.subject().host())) {
            return true;
        }
        try {
            return Stream.concat(Stream.ofNullable(job.directory()), job.subject().sources().stream())
                    .flatMap(Folders::upFrom)
                    .filter(folder -> !hostsDirectory.startsWith(folder))
                    .flatMap(folder -> rulesFiles.in(folder).stream())
                    .allMatch(rules -> rules.allows(host));
        } catch (Refusal unreadableRules) {
            return false;
        }
    }

    private Disclosure make(String name, FileRules.Reader reader, DataRules onArrival, Path directory) {
        return new Disclosure(name, new FileRules(reader, rulesFiles, onArrival, directory), keys, environment);
    }

    /** A command that a host runs in its shell is that host's call too, and only the variables show it. */
    private List<Agent> deniers(@Nullable String agent, @Nullable String host) {
        List<String> around = agents.hostsAround();
        return agents.names().stream()
                .filter(name -> name.equals(agent) || name.equals(host) || around.contains(name))
                .map(agents::named)
                .toList();
    }
}
