package dev.agentbridge.agents;

import dev.agentbridge.config.Flag;
import dev.agentbridge.model.AgentOptions;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What can be known of a vendor without starting it.
 *
 * @param name as in tools, settings and the log
 * @param title for people
 * @param options the choices that its agent takes; a brief with any other is refused
 * @param sessionVariables set by its own running session, which a CLI that we start must not take itself for a part of
 * @param hostVariables any one of these shows that its program started us, as a server or from its shell
 * @param tool null when its agent has no tool and no {@code ask}, and so serves only editors and fallbacks
 * @param billing a sentence on the models that its plan may not cover
 * @param loginFolder null when its program has only one login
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
        @Nullable ToolText tool,
        @Nullable String billing,
        @Nullable LoginFolder loginFolder,
        @Nullable Provider provider) {

    public enum Trait {

        /** It can put each permission prompt to a person. */
        FORWARDS_PERMISSIONS,
        /** Leave to edit is also leave to run commands, in its sandbox. */
        EDITS_WITH_COMMANDS,
        /** It gets those of the user's own MCP servers that {@code NAME_mcp_servers} lists. */
        TAKES_USERS_SERVERS,
        /** A turn that was stopped stays in its session. */
        KEEPS_STOPPED_TURNS,
        /** Its runs say how much of the plan's caps is spent. */
        REPORTS_CAPS,
        /** It gets a second opinion's question, or a conversation, when the user names no agent. */
        CHOSEN_BY_DEFAULT,
        /** Few users have it, so lists and tools leave it out where its CLI isn't installed. */
        OPTIONAL,
        /** A hand-off takes its conversation when the user names no host. */
        USUAL_HOST
    }

    /**
     * What the calling model reads. Every conversation pays for these words.
     *
     * @param purpose completes "Use ask_NAME"
     * @param modelListing describes {@code list_NAME_models}; null for no such tool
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
                .hostVariables(Set.of());
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Whether the MCP client of this name is this vendor's, and so spends the same plan as its agent. */
    public boolean ownsClient(String client) {
        return client.regionMatches(true, 0, name, 0, name.length());
    }

    public String askTool() {
        return "ask_" + name;
    }
}
