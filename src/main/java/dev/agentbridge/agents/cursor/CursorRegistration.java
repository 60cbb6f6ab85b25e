package dev.agentbridge.agents.cursor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.SavedSettings;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonText;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Our entry in one of Cursor's {@code mcp.json} files. */
record CursorRegistration(Path file, ServerEntry entry, List<String> variables, HostSetup setup) {
    static final String SUBJECT = "Cursor server";

    /** The {@code mcp.json} files that we edited, each with a hash of what we wrote. */
    private static final Section CONFIGS = new Section("cursor_configs");

    CursorRegistration(Path file, HostSetup setup) {
        this(file, new ServerEntry(setup.layout()), setup.variablesToPass(), setup);
    }

    Finding add() throws IOException {
        String toPaste = withOurEntry(JsonText.parse("", false)).text().strip();
        String fix = "The file was not changed. Fix it and run this again, or merge this into it:\n" + toPaste;
        return Step.attempt(SUBJECT, fix, () -> {
            JsonFile before = JsonFile.read(file);
            byte[] after = before.edit(this::withOurEntry).bytes();
            if (Arrays.equals(before.bytes(), after)) {
                return Finding.ok(SUBJECT, file + " is up to date");
            }
            if (!Files.exists(file)) {
                Files.deleteIfExists(backup());
            } else if (!isAsWeLeftIt(before)) {
                PrivateFiles.replace(backup(), before.bytes());
            }
            setup.record().createParents(file);
            UserFiles.write(file, after);
            setup.record().put(CONFIGS, file, InstallRecord.digest(after));
            return Finding.changed(
                    SUBJECT, "added to " + file + (Files.exists(backup()) ? " (backup: " + backup() + ")" : ""));
        });
    }

    Finding remove() {
        String fix =
                "The file was not changed. Fix it, or delete the \"agent-bridge\" entry yourself, and run this again.";
        return Step.attempt(SUBJECT, fix, () -> {
            JsonFile present = JsonFile.read(file);
            if (!entry.isOurs(ServerEntry.in(present))) {
                return Finding.skipped(SUBJECT, "no entry of ours in " + file, null);
            }
            // A variable that is only passed on may be from any install, and tells nothing that is worth keeping.
            List<String> named = ServerEntry.in(present)
                    .path("env")
                    .propertyStream()
                    .map(Map.Entry::getKey)
                    .toList();
            String saved = entry.hasAdditions(ServerEntry.in(present), usual(named))
                    ? new SavedSettings(setup.layout()).keep(file, present.bytes())
                    : "";
            JsonFile restored = withoutOurEntry(
                    isAsWeLeftIt(present) && Files.exists(backup()) ? JsonFile.read(backup()) : present);
            if (isAsWeLeftIt(present) && !Files.exists(backup()) && holdsNothing(restored)) {
                Files.delete(UserFiles.target(file));
            } else {
                UserFiles.write(file, restored.bytes());
            }
            Files.deleteIfExists(backup());
            return Finding.ok(SUBJECT, "removed from " + file + saved);
        });
    }

    Finding check() {
        Finding registered = entry.check(SUBJECT, file);
        return registered.level() != Finding.Level.OK
                ? registered
                : Step.attempt(SUBJECT, setup.layout().reinstall(), () -> {
                    JsonNode passed = ServerEntry.in(JsonFile.read(file)).path("env");
                    List<String> missing =
                            variables.stream().filter(name -> !passed.has(name)).toList();
                    return missing.isEmpty() ? registered : entry.passesTooFew(SUBJECT, file, missing);
                });
    }

    private JsonText withOurEntry(JsonText config) throws IOException {
        return entry.add(config, usual(variables));
    }

    /**
     * Cursor starts global servers in the home directory, so the workspace is passed in a variable. Its CLI gives a
     * server no variable that the entry doesn't name.
     */
    private static JsonNode usual(List<String> passed) {
        ObjectNode usual = Json.object();
        ObjectNode values = usual.putObject("env").put("AGENT_BRIDGE_WORKSPACE", "${workspaceFolder}");
        passed.forEach(name -> values.putIfAbsent(name, TextNode.valueOf(Environment.placeholderOf(name))));
        return usual;
    }

    private Path backup() {
        return setup.layout().backupOf(file);
    }

    /** Removes our entry. If it had replaced an entry of the user's own, that entry is restored. */
    private JsonFile withoutOurEntry(JsonFile config) throws IOException {
        if (!entry.isOurs(ServerEntry.in(config))) {
            return config;
        }
        JsonNode earlier = ServerEntry.in(JsonFile.read(backup()));
        boolean displaced = !earlier.isMissingNode() && !entry.isOurs(earlier);
        return config.edit(
                text -> displaced ? text.with(earlier, ServerEntry.path()) : text.without(ServerEntry.path()));
    }

    private boolean isAsWeLeftIt(JsonFile config) {
        return setup.record().matches(CONFIGS, file, config.bytes());
    }

    private static boolean holdsNothing(JsonFile config) throws IOException {
        return config.get().valueStream().allMatch(value -> value.isObject() && value.isEmpty());
    }
}
