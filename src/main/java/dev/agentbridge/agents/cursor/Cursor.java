package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.CommonVariables;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Executable;
import dev.agentbridge.agents.Vendor;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Cursor, as an agent and as a host. */
public final class Cursor {
    private static final Executable CLI = new Executable(
            "cursor-agent",
            "CURSOR_AGENT_BIN",
            "Install Cursor's CLI (https://cursor.com/cli)",
            List.of("~/AppData/Local/cursor-agent/cursor-agent"),
            List.of("agent"));

    private static final Descriptor.ToolText TOOL = new Descriptor.ToolText(
            "Delegate to Cursor's agent, on its own subscription: implementation once the approach is settled, "
                    + "bulk edits, reading many files. No web in plan mode.",
            "to implement a settled approach, make bulk edits or read many files",
            "From list_cursor_models; never guess",
            "Model ids for ask_cursor. (NO ZDR) ones may retain data: use them only if the user asks.");

    /**
     * {@code CURSOR_BRIDGE_API_KEY} is among these because it is the token of our proxy to Cursor, with which a child
     * process could start more agents.
     */
    private static final Set<String> SESSION = Set.of(
            "CURSOR_AGENT", "CURSOR_CONVERSATION_ID", "CURSOR_INVOKED_AS", "CURSOR_TRACE_ID", "CURSOR_BRIDGE_API_KEY");

    private static final List<String> LOGIN = CommonVariables.names(
            "CURSOR_API_KEY CURSOR_AUTH_TOKEN CURSOR_API_ENDPOINT CURSOR_CONFIG_DIR AGENT_CLI_CREDENTIAL_STORE");

    public static final Vendor VENDOR = new Vendor(
            Descriptor.named("cursor", "Cursor", CLI)
                    .traits(Set.of(
                            Descriptor.Trait.CHOSEN_BY_DEFAULT,
                            Descriptor.Trait.KEEPS_SESSIONS_BY_FOLDER,
                            Descriptor.Trait.MAY_WRITE_IN_A_READ,
                            Descriptor.Trait.UNTRIED))
                    .sessionVariables(SESSION)
                    .hostVariables(Set.of("CURSOR_AGENT"))
                    .neededVariables(Stream.concat(LOGIN.stream(), CommonVariables.KEYRING.stream())
                            .toList())
                    .tool(TOOL)
                    .billing("Models other than Composer and Grok may be billed outside the plan.")
                    .build(),
            CursorAgent::new,
            new CursorHost());

    private Cursor() {}
}
