package dev.agentbridge.core;

import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.vendor.Agents;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Answers questions about how this server stands. It decides nothing: that is for {@link Policy}. */
record Overview(
        Settings settings,
        RulesFiles rulesFiles,
        Directories directories,
        Agents agents,
        JobQueue queue,
        LimitStore limits) {

    BridgeState state() {
        Rules user = rulesFiles.user();
        Path directory = directories.resolve(null);
        Map<String, List<CapUse>> caps = new TreeMap<>();
        agents.names().forEach(agent -> caps.put(agent, limits.caps(agent, Instant.now())));
        caps.values().removeIf(List::isEmpty);
        return new BridgeState(
                queue.running(),
                queue.waiting(),
                queue.slots(),
                repositoryForbidsWrites(directory) || userForbidsWrites(),
                directory,
                settings.logFile(),
                user.defaultModels(),
                user.fallback(),
                limits.allActive(Instant.now()),
                caps);
    }

    boolean readOnly() {
        try {
            return userForbidsWrites();
        } catch (Refusal broken) {
            return false;
        }
    }

    boolean readOnly(Path directory) {
        try {
            return readOnly() || repositoryForbidsWrites(Folders.real(directory));
        } catch (Refusal broken) {
            return false;
        }
    }

    private boolean userForbidsWrites() {
        return settings.readOnly() || rulesFiles.user().readOnly();
    }

    private boolean repositoryForbidsWrites(Path directory) {
        return rulesFiles.above(directory).stream().anyMatch(Rules::readOnly);
    }
}
