package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Executable;
import dev.agentbridge.agents.LoginFolder;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.AgentOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Claude Code, as an agent and as a host. */
public final class Claude {
    static final String CONFIG_DIR = "CLAUDE_CONFIG_DIR";

    private static final Executable CLI = new Executable(
            "claude",
            "CLAUDE_CLI_PATH",
            "Install Claude Code (npm install -g @anthropic-ai/claude-code)",
            List.of("~/.claude/local/claude", "~/AppData/Roaming/npm/claude"));

    private static final Descriptor.ToolText TOOL = new Descriptor.ToolText(
            "Delegate to Claude Code, on its own subscription: plans, architecture, review, hard bugs.",
            "for plans, architecture and review",
            "sonnet, opus or haiku; never guess an id",
            null);

    private static final Set<String> SESSION = Set.of(
            "AI_AGENT",
            "CLAUDECODE",
            "CLAUDE_CODE_CHILD_NOTES_DIR",
            "CLAUDE_CODE_CHILD_SESSION",
            "CLAUDE_CODE_ENTRYPOINT",
            "CLAUDE_CODE_EXECPATH",
            "CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS",
            "CLAUDE_CODE_MESSAGING_SOCKET",
            "CLAUDE_CODE_MESSAGING_TOKEN",
            "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
            "CLAUDE_CODE_SESSION_ID",
            "CLAUDE_CODE_SSE_PORT",
            "CLAUDE_EFFORT",
            "CLAUDE_ENV_FILE",
            "CLAUDE_PID",
            "CLAUDE_PROJECT_DIR");

    public static final Vendor VENDOR = new Vendor(
            Descriptor.named("claude", "Claude Code", CLI)
                    .options(Set.of(AgentOptions.Choice.values()))
                    .traits(Set.of(
                            Descriptor.Trait.FORWARDS_PERMISSIONS,
                            Descriptor.Trait.TAKES_USERS_SERVERS,
                            Descriptor.Trait.KEEPS_STOPPED_TURNS,
                            Descriptor.Trait.REPORTS_CAPS,
                            Descriptor.Trait.REPORTS_PAID_USAGE,
                            Descriptor.Trait.CHOSEN_BY_DEFAULT))
                    .sessionVariables(SESSION)
                    .hostVariables(Set.of("CLAUDECODE", "CLAUDE_PROJECT_DIR"))
                    .neededVariables(ClaudeLogin.neededVariables())
                    .loginFolder(new LoginFolder(CONFIG_DIR, ".claude", "auth login", ClaudeLogin::withoutRivals))
                    .reopening("--resume")
                    .tool(TOOL)
                    .build(),
            ClaudeAgent::new,
            new ClaudeHost());

    private Claude() {}

    /** The folder that holds the user's own settings and subagents. */
    static Path directory(Environment environment) {
        return environment
                .path(CONFIG_DIR)
                .map(Path::normalize)
                .orElseGet(() -> environment.userHome().resolve(".claude"));
    }

    static Path settingsFile(Environment environment) {
        return directory(environment).resolve("settings.json");
    }

    /** The file in which the CLI keeps its own state, the user's MCP servers and an {@code env} block. */
    static Path stateFile(Environment environment) {
        return environment
                .path(CONFIG_DIR)
                .map(Path::normalize)
                .orElseGet(environment::userHome)
                .resolve(".claude.json");
    }

    /** One of the files with which a company manages Claude Code. No flag switches them off. */
    static Path managed(String name) {

        String unix = OperatingSystem.MAC ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";
        return Path.of(OperatingSystem.WINDOWS ? "C:\\Program Files\\ClaudeCode" : unix, name);
    }
}
