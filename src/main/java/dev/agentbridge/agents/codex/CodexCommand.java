package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.OurCopies;
import dev.agentbridge.agents.Prompts;
import dev.agentbridge.agents.Scratch;
import dev.agentbridge.agents.WriteBounds;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.process.Command;
import dev.agentbridge.secret.SecretValues;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    private static final String INSTRUCTIONS = "developer_instructions";

    /** Linux allows one argument 128 KB, and Windows allows a whole command line 8 KB where npm's script starts Codex. */
    private static final int LONGEST_SETTING = OperatingSystem.WINDOWS ? 2_000 : 60_000;

    private final AgentRun run;
    private final Brief brief;
    private final CodexCredentials credentials;
    private final CodexSettings settings;
    private final PassedSettings passed;
    private final List<String> arguments = new ArrayList<>();
    private final Map<String, String> variables;

    /** The variables that Codex needs, and that the model's commands must not see. */
    private final Set<String> hidden;

    /** The variables that the model's commands get from us, and Codex itself doesn't. */
    private final Map<String, String> forCommands = new TreeMap<>();

    CodexCommand(AgentRun run, CodexCredentials credentials) {
        this.run = run;
        this.brief = run.brief();
        this.credentials = credentials;
        this.settings = CodexSettings.of(credentials.cli().environment(), brief.origin());
        this.variables = credentials.variables();
        this.hidden = credentials.hiddenFromCommands();
        this.passed = new PassedSettings(settings, run.rejectedSettings());
    }

    /**
     * Builds the command. {@code earlierModel} is the model that a resumed session last used, which Codex doesn't
     * remember.
     */
    Command build(@Nullable String earlierModel, @Nullable Path schema) throws IOException {
        add(credentials.cli().require().toString(), "exec", "--json", "--skip-git-repo-check");
        add("--cd", run.directory().toString(), "--ignore-user-config");
        FEATURES_OFF.forEach(feature -> add("--disable", feature));
        // Of two arguments for one key, the later counts, so the user's go first.
        usersSettings(brief.model() != null ? brief.model() : earlierModel);
        restrictions();
        sandbox();
        brief.options().mcpServers().forEach(this::server);
        ShellVariables.policy(settings, brief, hidden, forCommands)
                .forEachEntry((key, value) -> set(ShellVariables.KEY + "." + key, value));
        int number = 0;
        for (Attachment.Image image : Prompts.images(brief)) {
            add("--image=" + Prompts.imageFile(run, image, ++number));
        }
        if (schema != null) {
            add("--output-schema", schema.toString());
        }
        if (!brief.options().persistSession()) {
            add("--ephemeral");
        }
        if (brief.sessionId() != null) {
            add("resume", brief.sessionId());
        }
        add("-");
        return new Command(arguments, run.directory(), variables);
    }

    /** Returns the prompt, opened by the user's instructions if those can't be an argument. A resumed session has them already. */
    String withInstructions(String prompt) {
        JsonNode instructions = passed.table().path(INSTRUCTIONS);
        return fitsArgument(instructions) || brief.sessionId() != null
                ? prompt
                : "The user's standing instructions:\n\n" + instructions.asText() + "\n\nThe task:\n\n" + prompt;
    }

    private static boolean fitsArgument(JsonNode text) {
        return Toml.quoted(text.asText()).length() <= LONGEST_SETTING && !SecretValues.holdsSecret(text.asText());
    }

    private void usersSettings(@Nullable String model) throws IOException {
        ObjectNode table = passed.table().deepCopy();
        passed.notes().forEach(run.transcript()::note);
        Optional.ofNullable(model).ifPresent(chosen -> table.put("model", chosen));
        Optional.ofNullable(brief.options().effort()).ifPresent(chosen -> table.put("model_reasoning_effort", chosen));
        if (!fitsArgument(table.path(INSTRUCTIONS))) {
            table.remove(INSTRUCTIONS);
        }
        // Codex takes these two texts from files too, where their length doesn't matter and no other user sees them.
        JsonNode instructions = table.remove("instructions");
        if (instructions != null && !instructions.asText().isBlank() && !table.has("model_instructions_file")) {
            table.put("model_instructions_file", fileWith("instructions.md", instructions));
        }
        JsonNode compacting = table.remove("compact_prompt");
        if (compacting != null && !compacting.asText().isBlank()) {
            table.put("experimental_compact_prompt_file", fileWith("compact.md", compacting));
        }
        provider(table.path("model_providers").path(credentials.providerName()));
        table.remove("model_providers");
        table.forEachEntry(this::setEach);
    }

    private String fileWith(String name, JsonNode text) throws IOException {
        return run.files().write(name, text.asText().getBytes(UTF_8)).toString();
    }

    /** Sets a table's keys one by one, unless it has a name that Codex would take apart at its dots. */
    private void setEach(String key, JsonNode value) {
        if (value.isObject()
                && value.propertyStream().allMatch(entry -> entry.getKey().matches("[\\w-]+"))) {
            value.forEachEntry((name, inner) -> setEach(key + "." + name, inner));
        } else {
            set(key, value);
        }
    }

    private void restrictions() {
        FeatureLimits features = new FeatureLimits(settings, brief);
        features.toKeep().forEach(this::set);
        // The machine's settings, or a resumed session's, may let a model approve commands instead of the user.
        set("approvals_reviewer", "user");
        if (!features.asksBeforeCommands()) {
            set("approval_policy", "never");
        }
        if (settings.isDistrusted()) {
            // This keeps the project's AGENTS.md from the model, as happens when the user starts Codex there.
            ObjectNode projects = Json.object();
            projects.putObject(Folders.real(run.directory()).toString()).put("trust_level", "untrusted");
            set("projects", projects);
        }
        TrustedHooks trusted = new TrustedHooks(settings, brief, credentials.cli());
        Optional<ObjectNode> hooks = trusted.table();
        hooks.ifPresentOrElse(table -> set("hooks", table), () -> add("--disable", "hooks"));
        if (brief.confined()) {
            List<String> servers =
                    brief.options().mcpServers().stream().map(McpServer::name).toList();
            WriteBounds.notesOnPrograms(hooks.isPresent(), servers).forEach(run.transcript()::note);
            trusted.leftOutOfSandbox().forEach(file -> run.transcript().note(WriteBounds.noteOnHooksLeftOut(file)));
        }
    }

    private void sandbox() throws IOException {
        RunPermissions permissions = new RunPermissions(settings, brief);
        boolean obeysRules = new CommandRules(settings).restrict();
        if (!obeysRules) {
            add("--ignore-rules");
        }
        boolean needsOwnProfile = obeysRules || permissions.needsProfile();
        Optional<AllowedProfiles> allowed = AllowedProfiles.inForce(settings, credentials);
        if (allowed.isPresent()) {
            set("default_permissions", allowed.get().builtInFor(brief.access(), needsOwnProfile));
        } else if (needsOwnProfile) {
            List<Path> denied = new ArrayList<>(ourCopiesOfDeniedFiles());
            if (obeysRules) {
                // A command that a .rules file allows runs outside the sandbox, unless the profile denies at least one
                // file. So we create an empty file for the profile to deny.
                denied.add(run.files().write("denied", new byte[0]));
            }
            List<Path> scratch = brief.confined() ? confine(permissions) : List.of();
            set("default_permissions", PROFILE);
            set("permissions." + PROFILE, permissions.asProfile(run.directory(), denied, scratch));
        } else if (brief.access().mayWrite()) {
            add("--sandbox", "workspace-write");
            set("sandbox_workspace_write", permissions.workspaceWrite());
        } else {
            add("--sandbox", "read-only");
        }
        if (permissions.hasNetwork()) {
            // Codex's network proxy is what limits commands to the domains that the user allows.
            ObjectNode features = Json.object();
            settings.layers()
                    .forEach(layer -> Toml.merge(features, layer.table().path("features")));
            set("features.network_proxy", features.path("network_proxy"));
        }
        // On Windows, Codex can't write until a kind of sandbox is named. "unelevated" needs no administrator rights.
        if (OperatingSystem.WINDOWS
                && credentials.config().at("/windows/sandbox").isMissingNode()) {
            set("windows.sandbox", "unelevated");
        }
    }

    /** Tells the receipt what the user's settings open, and returns the run's own temporary folder if it needs one. */
    private List<Path> confine(RunPermissions permissions) throws IOException {
        permissions.notes(run.directory()).forEach(run.transcript()::note);
        List<Path> writable = permissions.writablePaths(run.directory());
        Optional<Path> scratch =
                run.scratch().standIn(shared -> writable.stream().anyMatch(shared::startsWith), variables);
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

    private void provider(JsonNode usersTable) {
        if (usersTable instanceof ObjectNode provider) {
            JsonNode token = provider.remove("experimental_bearer_token");
            if (token != null && !credentials.provider().has("env_key")) {
                provider.put("env_key", secret(token.asText()));
            }
            provider.path("http_headers")
                    .properties()
                    .forEach(header ->
                            header(provider, header.getKey(), header.getValue().asText()));
            provider.remove("http_headers");
            set("model_providers", Json.object().set(credentials.providerName(), provider));
        }
    }

    /**
     * Adds an MCP server that an editor passed. Unless its tools are approved here, Codex runs only those that declare
     * themselves read-only.
     */
    private void server(McpServer server) {
        ObjectNode entry = Json.object();
        if (server instanceof McpServer.Stdio stdio
                && stdio.env().entrySet().stream().allMatch(this::canPassThrough)) {
            entry.put("command", stdio.command()).set("args", list(stdio.args()));
            entry.set("env_vars", list(stdio.env().keySet()));
            stdio.env().keySet().stream()
                    .filter(name -> !variables.containsKey(name))
                    .forEach(hidden::add);
            variables.putAll(stdio.env());
        } else if (server instanceof McpServer.Remote remote && remote.transport() == McpServer.Transport.HTTP) {
            entry.put("url", remote.url());
            remote.headers().forEach((name, value) -> header(entry, name, value));
        } else {
            run.transcript()
                    .note("Warning: Codex ran without the MCP server " + Excerpts.oneLine(server.name(), 60)
                            + ". Codex can't use an SSE server, or a server that sets one of Codex's own variables.");
            return;
        }
        if (brief.access() == Access.FULL) {
            entry.put("default_tools_approval_mode", "approve");
        }
        set("mcp_servers." + server.name().replaceAll("[^\\w-]", "_"), entry);
    }

    /**
     * True if an MCP server's variable can be set without affecting Codex. The variable reaches the server through
     * Codex's own environment.
     */
    private boolean canPassThrough(Map.Entry<String, String> variable) {
        String present = variables.get(variable.getKey());
        return present == null ? !variable.getKey().startsWith("CODEX_") : present.equals(variable.getValue());
    }

    private void header(ObjectNode entry, String name, String value) {
        entry.withObjectProperty("env_http_headers").put(name, secret(value));
    }

    /** Puts the value in a new variable and returns the variable's name. As an argument, other users could see it. */
    private String secret(String value) {
        String name = "AGENT_BRIDGE_SECRET_" + hidden.size();
        hidden.add(name);
        variables.put(name, value);
        return name;
    }

    private void set(String key, String value) {
        set(key, TextNode.valueOf(value));
    }

    private void set(String key, JsonNode value) {
        if (!value.isMissingNode()) {
            add("-c", key + "=" + Toml.value(value));
        }
    }

    private void add(String... more) {
        arguments.addAll(List.of(more));
    }

    private static JsonNode list(Collection<String> items) {
        ArrayNode list = Json.array();
        items.forEach(list::add);
        return list;
    }
}
