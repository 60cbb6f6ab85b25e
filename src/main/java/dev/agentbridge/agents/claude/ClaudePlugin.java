package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Resources;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonText;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Our plugin in Claude Code: a marketplace folder in the state directory, and two entries in the user's settings. */
final class ClaudePlugin {
    /**
     * Records each settings file that we added the plugin to, with what was missing before: top-level keys, or
     * {@link #THE_FILE} if the file itself was. An uninstall removes those again.
     */
    private static final InstallRecord.Section SETTINGS = new InstallRecord.Section("claude_plugin_settings");

    private static final String THE_FILE = "file";
    private static final String SUBJECT = "Claude Code plugin";
    private static final String ID = Layout.SERVER_NAME + "@" + Layout.SERVER_NAME;
    private static final String[] ENABLED = {"enabledPlugins", ID};
    private static final String[] MARKETPLACE = {"extraKnownMarketplaces", Layout.SERVER_NAME};
    private static final List<String[]> ENTRIES = List.of(MARKETPLACE, ENABLED);

    /** The module that imports the others is written last, in case Claude Code starts during an upgrade. */
    private static final List<String> FILES = List.of(
            ".claude-plugin/marketplace.json",
            "plugin/.claude-plugin/plugin.json",
            "plugin/hooks/hooks.json",
            "plugin/hooks/build.js",
            "plugin/hooks/caps.js",
            "plugin/hooks/carry-on.js",
            "plugin/hooks/commands.js",
            "plugin/hooks/full-cap.js",
            "plugin/hooks/jar.js",
            "plugin/hooks/jobs.js",
            "plugin/hooks/question.js",
            "plugin/hooks/queue.js",
            "plugin/hooks/session.js",
            "plugin/hooks/status-line.js",
            "plugin/hooks/step.js",
            "plugin/hooks/subagents.js",
            "plugin/hooks/register.js");

    private static final String NEEDS_NEWER = "needs Claude Code " + ClaudeVersion.OLDEST_FOR_PLUGIN + " or later";

    private static final Comparator<JsonNode> BY_VALUE = (one, other) ->
            one.equals(other) || (one.isNumber() && other.isNumber() && one.asDouble() == other.asDouble()) ? 0 : 1;

    private final HostSetup setup;

    ClaudePlugin(HostSetup setup) {
        this.setup = setup;
    }

    Path folder() {
        return setup.layout().state().resolve("claude-plugin");
    }

    /**
     * Installs the plugin. A failure is only a warning, because an organisation may forbid plugins and everything else
     * works without this one.
     */
    Finding add() {
        Finding result = Step.attempt(
                SUBJECT, "Check that `claude plugin list` works and run this again, or add --no-plugin.", () -> {
                    if (isTooOld()) {
                        return Finding.skipped(SUBJECT, NEEDS_NEWER, "Run `claude update`, and run this again.");
                    }
                    for (String name : FILES) {
                        place(folder().resolve(name), Resources.read("claude-plugin/" + name));
                    }
                    JsonFile before = JsonFile.read(settings());
                    // A plugin that the user has switched off stays off.
                    if (isRegistered(before)) {
                        return Finding.ok(SUBJECT, folder() + " is up to date");
                    }
                    if (UserFiles.isReadOnly(settings())) {
                        return Finding.warning(
                                SUBJECT, "not registered, because " + settings() + " is read-only", entriesToAdd());
                    }
                    if (!isNamedIn(before)
                            || setup.record().get(SETTINGS, settings()).isEmpty()) {
                        recordOriginalState(before);
                    }
                    try {
                        plugin("marketplace", "add", folder().toString());
                        plugin("install", ID);
                    } finally {
                        restoreFormatting(before);
                    }
                    if (!isRegistered(JsonFile.read(settings()))) {
                        throw new Refusal("`claude plugin` did not add it to " + settings());
                    }
                    return Finding.changed(SUBJECT, "registered in " + settings());
                });
        return result.atWorstAWarning();
    }

    /** Removes the plugin. Returns empty if it isn't registered. */
    Optional<Finding> remove() throws IOException {
        if (!ServerEntry.mayBeIn(settings())
                || (setup.record().get(SETTINGS, settings()).isEmpty() && !wasRegisteredByHand())) {
            return Optional.empty();
        }
        String byHand = "Delete " + String.join(".", MARKETPLACE) + " and " + String.join(".", ENABLED) + " from "
                + settings() + ", and run this again.";
        return Optional.of(Step.attempt(SUBJECT, byHand, () -> {
            JsonFile before = JsonFile.read(settings());
            if (!isNamedIn(before)) {
                return Finding.skipped(SUBJECT, "not in " + settings(), null);
            }
            if (UserFiles.isReadOnly(settings())) {
                throw new Refusal(settings() + " is read-only");
            }
            if (setup.cli().isPresent()) {
                // Failures are ignored: Claude Code may have dropped either one already, and we clean up the
                // settings below in any case.
                ClaudeCommands.run(setup, "plugin", "uninstall", ID);
                ClaudeCommands.run(setup, "plugin", "marketplace", "remove", Layout.SERVER_NAME);
            }
            JsonFile restored = withoutEntries(before);
            if (lacked(THE_FILE) && restored.get().isEmpty()) {
                Files.deleteIfExists(UserFiles.target(settings()));
            } else {
                UserFiles.write(settings(), restored.bytes());
            }
            return Finding.changed(SUBJECT, "removed from " + settings());
        }));
    }

    private boolean wasRegisteredByHand() {
        try {
            return isRegistered(JsonFile.read(settings()));
        } catch (IOException | Refusal unreadable) {
            return false;
        }
    }

    Finding check(List<Path> settingsFiles) {
        String instead = "Until then, `agent-bridge handoff` can continue a conversation from a terminal.";
        return Step.attempt(SUBJECT, setup.layout().reinstall(), () -> {
            if (isTooOld()) {
                return Finding.warning(SUBJECT, NEEDS_NEWER, "Run `claude update`. " + instead);
            }
            boolean hasFiles = FILES.stream().map(folder()::resolve).allMatch(Files::exists);
            if (!isRegistered(JsonFile.read(settings())) || !hasFiles) {
                return Finding.warning(
                        SUBJECT,
                        "not installed, so a usage limit ends the conversation's turn",
                        UserFiles.isReadOnly(settings()) && hasFiles
                                ? entriesToAdd()
                                : setup.layout().reinstall());
            }
            for (Path file : settingsFiles) {
                JsonFile settings = JsonFile.read(file);
                if (!settings.get(ENABLED).asBoolean(true)
                        || settings.get("disableAllHooks").asBoolean()) {
                    return Finding.warning(
                            SUBJECT,
                            "switched off in " + file,
                            "Change enabledPlugins or disableAllHooks there. " + instead);
                }
            }
            Path lastRun = folder().resolve("last-run");
            if (!Files.exists(lastRun) && !hadASessionSinceInstall()) {
                return Finding.ok(SUBJECT, "registered; Claude Code loads it at its next start");
            }
            if (!Files.exists(lastRun)) {
                return Finding.warning(
                        SUBJECT,
                        "Claude Code has not run it yet",
                        "Restart Claude Code. If this warning remains, plugin modules (mods) are switched off, perhaps by your organisation's policy. "
                                + instead);
            }
            String fault = Excerpts.oneLine(Files.readString(lastRun), 300);
            return fault.isEmpty()
                    ? Finding.ok(
                            SUBJECT,
                            "last loaded at "
                                    + Files.getLastModifiedTime(lastRun)
                                            .toInstant()
                                            .truncatedTo(ChronoUnit.SECONDS))
                    : Finding.warning(
                            SUBJECT,
                            "its last call failed: " + fault,
                            setup.layout().reinstall()
                                    + " Then try /delegate in Claude Code. This warning goes when a call succeeds.");
        });
    }

    /**
     * True if a conversation has begun since the install. Creating its file changes the time of its project's folder.
     */
    private boolean hadASessionSinceInstall() throws IOException {
        long installed = folder().resolve(FILES.get(0)).toFile().lastModified();
        return PrivateFiles.list(settings().resolveSibling("projects")).stream()
                .anyMatch(project -> project.toFile().lastModified() > installed);
    }

    private static void place(Path file, byte[] content) throws IOException {
        if (!UserFiles.holds(file, content)) {
            PrivateFiles.replace(file, content);
        }
    }

    private void recordOriginalState(JsonFile before) throws IOException {
        List<String> lacking = new ArrayList<>(Files.exists(settings()) ? List.of() : List.of(THE_FILE));
        for (String[] entry : ENTRIES) {
            if (before.get(entry[0]).isMissingNode()) {
                lacking.add(entry[0]);
            }
        }
        place(setup.layout().backupOf(settings()), before.bytes());
        setup.record().createParents(settings());
        setup.record().put(SETTINGS, settings(), String.join(" ", lacking));
    }

    /**
     * Claude Code rewrites the whole settings file in its own style, and respells values such as {@code 0.0}. This restores
     * the user's text, and keeps our two entries.
     */
    private void restoreFormatting(JsonFile before) throws IOException {
        JsonFile after = JsonFile.read(settings());
        JsonFile spliced = withEntries(before, after);
        // An open session may have saved a setting meanwhile.
        for (Map.Entry<String, JsonNode> saved : after.get().properties()) {
            if (!saved.getValue().equals(BY_VALUE, spliced.get(saved.getKey()))) {
                spliced = spliced.edit(text -> text.with(saved.getValue(), saved.getKey()));
            }
        }
        if (Files.exists(settings())) {
            UserFiles.write(settings(), spliced.bytes());
        }
    }

    private static JsonFile withEntries(JsonFile settings, JsonFile source) throws IOException {
        JsonFile spliced = settings;
        for (String[] entry : ENTRIES) {
            JsonNode value = source.get(entry);
            spliced = value.isMissingNode() ? spliced : spliced.edit(text -> text.with(value, entry));
        }
        return spliced;
    }

    private JsonFile withoutEntries(JsonFile settings) throws IOException {
        JsonFile original = JsonFile.read(setup.layout().backupOf(settings()));
        if (original.bytes().length > 0
                && !isNamedIn(original)
                && Arrays.equals(withEntries(original, settings).bytes(), settings.bytes())) {
            return original;
        }
        JsonFile rest = settings;
        for (String[] entry : ENTRIES) {
            rest = rest.edit(text -> text.without(entry));
            if (lacked(entry[0]) && rest.get(entry[0]).isEmpty()) {
                rest = rest.edit(text -> text.without(entry[0]));
            }
        }
        return rest;
    }

    private boolean lacked(String what) {
        return List.of(setup.record().get(SETTINGS, settings()).orElse("").split(" "))
                .contains(what);
    }

    private boolean isRegistered(JsonFile settings) throws IOException {
        return !settings.get(ENABLED).isMissingNode()
                && settings.get(MARKETPLACE).at("/source/path").asText().equals(folder().toString());
    }

    private static boolean isNamedIn(JsonFile settings) throws IOException {
        return !settings.get(ENABLED).isMissingNode()
                || !settings.get(MARKETPLACE).isMissingNode();
    }

    private boolean isTooOld() throws IOException {
        return ClaudeVersion.predatesPlugin(
                ClaudeCommands.run(setup, "--version").stdoutText());
    }

    /** Tells how to register the plugin by hand, for a settings file that a tool such as Nix keeps read-only. */
    private String entriesToAdd() throws IOException {
        ObjectNode marketplace = Json.object();
        marketplace.putObject("source").put("source", "directory").put("path", folder().toString());
        return "Add these two entries wherever you manage " + settings() + ", and restart Claude Code:\n"
                + JsonText.parse("", false)
                        .with(marketplace, MARKETPLACE)
                        .with(BooleanNode.TRUE, ENABLED)
                        .text()
                        .strip();
    }

    private void plugin(String... arguments) throws IOException {
        ClaudeCommands.require(
                "plugin",
                ClaudeCommands.run(
                        setup,
                        Stream.concat(Stream.of("plugin"), Stream.of(arguments)).toArray(String[]::new)));
    }

    private Path settings() {
        return Claude.settingsFile(setup.environment());
    }
}
