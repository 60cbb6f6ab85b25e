package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonText;
import dev.agentbridge.store.InstallRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Installs, checks and removes the hooks that let another agent carry a conversation on at Codex's limit. */
record CodexHooks(HostSetup setup, Path file) {
    /** The files that we added hooks to. A file's value is {@link #CREATED} if it didn't exist before. */
    private static final InstallRecord.Section FILES = new InstallRecord.Section("codex_hooks");

    private static final String CREATED = "created";
    private static final String SUBJECT = "Codex hooks";
    static final String TIMEOUT = "tool_timeout_sec";
    private static final String INSTEAD =
            "Until then, `agent-bridge handoff` can continue a conversation from a terminal.";

    /** This is the oldest version that we have seen take these hooks. An older one might reject the user's whole file. */
    private static final int LEAST_MINOR = 166;

    CodexHooks(HostSetup setup) {
        this(setup, Codex.directory(setup.environment()).resolve("hooks.json"));
    }

    /** Returns the hooks of every {@code CODEX_HOME} that we installed them into. */
    static List<CodexHooks> installed(HostSetup setup) {
        return setup.record().paths(FILES).stream()
                .map(file -> new CodexHooks(setup, file))
                .toList();
    }

    /** The hooks are optional, so a failure is only a warning. */
    Finding add() {
        return Step.attempt(
                        SUBJECT,
                        "The file was not changed. Fix it and run this again, or add --no-plugin. " + byHand(),
                        this::addIfUsable)
                .atWorstAWarning();
    }

    private Finding addIfUsable() throws IOException {
        if (!isRecentEnough()) {
            remove();
            return Finding.skipped(SUBJECT, needsNewer(), updateAdvice());
        }
        // Without our server, every prompt would show a failed hook.
        if (!hasOurServer()) {
            remove();
            return Finding.skipped(
                    SUBJECT, "left out, because the server's entry is missing, not ours or switched off", null);
        }
        JsonFile before = JsonFile.read(file);
        JsonFile after = before.edit(HookEntries::added);
        liftTimeout();
        if (setup.record().get(FILES, file).isEmpty()) {
            setup.record().put(FILES, file, Files.exists(file) ? "" : CREATED);
        }
        if (Arrays.equals(before.bytes(), after.bytes())) {
            return Finding.ok(SUBJECT, file + " is up to date");
        }
        UserFiles.write(file, after.bytes());
        return Finding.changed(
                SUBJECT,
                "added to " + file
                        + ". Codex will ask you to trust them at its next start, and they do nothing until you have");
    }

    /** Tells how to add the hooks by hand, for a file that a tool such as Nix keeps read-only. */
    private String byHand() {
        String hooks;
        try {
            hooks = HookEntries.added(JsonText.parse("", false)).text().strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return "To add the hooks by hand, set " + TIMEOUT + " = "
                + HookEntries.TIMEOUT_SECONDS + " under " + ServerTable.HEADER + " in " + config()
                + ", and merge this into " + file + ":\n" + hooks;
    }

    /** Returns empty if the file has no hook of ours. */
    Optional<Finding> remove() {
        if (!mayHaveOurs()) {
            return Optional.empty();
        }
        return Optional.of(Step.attempt(
                SUBJECT,
                "The file was not changed. Fix it, or delete the hooks that name " + HostHooks.TOOL
                        + " yourself, and run this again.",
                () -> {
                    JsonFile rest = JsonFile.read(file).edit(HookEntries::removed);
                    if (HookEntries.holdsNothing(rest)
                            && setup.record().get(FILES, file).equals(Optional.of(CREATED))) {
                        Files.delete(UserFiles.target(file));
                    } else {
                        UserFiles.write(file, rest.bytes());
                    }
                    return Finding.changed(SUBJECT, "removed from " + file);
                }));
    }

    Finding check() {
        String reinstall = setup.layout().reinstall();
        return Step.attempt(SUBJECT, "Fix that file. " + reinstall, () -> {
                    if (!mayHaveOurs()) {
                        return isRecentEnough()
                                ? Finding.warning(
                                        SUBJECT,
                                        "not installed, so a usage limit ends the conversation's turn",
                                        UserFiles.isReadOnly(file) || UserFiles.isReadOnly(config())
                                                ? byHand()
                                                : reinstall)
                                : Finding.warning(SUBJECT, needsNewer(), updateAdvice());
                    }
                    if (!HookEntries.areCurrent(JsonFile.read(file))) {
                        return Finding.warning(
                                SUBJECT, "those in " + file + " are not as this release writes them", reinstall);
                    }
                    if (server().path(TIMEOUT).asDouble() < HookEntries.TIMEOUT_SECONDS) {
                        return Finding.warning(
                                SUBJECT,
                                "the server's " + TIMEOUT + " can cut a long job or a wait for the reset short",
                                "Set " + TIMEOUT + " = " + HookEntries.TIMEOUT_SECONDS + " under " + ServerTable.HEADER
                                        + " in " + config() + ".");
                    }
                    return trust();
                })
                .atWorstAWarning();
    }

    private Finding trust() throws IOException {
        List<HookListing.Listed> listed =
                HookListing.ask(CodexCredentials.of(cli())).orElse(null);
        if (listed == null) {
            return Finding.warning(
                    SUBJECT,
                    "installed, but Codex did not say whether you have trusted them",
                    "Type /hooks in Codex to see.");
        }
        if (listed.size() < HookEntries.EVENTS.size() || !listed.stream().allMatch(HookListing.Listed::enabled)) {
            return Finding.warning(
                    SUBJECT,
                    "Codex doesn't load them, or they are switched off",
                    "Type /hooks in Codex to switch them on, and check that features.hooks isn't false in " + config()
                            + ". " + INSTEAD);
        }
        return listed.stream().allMatch(HookListing.Listed::trusted)
                ? Finding.ok(SUBJECT, "installed and trusted")
                : Finding.warning(
                        SUBJECT,
                        "not trusted yet, so they don't run",
                        "Start Codex and trust them when it asks. " + INSTEAD);
    }

    /** Codex ends a hook's call at the server's timeout, which is five minutes unless it is set. The user's own value stays. */
    private void liftTimeout() throws IOException {
        if (!server().has(TIMEOUT)) {
            String text = new ServerTable(Toml.text(config()))
                    .alsoSetting(TIMEOUT, String.valueOf(HookEntries.TIMEOUT_SECONDS));
            UserFiles.write(config(), text.getBytes(UTF_8));
        }
    }

    private boolean hasOurServer() {
        try {
            return new ServerEntry(setup.layout()).isOurs(server())
                    && server().path("enabled").asBoolean(true);
        } catch (IOException reportedWithTheServer) {
            return false;
        }
    }

    /** True if the file mentions our tool. The file isn't parsed, so that a damaged one which never had our hooks doesn't fail an uninstall. */
    private boolean mayHaveOurs() {
        try {
            return new String(JsonFile.read(file).bytes(), UTF_8).contains('"' + HostHooks.TOOL + '"');
        } catch (IOException unreadable) {
            return false;
        }
    }

    /** If Codex gives no version just now, hooks that are installed already stay. */
    private boolean isRecentEnough() {
        VendorCli cli = cli();
        return CodexVersion.in(cli.ask(cli.variables(cli.environment(), Set.of()), "--version")
                        .stdout())
                .map(version -> !version.isBefore(LEAST_MINOR))
                .orElseGet(this::mayHaveOurs);
    }

    private static String needsNewer() {
        return "they need Codex 0." + LEAST_MINOR + " or later";
    }

    private String updateAdvice() {
        return "Update Codex (npm install -g @openai/codex). " + setup.layout().reinstall() + " " + INSTEAD;
    }

    /** The installer may have found the CLI where this environment would not. */
    private VendorCli cli() {
        Descriptor codex = Codex.VENDOR.descriptor();
        Environment environment = setup.cli()
                .map(path -> setup.environment().with(codex.executable().variable(), path.toString()))
                .orElse(setup.environment());
        return new VendorCli(
                codex, environment, setup.processes(), new ChildEnvironment(new Vendors(List.of(Codex.VENDOR))));
    }

    private JsonNode server() throws IOException {
        return ServerTable.in(Toml.read(config()));
    }

    private Path config() {
        return file.resolveSibling("config.toml");
    }
}
