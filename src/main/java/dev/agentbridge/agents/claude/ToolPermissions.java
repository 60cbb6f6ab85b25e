package dev.agentbridge.agents.claude;

import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.model.ToolChoice;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides which tools a run has, and which of them Claude may use without asking. We don't use Claude's own plan mode
 * for a read-only run, because it can create worktrees, obeys allow rules, and puts its answer in a file.
 *
 * @param attended whether a person follows the run and can answer its prompts
 * @param gitIsInert whether git's reading commands are known to change nothing
 * @param hasSkills whether the run gets skills or commands of the project's
 */
record ToolPermissions(
        Brief brief,
        boolean attended,
        boolean gitIsInert,
        boolean hasSkills,
        UserServers servers,
        Restrictions restrictions) {
    private static final String EVERY_TOOL = "default";
    private static final String SHELL = "Bash";

    /** Claude's shell tools. On Windows it has Bash only if Git Bash is installed. */
    static final List<String> SHELLS = OperatingSystem.WINDOWS ? List.of(SHELL, "PowerShell") : List.of(SHELL);

    private static final String SKILL = "Skill";
    private static final String TODOS = "TodoWrite";
    private static final List<String> SEARCHING = List.of("Glob", "Grep");
    private static final List<String> READING = List.of("Read", "Glob", "Grep");
    private static final List<String> EDITING = List.of("Edit", "Write", "NotebookEdit");
    private static final List<String> WEB = List.of("WebSearch", "WebFetch");

    /** True if a call that needs permission is forwarded to the person instead of being denied. */
    boolean forwarded() {
        return attended && brief.access() == Access.EDIT;
    }

    /** True if a {@link ReadOnlyGate} answers the permission prompts. */
    boolean gated() {
        return !forwarded() && brief.access() != Access.FULL && !servers.names().isEmpty();
    }

    List<String> arguments() {
        Set<String> tools = tools();
        List<String> arguments =
                new ArrayList<>(List.of("--permission-mode", mode(), "--tools=" + String.join(",", tools)));
        Set<String> allowed = allowed(tools);
        if (!allowed.isEmpty()) {
            arguments.addAll(List.of("--allowedTools", String.join(",", allowed)));
        }
        if (forwarded() || gated()) {
            arguments.addAll(List.of("--permission-prompt-tool", "stdio"));
        }
        return arguments;
    }

    private String mode() {
        if (forwarded() || (gated() && !brief.access().mayWrite())) {
            return "default";
        }
        return brief.access().mayWrite() ? "acceptEdits" : "dontAsk";
    }

    private Set<String> tools() {
        ToolChoice choice = brief.options().tools();
        if (choice instanceof ToolChoice.All && brief.access() == Access.FULL) {
            return Set.of(EVERY_TOOL);
        }
        Set<String> tools = new LinkedHashSet<>();
        if (choice instanceof ToolChoice.Only only) {
            tools.addAll(only.names());
        } else {
            tools.addAll(READING);
            tools.addAll(EDITING);
            tools.addAll(SHELLS);
            tools.addAll(attended ? List.of(TODOS) : List.of());
            tools.addAll(hasSkills ? List.of(SKILL) : List.of());
        }
        if (brief.options().web()) {
            tools.addAll(WEB);
        }
        if (!brief.access().mayWrite()) {
            tools.removeIf(tool -> !changesNothing(tool));
        }
        if (searchesWithShell(tools)) {
            SEARCHING.forEach(tools::remove);
        }
        return tools;
    }

    /**
     * True if Claude should search with its shell, and not get the Glob and Grep tools. Normally it does so, with a
     * built-in {@code grep} that skips the files that git ignores. If we name Glob or Grep, the shell gets the system's
     * {@code grep} instead, which would print a {@code .env} that is ignored and denied. A user's own list of tools may
     * name them beside the shell, and then they stay unless a read is denied. On Windows they always stay, because
     * Claude normally has both there and may have no Bash.
     */
    private boolean searchesWithShell(Set<String> tools) {
        // With full access or forwarded prompts, the sandbox or a person may still approve what an ask rule covers.
        boolean askDenies = brief.access() != Access.FULL && !forwarded();
        boolean shellIsDenied = restrictions.coversWholeTool("deny", SHELL)
                || (askDenies && restrictions.coversWholeTool("ask", SHELL));
        return !OperatingSystem.WINDOWS
                && tools.contains(SHELL)
                && !shellIsDenied
                && (!(brief.options().tools() instanceof ToolChoice.Only)
                        || restrictions.restrictsReading(brief.origin()));
    }

    boolean hasGrepTool() {
        return tools().contains("Grep");
    }

    /** Without an allow rule, Claude runs only the shell commands that it knows to be read-only. */
    private boolean changesNothing(String tool) {
        return READING.contains(tool) || WEB.contains(tool) || tool.equals(TODOS) || (tool.equals(SHELL) && gitIsInert);
    }

    /**
     * Returns the tools to allow outright. File tools are left out, because the permission mode already allows them in
     * the workspace, and an allow rule would also apply outside it.
     */
    private Set<String> allowed(Set<String> tools) {
        Set<String> allowed = new LinkedHashSet<>(tools);
        if (allowed.remove(EVERY_TOOL)) {
            allowed.addAll(SHELLS);
            allowed.addAll(WEB);
            allowed.addAll(hasSkills ? List.of(SKILL) : List.of());
        }
        allowed.removeIf(tool -> READING.contains(tool) || EDITING.contains(tool));
        for (McpServer server : brief.options().mcpServers()) {
            allowed.add(UserServers.rule(server.name()));
        }
        servers.names().forEach(name -> allowed.add(UserServers.rule(name)));
        if (brief.access() != Access.FULL) {
            allowed.retainAll(WEB);
        }
        return allowed;
    }
}
