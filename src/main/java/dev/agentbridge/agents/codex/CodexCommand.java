package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.OurCopies;
import dev.agentbridge.agents.Prompts;
import dev.agentbridge.agents.SandboxNotes;
import dev.agentbridge.agents.Scratch;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.process.Command;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Builds the command for one run. With the sandbox flag alone, the user's {@code .rules} files, hooks and MCP servers
 * could still write, so Codex is told to ignore all of the user's settings. The ones that {@link CodexKeys} lets through are then
 * passed as arguments.
 */
final class CodexCommand {
    /** If {@code unbounded_connection_retries} stayed on, Codex would retry a refused connection for ever. */
    private static final List<String> FEATURES_OFF = List.of("plugins", "apps", "unbounded_connection_retries");

    private static final String PROFILE = "agent-bridge";

    private final AgentRun run;
    private final Brief brief;
    private final CodexCredentials credentials;
    private final CodexSettings settings;
    private final PassedArguments passed;
    private final ExecLine line;

    /** The variables that the model's commands get from us, and Codex itself doesn't. */
    private final Map<String, String> forCommands = new TreeMap<>();

    CodexCommand(AgentRun run, CodexCredentials credentials) {
        this.run = run;
        this.brief = run.brief();
        this.credentials = credentials;
        this.settings = CodexSettings.of(credentials.cli().environment(), brief.origin());
        this.line = new ExecLine(credentials);
        this.passed = new PassedArguments(run, new PassedSettings(settings, run.rejectedSettings()), credentials);
    }

    /**
     * Builds the command. {@code earlierModel} is the model that a resumed session last used, which Codex doesn't
     * remember.
     */
    Command build(@Nullable String earlierModel, @Nullable Path schema) throws IOException {
        line.add(credentials.cli().require().toString(), "exec", "--json", "--skip-git-repo-check");
        line.add("--cd", run.directory().toString(), "--ignore-user-config");
        FEATURES_OFF.forEach(feature -> line.add("--disable", feature));
        // Of two arguments for one key, the later counts, so the user's go first.
        passed.addTo(line, brief.model() != null ? brief.model() : earlierModel);
        addRestrictions();
        addSandbox();
        new EditorServers(run, line).addAll();
        ShellVariables.policy(settings, brief, line.hidden(), forCommands)
                .forEachEntry((key, value) -> line.set(ShellVariables.KEY + "." + key, value));
        int number = 0;
        for (Attachment.Image image : Prompts.images(brief)) {
            line.add("--image=" + Prompts.imageFile(run, image, ++number));
        }
        if (schema != null) {
            line.add("--output-schema", schema.toString());
        }
        if (!brief.options().persistSession()) {
            line.add("--ephemeral");
        }
        if (brief.sessionId() != null) {
            line.add("resume", brief.sessionId());
        }
        line.add("-");
        return line.startingIn(run.directory());
    }

    /** Returns the prompt, with the user's instructions before it if no argument can carry those. */
    String withInstructions(String prompt) {
        return passed.withInstructions(prompt);
    }

    private void addRestrictions() {
        FeatureLimits features = new FeatureLimits(settings, brief);
        features.toKeep().forEach(line::set);
        // The machine's settings, or a resumed session's, may let a model approve commands instead of the user.
        line.set("approvals_reviewer", "user");
        if (!features.asksBeforeCommands()) {
            line.set("approval_policy", "never");
        }
        if (settings.isDistrusted()) {
            // This keeps the project's AGENTS.md from the model, as happens when the user starts Codex there.
            ObjectNode projects = Json.object();
            projects.putObject(Folders.real(run.directory()).toString()).put("trust_level", "untrusted");
            line.set("projects", projects);
        }
        TrustedHooks trusted = new TrustedHooks(settings, brief, credentials.cli());
        Optional<ObjectNode> hooks = trusted.table();
        hooks.ifPresentOrElse(table -> line.set("hooks", table), () -> line.add("--disable", "hooks"));
        if (brief.confined()) {
            List<String> servers =
                    brief.options().mcpServers().stream().map(McpServer::name).toList();
            SandboxNotes.onPrograms(hooks.isPresent(), servers).forEach(run.transcript()::note);
            trusted.leftOutOfSandbox().forEach(file -> run.transcript().note(SandboxNotes.onHooksLeftOut(file)));
        }
    }

    private void addSandbox() throws IOException {
        RunPermissions permissions = new RunPermissions(settings, brief);
        boolean obeysRules = new CommandRules(settings).restrict();
        if (!obeysRules) {
            line.add("--ignore-rules");
        }
        boolean needsOwnProfile = obeysRules || permissions.needsProfile();
        Optional<AllowedProfiles> allowed = AllowedProfiles.inForce(settings, credentials);
        if (allowed.isPresent()) {
            line.set("default_permissions", allowed.get().builtInFor(brief.access(), needsOwnProfile));
        } else if (needsOwnProfile) {
            List<Path> denied = new ArrayList<>(ourCopiesOfDeniedFiles());
            if (obeysRules) {
                // A command that a .rules file allows runs outside the sandbox, unless the profile denies at least one
                // file. So we create an empty file for the profile to deny.
                denied.add(run.files().write("denied", new byte[0]));
            }
            List<Path> scratch = brief.confined() ? confine(permissions) : List.of();
            line.set("default_permissions", PROFILE);
            line.set("permissions." + PROFILE, permissions.asProfile(run.directory(), denied, scratch));
        } else if (brief.access().mayWrite()) {
            line.add("--sandbox", "workspace-write");
            line.set("sandbox_workspace_write", permissions.workspaceWrite());
        } else {
            line.add("--sandbox", "read-only");
        }
        if (permissions.hasNetwork()) {
            // Codex's network proxy is what limits commands to the domains that the user allows.
            ObjectNode features = Json.object();
            settings.layers()
                    .forEach(layer -> Toml.merge(features, layer.table().path("features")));
            line.set("features.network_proxy", features.path("network_proxy"));
        }
        CodexSandbox.kindOnWindows(credentials.cli()).ifPresent(kind -> line.set("windows.sandbox", kind));
    }

    /** Tells the receipt what the user's settings open, and returns the run's own temporary folder if it needs one. */
    private List<Path> confine(RunPermissions permissions) throws IOException {
        permissions.notes(run.directory()).forEach(run.transcript()::note);
        List<Path> writable = permissions.writablePaths(run.directory());
        Optional<Path> scratch =
                run.scratch().standIn(shared -> writable.stream().anyMatch(shared::startsWith), line.variables());
        // Codex keeps its own TMPDIR, since that decides what a rule for :tmpdir covers.
        scratch.ifPresent(folder -> forCommands.putAll(Scratch.variablesFor(folder)));
        return scratch.stream().toList();
    }

    private List<Path> ourCopiesOfDeniedFiles() throws IOException {
        return ProfileReader.denials(settings).isEmpty()
                ? List.of()
                : new OurCopies(credentials.cli().environment())
                        .stores(settings.directory(), Folders.real(run.directory()));
    }
}
