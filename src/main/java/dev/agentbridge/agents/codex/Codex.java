package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Executable;
import dev.agentbridge.agents.LoginFolder;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.AgentOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Codex, as an agent and as a host. */
public final class Codex {
    static final String HOME = "CODEX_HOME";

    /**
     * Codex gives its MCP servers no variable that shows who started them, so our entry in its config sets this one.
     */
    static final String HOST_MARK = "AGENT_BRIDGE_FROM_CODEX";

    private static final Executable CLI = new Executable(
            "codex",
            "CODEX_CLI_PATH",
            "Install Codex (npm install -g @openai/codex)",
            List.of("~/AppData/Roaming/npm/codex"));

    private static final Descriptor.ToolText TOOL = new Descriptor.ToolText(
            "Delegate to Codex, on its own ChatGPT plan: implementation or review.",
            "to implement a settled approach or to review",
            "Leave out unless the user names one",
            null);

    private static final Set<String> SESSION = Set.of(
            HOST_MARK,
            "CODEX_CI",
            "CODEX_SANDBOX_NETWORK_DISABLED",
            "CODEX_SESSION_ID",
            "CODEX_THREAD_ID",
            "CODEX_TOOL_CALL_ID");

    public static final Vendor VENDOR = new Vendor(
            Descriptor.named("codex", "Codex", CLI)
                    .options(Set.of(AgentOptions.Choice.EFFORT, AgentOptions.Choice.SCHEMA, AgentOptions.Choice.WEB))
                    .traits(Set.of(
                            Descriptor.Trait.EDITS_WITH_COMMANDS,
                            Descriptor.Trait.KEEPS_STOPPED_TURNS,
                            Descriptor.Trait.REPORTS_CAPS,
                            Descriptor.Trait.LACKS_SSE,
                            Descriptor.Trait.CANNOT_COMMIT,
                            Descriptor.Trait.OPTIONAL))
                    .sessionVariables(SESSION)
                    .hostVariables(Set.of(HOST_MARK, "CODEX_THREAD_ID"))
                    .neededVariables(CodexCredentials.neededVariables())
                    .usersVariables(CodexCredentials::providersVariables)
                    .loginFolder(new LoginFolder(HOME, ".codex", "login", CodexCredentials::withoutRivals))
                    .reopening("resume")
                    .tool(TOOL)
                    .build(),
            CodexAgent::new,
            new CodexHost());

    private Codex() {}

    /** Returns the folder in which Codex keeps the user's settings, login and conversations. */
    static Path directory(Environment environment) {
        return environment
                .path(HOME)
                .map(Path::normalize)
                .orElseGet(() -> environment.userHome().resolve(".codex"));
    }

    static Path configFile(Environment environment) {
        return directory(environment).resolve("config.toml");
    }
}
