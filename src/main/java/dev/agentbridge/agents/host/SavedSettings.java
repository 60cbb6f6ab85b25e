package dev.agentbridge.agents.host;

import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Keeps what the user typed into an entry of ours, before that entry is removed or replaced. The folder is outside the
 * state directory, so that a purge leaves it alone.
 */
public record SavedSettings(Layout layout) {
    /** Saves the text in a private file, and returns the words that end the step's finding. */
    public String keep(Path source, byte[] content) throws IOException {
        Path folder =
                PrivateFiles.createDirectories(layout.environment().userHome().resolve("agent-bridge-saved-settings"));
        String name = String.valueOf(source.getFileName()).replaceFirst("^\\.", "");
        Path copy = folder.resolve(name);
        for (int number = 2; Files.exists(copy) && !UserFiles.holds(copy, content); number++) {
            copy = folder.resolve(number + "-" + name);
        }
        PrivateFiles.replace(copy, content);
        return "; what you had added to the entry is saved in " + copy;
    }
}
