package dev.agentbridge.agents;

import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Words what the receipt of a confined write says about the limits of its sandbox. */
public final class SandboxNotes {
    private SandboxNotes() {}

    /** Returns what the receipt says of the places that the user's own settings for the agent make writable. */
    public static List<String> onPlaces(Collection<String> opened, Collection<String> refused) {
        List<String> notes = new ArrayList<>();
        if (!opened.isEmpty()) {
            notes.add("Your settings for the agent also let it write in " + listed(opened) + ".");
        }
        if (!refused.isEmpty()) {
            notes.add("The sandbox ignored what your settings for the agent say of " + listed(refused)
                    + ", which would have let it change your files.");
        }
        return notes;
    }

    /** Returns what the receipt says of the hooks and MCP servers, which every CLI starts outside its sandbox. */
    public static List<String> onPrograms(boolean hasHooks, Collection<String> servers) {
        List<String> outside = new ArrayList<>(hasHooks ? List.of("the hooks that guard the agent") : List.of());
        servers.forEach(server -> outside.add("the MCP server " + server));
        return outside.isEmpty() ? List.of() : List.of("The sandbox did not cover " + listed(outside) + ".");
    }

    public static String onHooksLeftOut(Path file) {
        return "The hooks in " + file + " that guard nothing were left out, since they would run outside the sandbox.";
    }

    private static String listed(Collection<String> items) {
        return Excerpts.oneLine(Excerpts.listed(List.copyOf(items), "and"), 300);
    }
}
