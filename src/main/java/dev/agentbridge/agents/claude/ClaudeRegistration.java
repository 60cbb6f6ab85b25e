package dev.agentbridge.agents.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.SavedSettings;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.process.Captured;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Our user-scope entry in Claude Code's list of MCP servers. We read the file directly, but write it through
 * {@code claude mcp}, which locks it, wherever that is installed.
 */
final class ClaudeRegistration {
    /** Records each of Claude Code's files that we registered in, with the entry that ours replaced, if any. */
    static final Section CONFIGS = new Section("claude_configs");

    private static final String SUBJECT = "Claude Code server";

    /** Without alwaysLoad, Claude Code may start the subagent before the server is up, with no tools. */
    private static final JsonNode USUAL = Json.object().put("alwaysLoad", true);

    private final HostSetup setup;

    ClaudeRegistration(HostSetup setup) {
        this.setup = setup;
    }

    Path file() {
        return Claude.stateFile(setup.environment());
    }

    Finding check() {
        return new ServerEntry(setup.layout()).check(SUBJECT, file());
    }

    Finding add() {
        Path file = file();
        ServerEntry entry = new ServerEntry(setup.layout());
        return Step.attempt(SUBJECT, "Check that `claude mcp list` works, and run this again.", () -> {
            JsonFile config = JsonFile.read(file);
            JsonNode present = ServerEntry.in(config);
            JsonNode wanted = ServerEntry.in(config.edit(text -> entry.add(text, USUAL)));
            boolean displaces = !present.isMissingNode() && !entry.isOurs(present);
            if (displaces || setup.record().get(CONFIGS, file).isEmpty()) {
                setup.record().put(CONFIGS, file, displaces ? present.toString() : "");
            }
            if (wanted.equals(present)) {
                return Finding.ok(SUBJECT, file + " is up to date");
            }
            boolean losesArguments = !displaces
                    && present.path("args").size() > entry.arguments().size();
            String saved = losesArguments ? save(present) : "";
            replace(present, wanted);
            return Finding.changed(SUBJECT, "registered at user scope in " + file + saved);
        });
    }

    Finding remove() {
        Path file = file();
        String byHand = "Run `claude mcp remove --scope user " + Layout.SERVER_NAME + "`, or delete that entry from "
                + file + ".";
        return Step.attempt(SUBJECT, byHand, () -> {
            JsonNode present = ServerEntry.in(JsonFile.read(file));
            if (!present.isMissingNode() && !new ServerEntry(setup.layout()).isOurs(present)) {
                return Finding.skipped(SUBJECT, "kept the entry in " + file + ", which starts another program", null);
            }
            if (setup.cli().isEmpty() && present.isMissingNode()) {
                return Finding.skipped(SUBJECT, "no entry of ours in " + file, null);
            }
            String saved = new ServerEntry(setup.layout()).hasAdditions(present, USUAL) ? save(present) : "";
            String displaced = setup.record().get(CONFIGS, file).orElse("");
            if (setup.cli().isEmpty()) {
                // The editor's extension has a Claude Code of its own, which would go on starting the launcher.
                JsonFile rest = JsonFile.read(file)
                        .edit(text -> displaced.isEmpty()
                                ? text.without(ServerEntry.path())
                                : text.with(Json.mapper().readTree(displaced), ServerEntry.path()));
                UserFiles.write(file, rest.bytes());
            } else {
                unregister(present);
                if (!displaced.isEmpty()) {
                    require(mcp("add-json", displaced));
                }
            }
            return Finding.ok(SUBJECT, "removed from " + file + saved);
        });
    }

    private String save(JsonNode entry) throws IOException {
        return new SavedSettings(setup.layout())
                .keep(file(), entry.toPrettyString().getBytes(UTF_8));
    }

    /** {@code claude mcp} can't update an entry, so the old one is taken out, and put back if the new one fails. */
    private void replace(JsonNode present, JsonNode wanted) throws IOException {
        unregister(present);
        Captured added = mcp("add-json", wanted.toString());
        if (!added.succeeded() && !present.isMissingNode()) {
            mcp("add-json", present.toString());
        }
        require(added);
    }

    /** Runs {@code claude mcp remove} even if we saw no entry, in case a later Claude Code keeps its list elsewhere. */
    private void unregister(JsonNode present) throws IOException {
        Captured removed = mcp("remove");
        if (!present.isMissingNode()) {
            require(removed);
        }
    }

    private Captured mcp(String verb, String... rest) throws IOException {
        return ClaudeCommands.run(
                setup,
                Stream.concat(Stream.of("mcp", verb, "--scope", "user", Layout.SERVER_NAME), Stream.of(rest))
                        .toArray(String[]::new));
    }

    private static void require(Captured result) {
        ClaudeCommands.require("mcp", result);
    }
}
