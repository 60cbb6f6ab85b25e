package dev.agentbridge.core.admit;

import dev.agentbridge.config.Rules;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.vendor.Agent;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The user's rules and a repository's, taken together. The strictest source wins. */
public record DataRules(Rules user, List<Rules> repository) {

    DataRules plus(List<Rules> more) {
        return new DataRules(
                user,
                Stream.concat(repository.stream(), more.stream()).distinct().toList());
    }

    void checkWrite() {
        Optional<Rules> forbidding = all().filter(Rules::readOnly).findFirst();
        if (forbidding.isPresent()) {
            throw new Refusal("Writing is off: " + forbidding.get().file()
                    + " sets read_only. Use plan mode, or ask the user to change that file.");
        }
    }

    void checkDirectory(Path directory) {
        List<Path> roots = user.allowedRoots();
        if (roots != null && roots.stream().map(Folders::real).noneMatch(directory::startsWith)) {
            throw new Refusal(directory + " is outside allowed_roots " + roots + " in " + user.file()
                    + ". Pass a cwd under one of them.");
        }
    }

    public boolean allows(String agent) {
        return forbidding(agent).isEmpty();
    }

    void checkAgent(String agent) {
        Optional<Rules> forbidding = forbidding(agent);
        if (forbidding.isPresent()) {
            throw new Refusal(
                    agent + " may not be used here: " + forbidding.get().file() + " sets allowed_agents to "
                            + forbidding.get().allowedAgents() + ".");
        }
    }

    /** May run the agent's CLI for its model list, so it can take seconds. */
    public void checkRetention(Agent agent, @Nullable String model) {
        Optional<Rules> requiring = all().filter(Rules::requireZdr).findFirst();
        Optional<String> doubt = requiring.flatMap(rules -> agent.retentionDoubt(model));
        if (doubt.isPresent()) {
            throw new Refusal(requiring.orElseThrow().file() + " sets require_zdr, and " + doubt.get()
                    + ". Pass a model that " + agent.name() + "'s list shows without (NO ZDR).");
        }
    }

    private Optional<Rules> forbidding(String agent) {
        return all().filter(rules ->
                        rules.allowedAgents() != null && !rules.allowedAgents().contains(agent))
                .findFirst();
    }

    private Stream<Rules> all() {
        return Stream.concat(Stream.of(user), repository.stream());
    }
}
