package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.config.Rules;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user's rules and a repository's, taken together. The strictest of them wins.
 *
 * @param repository the rules files in the job's directory and above it
 * @param below the rules files of the folders inside it, which count too because an agent can reach those folders
 */
public record DataRules(Rules user, List<Rules> repository, List<Rules> below) {
    DataRules(Rules user, List<Rules> repository) {
        this(user, repository, List.of());
    }

    DataRules withBelow(List<Rules> found) {
        return new DataRules(user, repository, found);
    }

    void checkWrite() {
        Optional<Rules> forbidding = all().filter(Rules::readOnly).findFirst();
        if (forbidding.isPresent()) {
            throw new Refusal("Writing is off: " + forbidding.get().file()
                    + " sets read_only. " + Advice.READ_OR_ASK_USER + " change that file."
                    + otherDirectoryHint(forbidding.get()));
        }
    }

    boolean allowsDirectory(Path directory) {
        List<Path> roots = user.allowedRoots();
        return roots == null || roots.stream().map(Folders::real).anyMatch(directory::startsWith);
    }

    void checkDirectory(Path directory) {
        if (!allowsDirectory(directory)) {
            throw new Refusal(directory + " is outside allowed_roots " + user.allowedRoots() + " in " + user.file()
                    + ". " + Advice.USE_ALLOWED_ROOT);
        }
    }

    public boolean allows(String agent) {
        return forbidding(agent).isEmpty();
    }

    void checkAgent(String agent) {
        forbidding(agent).ifPresent(rules -> {
            throw new Refusal(agent + " may not be used here: " + rules.file() + " sets allowed_agents to "
                    + rules.allowedAgents() + "." + otherDirectoryHint(rules));
        });
    }

    /** Fills in the user's {@code default_model}, if the target names no model. */
    public Target withDefaultModel(Target target) {
        return target.model() != null
                ? target
                : target.withModel(user.defaultModels().get(target.agent()));
    }

    /**
     * Refuses a model that may keep data if {@code require_zdr} is set. It may run the agent's CLI, so it can take
     * seconds.
     */
    void checkRetention(Agent agent, @Nullable String model) {
        Optional<Rules> requiring = all().filter(Rules::requireZdr).findFirst();
        Optional<String> doubt = requiring.flatMap(rules -> agent.retentionDoubt(model));
        if (doubt.isPresent()) {
            throw new Refusal(requiring.orElseThrow().file() + " sets require_zdr, and " + doubt.get()
                    + ". Choose a model that " + agent.name() + "'s list shows without (NO ZDR)."
                    + otherDirectoryHint(requiring.orElseThrow()));
        }
    }

    private Optional<Rules> forbidding(String agent) {
        return all().filter(rules -> !rules.allows(agent)).findFirst();
    }

    private String otherDirectoryHint(Rules rules) {
        return below.contains(rules)
                ? " An agent could reach that folder from this directory, so you can " + Advice.USE_NARROWER_FOLDER
                        + "."
                : "";
    }

    private Stream<Rules> all() {
        return Stream.of(List.of(user), repository, below).flatMap(List::stream);
    }
}
