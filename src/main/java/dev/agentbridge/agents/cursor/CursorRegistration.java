package dev.agentbridge.agents.cursor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.JsonText;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Our entry in one of Cursor's {@code mcp.json} files. */
record CursorRegistration(Path file, Path backup, ServerEntry entry, InstallRecord record) {
    static final String SUBJECT = "Cursor server";

    /** The {@code mcp.json} files that we edited, each with a hash of what we wrote. */
    private static final Section CONFIGS = new Section("cursor_configs");

    CursorRegistration(Path file, Layout layout, InstallRecord record) {
        this(file, layout.backupOf(file), new ServerEntry(layout), record);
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
                Files.deleteIfExists(backup);
            } else if (!isAsWeLeftIt(before)) {
                PrivateFiles.replace(backup, before.bytes());
            }
            record.createParents(file);
            UserFiles.write(file, after);
            record.put(CONFIGS, file, InstallRecord.digest(after));
            return Finding.changed(
                    SUBJECT, "added to " + file + (Files.exists(backup) ? " (backup: " + backup + ")" : ""));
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
            JsonFile restored =
                    withoutOurEntry(isAsWeLeftIt(present) && Files.exists(backup) ? JsonFile.read(backup) : present);
            if (isAsWeLeftIt(present) && !Files.exists(backup) && holdsNothing(restored)) {
                Files.delete(UserFiles.target(file));
            } else {
                UserFiles.write(file, restored.bytes());
            }
            Files.deleteIfExists(backup);
            return Finding.ok(SUBJECT, "removed from " + file);
        });
    }

    /**
     * Adds our entry, which passes the workspace in a variable because Cursor starts global servers in the home
     * directory.
     */
    private JsonText withOurEntry(JsonText config) throws IOException {
        return entry.add(config, TextNode.valueOf("${workspaceFolder}"), "env", "AGENT_BRIDGE_WORKSPACE");
    }

    /** Removes our entry. If it had replaced an entry of the user's own, that entry is restored. */
    private JsonFile withoutOurEntry(JsonFile config) throws IOException {
        if (!entry.isOurs(ServerEntry.in(config))) {
            return config;
        }
        JsonNode earlier = ServerEntry.in(JsonFile.read(backup));
        boolean displaced = !earlier.isMissingNode() && !entry.isOurs(earlier);
        return config.edit(
                text -> displaced ? text.with(earlier, ServerEntry.path()) : text.without(ServerEntry.path()));
    }

    private boolean isAsWeLeftIt(JsonFile config) {
        return record.matches(CONFIGS, file, config.bytes());
    }

    private static boolean holdsNothing(JsonFile config) throws IOException {
        return config.get().valueStream().allMatch(value -> value.isObject() && value.isEmpty());
    }
}
