package dev.agentbridge.agents;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Brief;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Decides what the user lets an agent take from a repository. {@code trust_hooks} lets hooks run where they would
 * otherwise refuse a call, even a read-only one. {@code trust_repositories} concerns only writes, and gives them more.
 */
public final class RepositoryTrust {
    private static final String VARIABLE = "AGENT_BRIDGE_TRUST_HOOKS";

    private final VendorCli cli;

    public RepositoryTrust(VendorCli cli) {
        this.cli = cli;
    }

    public boolean coversHooksIn(Path folder) {
        return cli.environment().flag(VARIABLE, false)
                || isAmong(cli.userRules().trustHooks(), folder);
    }

    /**
     * True if the brief's agent gets the project's skills, commands and hooks. Each of those can run a command, so an
     * agent that may only read or edit never does.
     */
    public boolean grantsAllTo(Brief brief) {
        return brief.access() == Access.FULL && isAmong(cli.userRules().trustRepositories(), brief.origin());
    }

    /** Tells how an agent with this brief could get the project's skills, commands and hooks. */
    public String adviceFor(Brief brief) {
        Path folder = repository(brief.origin()).orElse(brief.origin());
        return "Only a write in a trusted repository gets the project's skills, commands and hooks."
                + (isAmong(cli.userRules().trustRepositories(), brief.origin())
                        ? " This one is in \"trust_repositories\", " + Advice.WRITE_FOR_SKILLS + "."
                        : " " + Advice.USER_CAN_TRUST + " " + Json.array().add(folder.toString())
                                + " as \"trust_repositories\" in ~/.agent-bridge/config.json.");
    }

    private boolean isAmong(List<Path> listed, Path folder) {
        return listed.stream()
                .map(Folders::real)
                .anyMatch(trusted -> folder.startsWith(trusted)
                        || repository(folder)
                                .filter(root -> root.startsWith(trusted)
                                        || repository(trusted).equals(Optional.of(root)))
                                .isPresent());
    }

    /** Returns the main checkout of the folder's repository. Trust in it covers all of the repository's worktrees. */
    public Optional<Path> repository(Path folder) {
        return Repositories.projectRoot(folder, cli.environment().userHome()).map(Repositories::mainWorkTree);
    }

    /** Returns the sentences that end a refusal, which tell how to trust this folder. */
    public static String adviceOnHooks(Path folder) {
        return "Ask another agent instead, " + Advice.USER_CAN_ADD_SETTING + " "
                + Json.array().add(folder.toString()) + " as \"trust_hooks\" in ~/.agent-bridge/config.json. "
                + VARIABLE + "=1 trusts every repository.";
    }
}
