package dev.agentbridge.agents.host;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.model.CapUse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The hooks by which a host tells our MCP server of its user's prompts and of its usage limit. An implementation knows
 * the host's formats, and decides nothing.
 */
public interface HostHooks {
    /** The tool that the hooks call. It is left out of {@code tools/list}, so that no model is offered it. */
    String TOOL = "host_event";

    /** The message with which {@link #queueTurn} starts a turn. The host's model reads it if the host is back. */
    String CARRY_ON = "Carry on from where the work stands. (Sent by agent-bridge.)";

    Descriptor host();

    /**
     * Reads a call of {@link #TOOL}. The result is empty if the call doesn't come from a hook, or tells of nothing that
     * concerns us. This runs for every request to the host's model, so it reads no file.
     */
    Optional<HostEvent> event(Map<String, Object> arguments, Map<String, Object> meta);

    /** Reads how the prompt's turn began. This runs for every prompt, so it reads only the end of the file. */
    HostTurn turnOf(HostEvent.Prompt prompt) throws IOException;

    /** Reads a made-up prompt and its turn, so that the first real one doesn't wait for classes to load. */
    void warmUp();

    /** Asks the host for its plan's caps, which takes a second or so. The list is empty if it doesn't say. */
    List<CapUse> capsNow();

    /**
     * Returns the hook's answer that lets the host's model have the prompt.
     *
     * @param shown a notice for the user, or empty
     * @param context what the model is told besides, or empty
     */
    String letThrough(String shown, String context);

    /**
     * Returns the hook's answer that keeps the prompt from the host's model. The host saves only the context.
     *
     * @param shown what the user sees in place of the model's answer
     */
    String stop(String shown, String context);

    /** Has the host start a turn with {@link #CARRY_ON} as soon as the present turn has ended. */
    void queueTurn(String conversation) throws IOException;
}
