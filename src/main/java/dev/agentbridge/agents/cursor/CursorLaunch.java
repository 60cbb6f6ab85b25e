package dev.agentbridge.agents.cursor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.McpConfig;
import dev.agentbridge.agents.Prompts;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Supervision;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The part of a launch that both builds of Cursor's CLI share. */
final class CursorLaunch {
    private static final String PLUGIN = "{\"name\":\"agent-bridge\",\"version\":\"1.0.0\"}";

    private final AgentRun run;
    private final VendorCli cli;

    /** The repository's own Cursor settings, which a read-only run must guard against. A write has none here. */
    private final ProjectConfig project;

    private final List<String> arguments = new ArrayList<>();
    private final List<Path> images = new ArrayList<>();
    private final StringBuilder prompt;

    CursorLaunch(AgentRun run, VendorCli cli, String printFlag) throws IOException {
        Path executable = cli.require();
        Environment environment = cli.environment();
        // The files may have changed while the job waited for its turn.
        new LapsingDenials(environment).check(run.brief());
        this.run = run;
        this.cli = cli;
        this.project = run.brief().access().mayWrite()
                ? ProjectConfig.NONE
                : ProjectConfig.find(run.directory(), environment.userHome());
        this.prompt = new StringBuilder(Prompts.text(run.brief()));
        for (Path file : new ProjectHooks(cli).check(run.brief().access(), run.directory())) {
            run.transcript().note("Cursor can't be told to skip the hooks in " + file + ", so they may have run.");
        }
        arguments.addAll(List.of(executable.toString(), printFlag, "--output-format", "stream-json"));
        for (Attachment.Image image : Prompts.images(run.brief())) {
            attach(image);
        }
    }

    /**
     * Returns the variables for the CLI, without {@code ANTHROPIC_*}. Agent Local falls back to those, and if they
     * point at our proxy, either build would call us again.
     */
    static Map<String, String> variables(VendorCli cli, Environment from, Set<String> loginVariables) {
        Map<String, String> variables = cli.variables(from, loginVariables);
        variables.keySet().removeIf(name -> name.toUpperCase(Locale.ROOT).startsWith("ANTHROPIC_"));
        return variables;
    }

    List<Path> images() {
        return images;
    }

    CursorLaunch flag(String flag, boolean on) {
        if (on) {
            arguments.add(flag);
        }
        return this;
    }

    /**
     * Approves MCP servers, unless this is a read-only run in a repository that has servers of its own, which the flag
     * would start too.
     */
    CursorLaunch approveMcps(boolean on) {
        return flag("--approve-mcps", on && !project.mcpServers());
    }

    CursorLaunch option(String flag, @Nullable String value) {
        if (value != null && value.startsWith("-")) {
            throw new Refusal("The value of " + flag + " can't start with \"-\", but it is \"" + value + "\".");
        }
        if (value != null) {
            arguments.addAll(List.of(flag, value));
        }
        return this;
    }

    Launch build(Map<String, String> variables, boolean deltas, int stderrBytes, String howToLogIn) throws IOException {
        Brief brief = run.brief();
        CursorFailures failures = new CursorFailures(
                cli.descriptor().name(), howToLogIn, cli.environment().clock());
        option("--workspace", run.directory().toString());
        option("--resume", brief.sessionId());
        // Cursor's "ask" mode is used because its own plan mode may switch itself off, and puts the answer in a tool
        // call.
        option("--mode", brief.access() == Access.READ ? "ask" : null);
        flag("--force", brief.access() == Access.FULL);
        flag("--stream-partial-output", deltas);
        guardAgainstProject();
        McpConfig.write(run, Json.object(), this::plugin)
                .ifPresent(plugin -> option("--plugin-dir", plugin.toString()));
        return new Launch(
                new Command(arguments, run.directory(), variables),
                prompt.toString(),
                false,
                // Cursor's worker process is left running, because runs share it and it exits by itself when idle.
                new Supervision(
                        stderrBytes,
                        false,
                        commandLine -> !brief.endsEverything() && commandLine.contains("worker-server")),
                new CursorDecoder(
                        run,
                        deltas,
                        failures,
                        Optional.ofNullable(brief.model())
                                .flatMap(model -> DefaultModel.before(model, cli.environment()))));
    }

    /**
     * Makes Cursor ignore the repository's settings if they allow more than reading. That drops the repository's deny
     * rules too, but {@link LapsingDenials} has checked that the user's own settings repeat each of them.
     */
    private void guardAgainstProject() {
        if (project.allowingChanges().isPresent()) {
            arguments.add("--disable-project-configs");
            run.transcript()
                    .note(
                            "The repository's .cursor/cli.json allows more than reading, so this read-only run ignored the file.");
        }
    }

    private Path plugin(byte[] mcpConfig) throws IOException {
        run.files().write("plugin/.cursor-plugin/plugin.json", PLUGIN.getBytes(UTF_8));
        run.files().write("plugin/.mcp.json", mcpConfig);
        return run.files().resolve("plugin");
    }

    /** A path in the prompt is the documented way to show the CLI an image. */
    private void attach(Attachment.Image image) throws IOException {
        Path file = Prompts.imageFile(run, image, images.size() + 1);
        images.add(file);
        prompt.append("\n\nAttached image (").append(image.name()).append("): ").append(file);
    }
}
