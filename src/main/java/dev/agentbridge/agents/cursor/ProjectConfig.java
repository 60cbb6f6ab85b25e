package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.SettingsFile;
import dev.agentbridge.disk.Repositories;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a repository's own {@code .cursor} folders would let the CLI do without asking.
 *
 * @param files each {@code cli.json} from the directory up to the repository's root
 * @param mcpServers true if any of those folders has an {@code mcp.json}
 */
record ProjectConfig(List<SettingsFile> files, boolean mcpServers) {
    static final ProjectConfig NONE = new ProjectConfig(List.of(), false);

    static ProjectConfig find(Path directory, Path home) {
        List<Path> folders = Repositories.projectFolders(directory, home);
        return new ProjectConfig(
                folders.stream()
                        .map(folder -> SettingsFile.read(folder.resolve(CursorDenials.PROJECT_FILE)))
                        .toList(),
                folders.stream().anyMatch(folder -> Files.exists(folder.resolve(".cursor/mcp.json"))));
    }

    /** Returns the first file that allows more than reading. */
    Optional<Path> allowingChanges() {
        return files.stream()
                .filter(file -> !file.rules("allow").stream().allMatch(ProjectConfig::concernsReading))
                .map(SettingsFile::path)
                .findFirst();
    }

    private static boolean concernsReading(String rule) {
        return rule.startsWith("Read(") || rule.startsWith("WebFetch(");
    }
}
