package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.SettingsFile;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of Claude's settings files, read from the disk.
 *
 * @param anchor where a rule's path starts if it begins with a single slash
 * @param followsWorkingDirectory true if Claude also starts such a path at whichever subfolder it runs in
 */
record SettingsSource(SettingsFile file, Path anchor, boolean followsWorkingDirectory) {
    static final String LOCAL = ".claude/settings.local.json";
    static final String SHARED = ".claude/settings.json";

    JsonNode json() {
        return file.json();
    }

    Stream<ClaudeRule> rules(String kind) {
        return file.rules(kind).stream().map(ClaudeRule::parse);
    }

    static SettingsSource user(Environment environment) {
        return new SettingsSource(
                SettingsFile.read(Claude.settingsFile(environment)), Claude.directory(environment), false);
    }

    /**
     * Returns a project's settings files in this folder, in order of precedence. A linked worktree also gets the local
     * settings file of its main checkout.
     */
    static List<SettingsSource> in(Path folder) {
        List<SettingsSource> sources = new ArrayList<>();
        Path main = Repositories.mainWorkTree(folder);
        if (!main.equals(folder)) {
            sources.add(new SettingsSource(SettingsFile.read(main.resolve(LOCAL)), folder, true));
        }
        sources.add(new SettingsSource(SettingsFile.read(folder.resolve(LOCAL)), folder, true));
        sources.add(new SettingsSource(SettingsFile.read(folder.resolve(SHARED)), folder, false));
        return sources;
    }

    /** A company's files: those on this machine, and the copy that Claude keeps of what the company's server sent. */
    static List<SettingsSource> managed(Environment environment, Path project) {
        List<Path> files = new ArrayList<>(List.of(
                Claude.managed("managed-settings.json"),
                Claude.directory(environment).resolve("remote-settings.json")));
        Path dropIns = Claude.managed("managed-settings.d");
        if (Files.isDirectory(dropIns)) {
            try (DirectoryStream<Path> listing = Files.newDirectoryStream(dropIns, "[!.]*.json")) {
                listing.forEach(files::add);
            } catch (IOException e) {
                throw new Refusal("The call is refused because " + dropIns
                        + " may hold denials, and it can't be listed. Ask your administrator to make it readable.");
            }
        }
        return files.stream()
                .map(file -> new SettingsSource(SettingsFile.read(file), project, true))
                .toList();
    }
}
