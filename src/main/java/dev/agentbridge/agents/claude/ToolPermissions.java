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
 * The tools that a run has, and which of them need nobody's consent. Claude's own plan mode is not used: it can create
 * worktrees, obeys allow rules, and puts its answer in a file.
 *
 * @param attended whether a person follows the run and can answer its prompts
 * @param gitIsInert whether git's reading commands are known to change nothing
 */
record ToolPermissions(
        Brief brief, boolean attended, boolean gitIsInert, UserServers servers, Restrictions restrictions) {
    private static final String EVERY_TOOL = "default";
    private static final String SHELL = "Bash";

    /** On Windows it has Bash only where Git Bash is installed. */
    static final List<String> SHELLS = OperatingSystem.WINDOWS ? List.of(SHELL, "PowerShell") : List.of(SHELL);

    private static final String TODOS = "TodoWrite";
    private static final List<String> SEARCHING = List.of("Glob", "Grep");
    private static final List<String> READING = List.of("Read", "Glob", "Grep");
    private static final List<String> EDITING = List.of("Edit", "Write", "NotebookEdit");
    private static final List<String> WEB = List.of("WebSearch", "WebFetch");

    /** Whether a call that needs consent is put to the person instead of being denied. */
    boolean forwarded() {
        return attended && brief.access() == Access.EDIT;
    }

    /** Whether a {@link ReadOnlyGate} answers instead. */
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
     * By hand, Claude searches with its shell, where {@code grep} is its own and skips the files that git ignores. To
     * name Glob or Grep puts the system's {@code grep} there, which prints an ignored and denied {@code .env}. A user's
     * own list may name them beside the shell, and keeps them wherever no read is denied. On Windows, Claude has both
     * tools by hand too, and may have no Bash.
     */
    private boolean searchesWithShell(Set<String> tools) {
        // In any other run, a person or the sandbox may say yes to what an ask rule covers.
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

    /** File tools get no rule: the mode covers the workspace, and a rule would also reach outside it. */
    private Set<String> allowed(Set<String> tools) {
        Set<String> allowed = new LinkedHashSet<>(tools);
        if (allowed.remove(EVERY_TOOL)) {
            allowed.addAll(SHELLS);
            allowed.addAll(WEB);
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
