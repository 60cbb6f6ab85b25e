package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Target;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * An agent that is to get some text, with what decides which rules apply to it.
 *
 * @param account the login whose settings apply; null for the one that the target and the directory choose
 * @param host the vendor whose program asked, whose denials apply too
 * @param directory the user's directory that the text is about
 */
public record Recipient(
        Target target, @Nullable Account account, @Nullable String host, Path directory) {
    public Recipient(Target target, @Nullable String host, Path directory) {
        this(target, null, host, directory);
    }

    public static Recipient of(Brief brief) {
        return new Recipient(brief.target(), brief.account(), brief.host(), brief.origin());
    }

    public Agent agentAmong(Agents agents) {
        return agents.of(target, account, directory);
    }
}
