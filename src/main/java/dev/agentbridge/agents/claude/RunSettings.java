package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.OurCopies;
import dev.agentbridge.agents.SandboxNotes;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.McpServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Everything that we pass to one run from Claude's settings files, which the CLI itself is told not to read. */
record RunSettings(UserSettings files, Restrictions restrictions, SandboxSettings sandbox, GuardHooks hooks) {
    /** Throws a refusal if a restriction can't be read, or can't be kept in force for this brief. */
    static RunSettings read(VendorCli cli, Brief brief) {
        Path home = cli.environment().userHome();
        Path directory = brief.origin();
        UserSettings files = UserSettings.withProject(cli.environment(), directory);
        Restrictions restrictions = new Restrictions(files.all(), directory, home);
        Optional.ofNullable(brief.relocation()).ifPresent(restrictions::confineToCopy);
        return new RunSettings(
                files,
                restrictions,
                SandboxSettings.of(files, cli.environment(), directory, brief.relocation(), brief.confined()),
                new GuardHooks(cli, files, brief));
    }

    /**
     * Hides our snapshots, jobs and copies from the sandbox if it hides anything in the workspace, because they hold
     * the same content. The sandbox also hides the files that a permission rule denies, so those count too.
     */
    void hideOurCopies(AgentRun run, Environment environment) throws IOException {
        Path directory = run.brief().origin();
        if (!sandbox.isOn()) {
            return;
        }
        Path root = Repositories.projectOf(directory, environment.userHome());
        if (sandbox.hidesPartOf(root) || restrictions.restrictsReading(root)) {
            sandbox.hide(new OurCopies(environment).stores(directory, Folders.real(run.directory())));
        }
    }

    /** Completes the settings of a confined write, and tells the receipt what its sandbox doesn't hold. */
    void confine(AgentRun run, UserServers servers, Map<String, String> variables) throws IOException {
        // The sandbox covers only the shell. Without this, a hook that approves calls would let the file tools out.
        restrictions.blockWritesOutside();
        // The CLI gives its commands a TMPDIR of their own, so only Java needs to be told of ours.
        run.scratch()
                .standIn(sandbox::opens, variables)
                .ifPresent(folder -> sandbox.add(SandboxPaths.ALLOW_WRITE, folder));
        // The run's own files hold scripts that the CLI starts outside the sandbox.
        sandbox.add(SandboxPaths.DENY_WRITE, Folders.real(run.files().resolve("")));
        sandbox.notes().forEach(run.transcript()::note);
        List<String> names = Stream.concat(
                        servers.names().stream(),
                        run.brief().options().mcpServers().stream().map(McpServer::name))
                .toList();
        SandboxNotes.onPrograms(hooks.runCommands(), names).forEach(run.transcript()::note);
    }

    /** What to pass to {@code --settings}. */
    ObjectNode json(AgentRun run) throws IOException {
        ObjectNode json = files.kept();
        putUnlessEmpty(json, "permissions", restrictions.json());
        putUnlessEmpty(json, "sandbox", sandbox.json(run.brief().access()));
        putUnlessEmpty(json, "hooks", hooks.json(run));
        return json;
    }

    private static void putUnlessEmpty(ObjectNode json, String key, JsonNode value) {
        if (!value.isEmpty()) {
            json.set(key, value);
        }
    }
}
