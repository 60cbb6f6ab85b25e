package dev.agentbridge.config;

import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Target;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one rules file says.
 *
 * @param allowedAgents the agents that may be used, or null if the file doesn't limit them
 * @param allowedRoots the folders in which agents may work, or null if the file doesn't limit them
 * @param fallback the user's plans, in the order in which they are to be used
 * @param mcpServers for each agent, the names of the user's own MCP servers that it gets
 * @param paidUsage true if a job may go on once it is billed beyond the plan
 * @param withhold patterns, as in {@code .gitignore}, for files whose content is never sent to an agent
 * @param withoutUndo true if a write may run where no snapshot can be taken
 * @param reserve the percentage of each cap that {@code auto} leaves for the user
 * @param builder the agent that is offered an approved plan before those on the list, if any
 * @param trustRepositories the folders in which a delegated write gets the project's skills, commands and hooks
 * @param sandbox which writes are confined
 */
@RecordBuilder
// The usual name of these methods is taken by the setting "builder".
@RecordBuilder.Options(builderMethodName = "empty", copyMethodName = "copyOf")
public record Rules(
        Path file,
        boolean readOnly,
        boolean requireZdr,
        @Nullable List<String> allowedAgents,
        @Nullable List<Path> allowedRoots,
        Map<String, String> defaultModels,
        List<Target> fallback,
        OnCap onCap,
        boolean pace,
        List<Path> trustHooks,
        Map<String, List<String>> mcpServers,
        Duration timeout,
        boolean isolate,
        boolean paidUsage,
        List<String> withhold,
        boolean withoutUndo,
        List<ListedAccount> accounts,
        int reserve,
        OnPlan onPlan,
        @Nullable String builder,
        OnSubagent subagents,
        List<Path> trustRepositories,
        ConfinedWrites sandbox) {
    private static final int USUAL_RESERVE = 10;

    /** What happens when a host's own conversation reaches its usage limit. */
    public enum OnCap {
        ASK,
        OFF,
        PLAN,
        WRITE
    }

    /** What happens when the user approves a plan that a host's model has written. */
    public enum OnPlan {
        ASK,
        BUILD,
        OFF
    }

    /** When another agent answers a host's subagents that only read. */
    public enum OnSubagent {
        /** The user is asked, once in a conversation, when one of the host's caps is running out. */
        ASK,
        ALWAYS,
        OFF
    }

    /** Which writes run in their agent's sandbox. */
    public enum ConfinedWrites {
        /** Those that nobody watches, as in the queue. */
        UNATTENDED,
        ALWAYS,
        OFF
    }

    public boolean allows(String agent) {
        return allowedAgents == null || allowedAgents.contains(agent);
    }

    /** Returns the rules of a file that sets nothing. */
    static Rules none(Path file) {
        return RulesBuilder.empty()
                .file(file)
                .defaultModels(Map.of())
                .fallback(List.of())
                .onCap(OnCap.ASK)
                .pace(true)
                .trustHooks(List.of())
                .mcpServers(Map.of())
                .timeout(JobRequest.DEFAULT_TIMEOUT)
                .withhold(List.of())
                .accounts(List.of())
                .reserve(USUAL_RESERVE)
                .onPlan(OnPlan.ASK)
                .subagents(OnSubagent.ASK)
                .trustRepositories(List.of())
                .sandbox(ConfinedWrites.UNATTENDED)
                .build();
    }
}
