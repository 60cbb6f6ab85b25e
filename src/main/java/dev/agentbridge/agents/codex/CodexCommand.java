package dev.agentbridge.agents.codex;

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
 * could still write, so Codex is told to ignore all of the user's settings. The settings that are harmless, and those
 * that restrict Codex, are then passed as arguments one by one.
 */
final class CodexCommand {
    /**
     * The user's settings that are passed on unchanged. Never add {@code forced_login_method}, which can make Codex
     * delete the login.
     */
    private static final List<String> PASSED_ON = List.of(
            "model_provider",
            "model_context_window",
            "openai_base_url",
            "chatgpt_base_url",
            "cli_auth_credentials_store",
            "analytics");

    /** If {@code unbounded_connection_retries} stayed on, Codex would retry a refused connection for ever. */
    private static final List<String> FEATURES_OFF = List.of("plugins", "apps", "unbounded_connection_retries");

    private static final String PROFILE = "agent-bridge";

    private final AgentRun run;
    private final Brief brief;
    private final CodexCredentials credentials;
    private final CodexSettings settings;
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
        this.hidden = credentials.secrets();
    }

    /**
     * Builds the command. {@code earlierModel} is the model that a resumed session last used, which Codex doesn't
     * remember.
     */
    Command build(@Nullable String earlierModel, @Nullable Path schema) throws IOException {
        add(credentials.cli().require().toString(), "exec", "--json", "--skip-git-repo-check");
        add("--cd", run.directory().toString(), "--ignore-user-config");
        FEATURES_OFF.forEach(feature -> add("--disable", feature));
        restrictions();
        sandbox();
        PASSED_ON.forEach(key -> set(key, credentials.config().path(key)));
        provider();
        set("model", chosen("model", brief.model() != null ? brief.model() : earlierModel));
        set(
                "model_reasoning_effort",
                chosen("model_reasoning_effort", brief.options().effort()));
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

    private void restrictions() {
        FeatureLimits features = new FeatureLimits(settings, brief);
        features.toKeep().forEach(this::set);
        if (features.asksBeforeCommands()) {
            // A resumed session may have been set to let a model approve commands instead of the user.
            set("approvals_reviewer", "user");
        } else {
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
        if (obeysRules || permissions.needsProfile()) {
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
        JsonNode kind = credentials.config().at("/windows/sandbox");
        set("windows.sandbox", kind.isMissingNode() && OperatingSystem.WINDOWS ? TextNode.valueOf("unelevated") : kind);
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

    private void provider() {
        if (credentials.provider().deepCopy() instanceof ObjectNode provider) {
            JsonNode token = provider.remove("experimental_bearer_token");
            if (token != null && !provider.has("env_key")) {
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

    private JsonNode chosen(String key, @Nullable String choice) {
        return choice == null ? credentials.config().path(key) : TextNode.valueOf(choice);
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
