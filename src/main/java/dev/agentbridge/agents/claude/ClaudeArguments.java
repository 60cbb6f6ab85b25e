package dev.agentbridge.agents.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.AnswerSchema;
import dev.agentbridge.agents.McpConfig;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.json.JsonTrees;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Builds Claude Code's command line. A value from the caller is joined to its flag with {@code =}, so that it can't be
 * read as another flag.
 */
final class ClaudeArguments {
    static final String CONFIG_ROOT = "--project-config-root";

    private final List<String> arguments = new ArrayList<>();

    private final AgentRun run;
    private final VendorCli cli;
    private final RunSettings settings;
    private final RunSkills skills;
    private final Map<String, String> variables;

    /** {@code variables} is the CLI's environment. Building the arguments adds any variables that they need to it. */
    ClaudeArguments(
            AgentRun run, VendorCli cli, RunSettings settings, RunSkills skills, Map<String, String> variables) {
        this.run = run;
        this.cli = cli;
        this.settings = settings;
        this.skills = skills;
        this.variables = variables;
    }

    /** A command line, and the settings that it passes with {@code --settings}. */
    record Built(List<String> arguments, ObjectNode settings) {}

    Built build(ToolPermissions permissions, @Nullable AnswerSchema schema, boolean hasConfigRoot) throws IOException {
        add(cli.require().toString(), "-p");
        add("--input-format", "stream-json", "--output-format", "stream-json", "--verbose");
        if (skills.any()) {
            // Claude Code's own skills stay off, as in any other run. Some of them edit the user's settings.
            variables.put("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS", "1");
        } else {
            add("--disable-slash-commands");
        }
        instructions(hasConfigRoot, permissions.servers());
        servers(permissions.servers());
        arguments.addAll(permissions.arguments());
        directories();
        choices(run.brief());
        if (schema != null) {
            add("--json-schema", schema.forCli());
        }
        if (permissions.hasGrepTool() && !permissions.forwarded()) {
            settings.restrictions().denyReadsThatWouldAsk();
        }
        ObjectNode kept = settings.json(run);
        if (skills.any()) {
            // This skill of Claude Code's own comes in a plugin, which the variable above doesn't reach.
            kept.withObjectProperty("enabledPlugins").put("cc-plugin-plugin-authoring@builtin", false);
        }
        settings.files().blankStateKeys(kept, variables);
        if (!kept.isEmpty()) {
            add("--settings", file("settings.json", JsonTrees.text(kept)));
        }
        return new Built(arguments, kept);
    }

    /**
     * Passes the instruction files. The CLI loads the project's own when the project's setting sources are on. That
     * would load the project's hooks and rules too, so we make the CLI look for those in an empty folder.
     */
    private void instructions(boolean hasConfigRoot, UserServers servers) {
        List<String> sources = List.of("--setting-sources=");
        try {
            String own = new UserInstructions(
                            run, cli.environment(), settings.files().skippedInstructions())
                    .read();
            option("--append-system-prompt-file", own.isEmpty() ? null : file("instructions.md", own));
            if (hasConfigRoot) {
                Path empty = Files.createDirectory(run.files().resolve("project"));
                skills.writeTo(empty);
                servers.startInDirectory(run, empty, skills.any(), variables);
                sources = List.of("--setting-sources=project,local", CONFIG_ROOT + "=" + empty);
            } else {
                run.transcript()
                        .note(
                                "This Claude Code is too old to load all of the repository's instructions safely. Update it, and restart agent-bridge.");
            }
        } catch (IOException e) {
            run.transcript()
                    .note("Warning: Could not write a temporary file (" + e
                            + "), so Claude ran without some instruction files.");
        }
        arguments.addAll(sources);
        // If the user's own .claude folder is above the directory, the CLI would take it for a project's, and then
        // ignore the project's AGENTS.md.
        Folders.upFrom(run.directory())
                .map(at -> at.resolve(".claude"))
                .filter(folder -> Folders.isSame(folder, Claude.directory(cli.environment())))
                .forEach(folder -> settings.files()
                        .skipInstructions(folder.toString().replace('\\', '/') + "/{CLAUDE.md,rules/**}"));
    }

    /** Passes the MCP servers, unless a company manages the list. In that case either flag would make the CLI exit. */
    private void servers(UserServers servers) {
        if (!servers.managed()) {
            add("--strict-mcp-config");
            McpConfig.write(run, servers.entries(), config -> run.files().write("mcp.json", config))
                    .ifPresent(file -> add("--mcp-config", file.toString()));
        } else if (!run.brief().options().mcpServers().isEmpty()) {
            run.transcript()
                    .note("Your company manages Claude's MCP servers, so Claude did not get the editor's servers.");
        }
    }

    /**
     * Adds the directories that Claude may use. It can edit an added directory too, so a run that writes gets to read
     * the rest of the repository through an allow rule instead.
     */
    private void directories() {
        // The CLI would load an added directory's skills as they are, in place of those that we wrote for it.
        option("--add-dir", skills.any() ? null : run.directory().toString());
        new RestOfRepository(run, cli, settings)
                .open()
                .ifPresent(root -> option("--add-dir", run.brief().access().mayWrite() ? null : root.toString()));
    }

    private void choices(Brief brief) {
        AgentOptions options = brief.options();
        option("--model", brief.model());
        // The CLI refuses a fallback that is the main model.
        if (!Objects.equals(options.fallbackModel(), brief.model())) {
            option("--fallback-model", options.fallbackModel());
        }
        option("--effort", options.effort());
        option("--resume", brief.sessionId());
        BigDecimal budget = options.maxBudgetUsd();
        if (budget != null) {
            add("--max-budget-usd", budget.toString());
        }
        if (!options.persistSession()) {
            add("--no-session-persistence");
        }
        if (options.streamText()) {
            add("--include-partial-messages");
        }
    }

    /** Writes a value that may hold secrets to a private file, since any user can read a command line. */
    private String file(String name, String content) throws IOException {
        return run.files().write(name, content.getBytes(UTF_8)).toString();
    }

    private void option(String flag, @Nullable String value) {
        if (value != null) {
            add(flag + "=" + value);
        }
    }

    private void add(String... more) {
        arguments.addAll(List.of(more));
    }
}
