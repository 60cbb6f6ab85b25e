package dev.agentbridge.agents;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.json.Json;
import java.nio.file.Path;
import java.util.Optional;

/** Decides in which repositories the user lets an agent run the repository's own hooks. */
public final class HookTrust {
    private static final String VARIABLE = "AGENT_BRIDGE_TRUST_HOOKS";

    private final VendorCli cli;

    public HookTrust(VendorCli cli) {
        this.cli = cli;
    }

    public boolean covers(Path folder) {
        return cli.environment().flag(VARIABLE, false)
                || cli.userRules().trustHooks().stream()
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
    public static String advice(Path folder) {
        return "Ask another agent instead, or have the user add " + Json.array().add(folder.toString())
                + " as \"trust_hooks\" in ~/.agent-bridge/config.json. " + VARIABLE + "=1 trusts every repository.";
    }
}
