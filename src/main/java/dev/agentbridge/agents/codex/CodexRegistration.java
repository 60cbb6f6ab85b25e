package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.CommonVariables;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.SavedSettings;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.store.InstallRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Our entry in Codex's {@code config.toml}. We edit the file ourselves, because {@code codex mcp add} can't list
 * variables to pass on, and drops whatever the user has added to the entry.
 */
record CodexRegistration(HostSetup setup, Path file) {
    /** The config files that we installed into. A file's value is {@link #CREATED} if it didn't exist before. */
    static final InstallRecord.Section CONFIGS = new InstallRecord.Section("codex_configs");

    /** The variables that we have put into each file's entry. */
    private static final InstallRecord.Section VARIABLES = new InstallRecord.Section("codex_variables");

    private static final String CREATED = "created";
    private static final String SUBJECT = "Codex server";

    /** Codex leaves out a variable that isn't set, so its entry can also list those that Java or git would misread if empty. */
    private static final List<String> MORE_VARIABLES = CommonVariables.names("""
            AGENT_BRIDGE_DEPTH AGENT_BRIDGE_WORKSPACE AGENT_BRIDGE_JAVA_OPTS JAVA_HOME
            GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_CONFIG_PARAMETERS""");

    CodexRegistration(HostSetup setup) {
        this(setup, Codex.configFile(setup.environment()));
    }

    Finding add() {
        return Step.attempt(
                SUBJECT,
                "The file was not changed. Fix it and run this again, or merge this into it:\n"
                        + ServerTable.of(ourEntry(), variables()) + CodexHooks.TIMEOUT + " = "
                        + HookEntries.TIMEOUT_SECONDS + "\n",
                () -> {
                    JsonNode entry = entry();
                    if (!entry.isMissingNode() && !ourEntry().isOurs(entry)) {
                        return startsSomethingElse();
                    }
                    String before = Toml.text(file);
                    String after = entry.isMissingNode()
                            ? new ServerTable(before).added(ourEntry(), variables())
                            : updated(before, entry);
                    if (setup.record().get(CONFIGS, file).isEmpty()) {
                        setup.record().put(CONFIGS, file, Files.exists(file) ? "" : CREATED);
                    }
                    Set<String> listed = setup.record().words(VARIABLES, file);
                    listed.addAll(missingVariables(entry));
                    setup.record().putWords(VARIABLES, file, listed);
                    if (after.equals(before)) {
                        return Finding.ok(SUBJECT, file + " is up to date");
                    }
                    setup.record().createParents(file);
                    UserFiles.write(file, after.getBytes(UTF_8));
                    return Finding.changed(SUBJECT, "added to " + file);
                });
    }

    Finding remove() {
        return Step.attempt(
                SUBJECT,
                "The file was not changed. Fix it, or delete " + ServerTable.HEADER + " yourself, and run this again.",
                () -> {
                    if (!Toml.text(file).contains(Layout.SERVER_NAME)
                            || !ourEntry().isOurs(entry())) {
                        return Finding.skipped(SUBJECT, "no entry of ours in " + file, null);
                    }
                    String before = Toml.text(file);
                    String rest = new ServerTable(before).removed();
                    String saved = hasAdditions(entry()) || commentSigns(rest) < commentSigns(before)
                            ? new SavedSettings(setup.layout()).keep(file, before.getBytes(UTF_8))
                            : "";
                    if (rest.isEmpty() && setup.record().get(CONFIGS, file).equals(Optional.of(CREATED))) {
                        Files.delete(UserFiles.target(file));
                    } else {
                        UserFiles.write(file, rest.getBytes(UTF_8));
                    }
                    return Finding.ok(SUBJECT, "removed from " + file + saved);
                });
    }

    Finding check() {
        String reinstall = setup.layout().reinstall();
        return Step.attempt(SUBJECT, "Fix that file. " + reinstall, () -> {
            JsonNode entry = entry();
            if (entry.isMissingNode()) {
                return Finding.failed(SUBJECT, "no entry in " + file, reinstall);
            }
            if (!ourEntry().isOurs(entry)) {
                return startsSomethingElse();
            }
            if (!ourEntry().isCurrent(entry)) {
                return Finding.warning(SUBJECT, "the entry in " + file + " starts another Java", reinstall);
            }
            if (!entry.path("enabled").asBoolean(true)) {
                return Finding.warning(
                        SUBJECT, "the entry in " + file + " is switched off", "Remove its `enabled = false`.");
            }
            List<String> missing = missingVariables(entry);
            if (missing.isEmpty() && !isMarked(entry)) {
                return Finding.warning(
                        SUBJECT,
                        "the entry in " + file + " doesn't set " + Codex.HOST_MARK
                                + ", so its calls may run on another login",
                        reinstall);
            }
            return missing.isEmpty()
                    ? Finding.ok(SUBJECT, "registered in " + file)
                    : ourEntry().passesTooFew(SUBJECT, file, missing);
        });
    }

    /** True for an entry of ours that doesn't tell the server that Codex started it. */
    boolean lacksMark() {
        try {
            return ourEntry().isOurs(entry()) && !isMarked(entry());
        } catch (IOException unreadable) {
            return false;
        }
    }

    private static boolean isMarked(JsonNode entry) {
        return entry.path("env").has(Codex.HOST_MARK);
    }

    boolean isRegistered() {
        try {
            return ourEntry().isOurs(entry());
        } catch (IOException unreadable) {
            return false;
        }
    }

    /**
     * Brings an existing entry up to date. Its command can be stale on Windows, where the command is Java itself, whose
     * folder changes with each update.
     */
    private String updated(String text, JsonNode entry) throws IOException {
        String started = ourEntry().isCurrent(entry)
                ? text
                : new ServerTable(text).starting(ourEntry().command());
        String passing = missingVariables(entry).isEmpty()
                ? started
                : new ServerTable(started).alsoPassing(missingVariables(entry));
        return isMarked(entry) ? passing : new ServerTable(passing).marked();
    }

    private Finding startsSomethingElse() {
        return Finding.warning(
                SUBJECT,
                "the entry in " + file + " doesn't start the installed launcher",
                "To replace it, run `codex mcp remove " + Layout.SERVER_NAME + "`. "
                        + setup.layout().reinstall());
    }

    private JsonNode entry() throws IOException {
        return ServerTable.in(Toml.read(file));
    }

    private ServerEntry ourEntry() {
        return new ServerEntry(setup.layout());
    }

    /** Codex passes an MCP server few variables besides HOME and PATH, unless the server's entry lists them. */
    private List<String> variables() {
        return Stream.concat(MORE_VARIABLES.stream(), setup.variablesToPass().stream())
                .toList();
    }

    private List<String> missingVariables(JsonNode entry) {
        List<String> passed = entry.path("env_vars")
                .valueStream()
                .map(variable -> variable.path("name").asText(variable.asText()))
                .toList();
        return variables().stream().filter(name -> !passed.contains(name)).toList();
    }

    /** True if the entry has a key, a value or a variable that no install puts there. */
    private boolean hasAdditions(JsonNode entry) {
        ObjectNode rest = entry.deepCopy();
        rest.remove(ourEntry().arguments().isEmpty() ? List.of("command") : List.of("command", "args"));
        Set<String> ours = setup.record().words(VARIABLES, file);
        ours.addAll(variables());
        rest.withArrayProperty("env_vars").removeIf(name -> ours.contains(name.asText()));
        rest.withObjectProperty("env").remove(Codex.HOST_MARK);
        rest.withObjectProperty("tools").remove(CodexApprovals.granted(setup, file));
        if (rest.path(CodexHooks.TIMEOUT).asLong() == HookEntries.TIMEOUT_SECONDS) {
            rest.remove(CodexHooks.TIMEOUT);
        }
        return rest.valueStream().anyMatch(value -> !value.isContainerNode() || !value.isEmpty());
    }

    private static long commentSigns(String text) {
        return text.chars().filter(c -> c == '#').count();
    }
}
