package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Flag;
import dev.agentbridge.model.AgentOptions;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What can be known of a vendor without starting it.
 *
 * @param name its name in tools, settings and the log
 * @param title its name as shown to people
 * @param options the choices that its agent takes; a brief with any other is refused
 * @param sessionVariables the variables that its program sets for its own session. We remove them, so that a CLI that
 *     we start doesn't take itself for a part of that session
 * @param hostVariables variables of which any one shows that its program started us, as an MCP server or from its shell
 * @param neededVariables the variables with which its program finds its login and its cloud. A host that gives its
 *     servers only the variables that their entry lists is told to pass these on
 * @param usersVariables finds more such variables in this user's own settings
 * @param tool null when its agent has no tool and no {@code ask}, and so serves only editors and fallbacks
 * @param billing a sentence that tells the user which models the plan may not cover, or null
 * @param loginFolder null when its program has only one login
 * @param reopening the argument before a session's id with which its program opens that session for a person; null if
 *     that isn't known to work
 * @param provider null when its agent runs on the vendor's own plan
 */
@RecordBuilder
public record Descriptor(
        String name,
        String title,
        Executable executable,
        Set<AgentOptions.Choice> options,
        Set<Trait> traits,
        Set<String> sessionVariables,
        Set<String> hostVariables,
        List<String> neededVariables,
        Function<Environment, List<String>> usersVariables,
        @Nullable ToolText tool,
        @Nullable String billing,
        @Nullable LoginFolder loginFolder,
        @Nullable String reopening,
        @Nullable Provider provider) {

    public enum Trait {

        /** The agent can forward each permission prompt to a person. */
        FORWARDS_PERMISSIONS,
        /** When the agent is allowed to edit files, it can also run commands in its sandbox. */
        EDITS_WITH_COMMANDS,
        /** Nothing enforces the agent's read-only mode, so its reads get a snapshot too. */
        MAY_WRITE_IN_A_READ,
        /** The agent gets the user's own MCP servers that the {@code NAME_mcp_servers} setting lists. */
        TAKES_USERS_SERVERS,
        /** The agent's session keeps a turn that was stopped before it finished. */
        KEEPS_STOPPED_TURNS,
        /** The agent finds a session only in the folder where it began, and elsewhere silently starts an empty one. */
        KEEPS_SESSIONS_BY_FOLDER,
        /** The agent's runs report how much of the plan's caps is used. */
        REPORTS_CAPS,
        /** A run says at once when it is billed beyond the plan, so the caps need not be asked for before each one. */
        REPORTS_PAID_USAGE,
        /** The agent is asked for a second opinion, or gets a hand-off, when the user has neither named nor listed any. */
        CHOSEN_BY_DEFAULT,
        /** The agent's sandbox keeps it from writing to {@code .git}. */
        CANNOT_COMMIT,
        /** The agent can't connect to an MCP server over SSE, the older of the two HTTP transports. */
        LACKS_SSE,
        /** We have never run the agent's real CLI, so {@code --self-test --live} tests what we assume about it. */
        UNTRIED,
        /** Few users have this agent, so lists and tools leave it out unless its CLI is installed. */
        OPTIONAL
    }

    /**
     * The texts that describe the agent's tools to the host's model. They cost tokens in every conversation.
     *
     * @param purpose the words that complete the sentence "Use ask_NAME ..."
     * @param modelListing the description of {@code list_NAME_models}, or null if there is no such tool
     */
    public record ToolText(
            String description,
            String purpose,
            String modelHint,
            @Nullable String modelListing) {}

    /** The variables of an agent that runs on the user's own model provider, and the flags it adds to {@code acp}. */
    public record Provider(String urlVariable, String keyVariable, String authlessVariable, List<Flag> flags) {}

    public static DescriptorBuilder named(String name, String title, Executable executable) {
        return DescriptorBuilder.builder()
                .name(name)
                .title(title)
                .executable(executable)
                .options(Set.of())
                .traits(Set.of())
                .sessionVariables(Set.of())
                .hostVariables(Set.of())
                .neededVariables(List.of())
                .usersVariables(environment -> List.of());
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** True if the MCP client of this name is this vendor's program, and so uses the same plan as its agent. */
    public boolean ownsClient(String client) {
        return client.regionMatches(true, 0, name, 0, name.length());
    }

    public String askTool() {
        return "ask_" + name;
    }
}
