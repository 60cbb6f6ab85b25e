package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Finds the account that a request belongs to, before it has been admitted or after it has been refused. */
public final class OwnAccounts {
    private final Agents agents;
    private final Directories directories;
    private final EarlierWorkFinder earlierWork;

    OwnAccounts(Agents agents, Directories directories, EarlierWorkFinder earlierWork) {
        this.agents = agents;
        this.directories = directories;
        this.earlierWork = earlierWork;
    }

    /**
     * Returns the user's list with the accounts that this request must use. For example, {@code claude@home} on the
     * list becomes {@code claude@work} in a folder of the work account. If the request continues a session or a job,
     * that one's account comes before the folder's.
     */
    public List<Target> putOn(List<Target> list, JobRequest asked) {
        if (list.stream().allMatch(entry -> entry.account() == null)) {
            return list;
        }
        EarlierWork earlier = earlierWork.of(asked);
        return putOn(list, earlier, earlierWork.directory(asked, earlier));
    }

    List<Target> putOn(List<Target> list, EarlierWork earlier, Path directory) {
        Map<String, Target> byName = new LinkedHashMap<>();
        for (Target entry : list) {
            Target placed = entry.account() == null
                    ? entry
                    : earlier.accountWith(entry.agent(), agents)
                            .or(() -> agents.accounts().ofFolder(entry.agent(), directory))
                            .map(own -> new Target(entry.agent(), own.name(), entry.model()))
                            .orElse(entry);
            byName.putIfAbsent(placed.toString(), placed);
        }
        return List.copyOf(byName.values());
    }

    /** Returns the account on which a refused request would have run, or empty if the request is too faulty to tell. */
    public Optional<Account> intendedFor(JobRequest asked) {
        Account ofEarlierWork;
        try {
            ofEarlierWork = earlierWork.of(asked).account(asked, agents).orElse(null);
        } catch (Refusal unknownSessionOrJob) {
            ofEarlierWork = null;
        }
        try {
            Path directory = Objects.requireNonNullElseGet(asked.directory(), () -> directories.resolve(null));
            return Optional.of(
                    agents.of(asked.target(), ofEarlierWork, directory).account());
        } catch (Refusal faulty) {
            return Optional.empty();
        }
    }
}
