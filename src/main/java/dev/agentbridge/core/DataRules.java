package dev.agentbridge.core;

import dev.agentbridge.config.Rules;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.vendor.Agent;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The user's rules and a repository's, taken together. The strictest source wins. */
record DataRules(Rules user, List<Rules> repository) {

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

    boolean allows(String agent) {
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

    private boolean needsModelList(Agent agent) {
        return agent.features().labelsDataRetention() && all().anyMatch(Rules::requireZdr);
    }

    /** May run the agent's CLI for its model list, so it can take seconds. */
    void checkRetention(Agent agent, @Nullable String model) {
        Optional<String> doubt = needsModelList(agent) ? retentionDoubt(agent, model) : Optional.empty();
        if (doubt.isPresent()) {
            Path file =
                    all().filter(Rules::requireZdr).findFirst().orElseThrow().file();
            throw new Refusal(file + " sets require_zdr, and " + doubt.get() + ". Pass a model that " + agent.name()
                    + "'s list shows without (NO ZDR).");
        }
    }

    private static Optional<String> retentionDoubt(Agent agent, @Nullable String model) {
        if (model == null) {
            return Optional.of("no model was given");
        }
        String id = model.replaceFirst("\\[.*", "").strip();
        if (id.equalsIgnoreCase("auto")) {
            return Optional.of("auto may pick any model");
        }
        ModelList list = agent.models();
        if (list.status() != Status.OK || list.models().isEmpty()) {
            return Optional.of("the model list is unavailable (" + list.problem() + ")");
        }
        if (list.models().stream().anyMatch(row -> row.retainsData() && row.id().equalsIgnoreCase(id))) {
            return Optional.of(id + " is labelled (NO ZDR)");
        }
        // The last row of a list that was cut short may have lost its label.
        int wholeRows = list.models().size() - (list.complete() ? 0 : 1);
        boolean listed =
                list.models().stream().limit(wholeRows).anyMatch(row -> row.id().equals(id));
        return listed
                ? Optional.empty()
                : Optional.of(id + " is not in the model list" + (list.complete() ? "" : ", which was cut short"));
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
