package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.RepositoryTrust;
import dev.agentbridge.agents.SandboxNotes;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The hooks that one run gets. People use hooks to keep Claude from files and commands, so we pass on every hook that
 * might do that. A write in a trusted repository also gets all of the project's other hooks, unless it is confined. Hooks run outside the sandbox, and a formatter or a test would run what the agent wrote.
 */
final class GuardHooks {
    /** A quoted line doesn't count, since a brief quotes what tools and other agents wrote. */
    private static final Pattern NAMES_HOOKS = Pattern.compile("(?im)^(?!>).*\\bhooks?\\b");

    private final List<Hook> hooks = new ArrayList<>();
    private final Set<Path> trusted = new LinkedHashSet<>();
    private final Set<Path> untrusted = new LinkedHashSet<>();

    /** The files with hooks that guard nothing, such as formatters, and that this run doesn't get. */
    private final Set<Path> partlyLeftOut = new LinkedHashSet<>();

    /** The trusted files with such hooks, which this run doesn't get only because it is confined. */
    private final Set<Path> outsideSandbox = new LinkedHashSet<>();

    private final Path home;
    private final RepositoryTrust trust;

    /** Collects the hooks, and refuses the brief if a hook that guards reading could not run. */
    GuardHooks(VendorCli cli, UserSettings settings, Brief brief) {
        home = cli.environment().userHome();
        trust = new RepositoryTrust(cli);
        if (settings.switchesOffUsersHooks()) {
            return;
        }
        hooks.addAll(Hook.guardsIn(settings.user().file(), Map.of()));
        hooks.addAll(PluginHooks.enabledIn(settings, cli.environment()));
        if (!settings.switchesOffProjectsHooks()) {
            settings.activeProjectFiles().forEach(project -> addProject(project, settings, brief));
        }
        hooks.stream().filter(Hook::isGuard).forEach(hook -> requireServer(hook, cli, brief));
        hooks.forEach(hook -> requireEffectiveInCopy(hook, brief));
    }

    /** Adds a repository's hooks. They are code from the repository, so they run only if the user has trusted it. */
    private void addProject(SettingsSource project, UserSettings settings, Brief brief) {
        List<Hook> all = Hook.in(project.file(), Map.of());
        if (trust.grantsAllTo(brief)) {
            List<Hook> given = all.stream()
                    .filter(hook -> hook.isGuard() || !brief.confined())
                    .toList();
            hooks.addAll(given);
            if (given.size() < all.size()) {
                outsideSandbox.add(project.file().path());
            }
            return;
        }
        List<Hook> found = all.stream().filter(Hook::isGuard).toList();
        if (found.size() < all.size()) {
            partlyLeftOut.add(project.file().path());
        }
        if (found.isEmpty()) {
            return;
        }
        if (settings.isTrustedInClaude(project.anchor()) || trust.coversHooksIn(project.anchor())) {
            hooks.addAll(found);
            trusted.add(project.file().path());
        } else if (found.stream().anyMatch(Hook::singlesOutReading)) {
            throw new Refusal(project.file().path()
                    + " has a hook that may keep Claude from reading files, and a repository's "
                    + Advice.ONCE_USER_TRUSTS + ", for example by starting `claude` there. "
                    + RepositoryTrust.adviceOnHooks(project.anchor()));
        } else {
            untrusted.add(project.file().path());
        }
    }

    /** Refuses the brief if a hook needs an MCP server that the run lacks. The CLI would then allow every call. */
    private static void requireServer(Hook hook, VendorCli cli, Brief brief) {
        String server = hook.handler().path("server").asText();
        if (hook.is("mcp_tool")
                && (brief.access().mayWrite() || hook.mayMatch("Read") || hook.mayMatch("Bash"))
                && !UserServers.listed(cli, brief).contains(server)) {
            throw new Refusal("A hook in " + hook.file() + " asks an MCP server that this run would not have,"
                    + " so the hook could not block anything. Add that server to \"claude_mcp_servers\" in"
                    + " ~/.agent-bridge/config.json and give Claude the task directly, or ask another agent.");
        }
    }

    /**
     * Refuses an isolated job if a hook names the workspace by its path and can't be wrapped in a script of ours. Only
     * that script can give a hook the workspace's path for a file in the copy.
     */
    private static void requireEffectiveInCopy(Hook hook, Brief brief) {
        Relocation places = brief.relocation();
        if (places == null || hook.isWrappable()) {
            return;
        }
        if (Stream.concat(
                        hook.handler().valueStream(),
                        hook.handler().path("args").valueStream())
                .anyMatch(value -> places.namesOriginal(value.asText()))) {
            throw new Refusal("A hook in " + hook.file() + " names the workspace by its path, so it might not guard the"
                    + " same files in a private copy. Have it use CLAUDE_PROJECT_DIR or a relative path, or "
                    + Advice.WRITE_IN_PLACE + ".");
        }
    }

    /**
     * Denies each tool for which a hook could approve a change that the run may not make. This is not needed if the run
     * has full access, or if it may edit and a person answers its prompts.
     */
    void restrict(AgentRun run, Restrictions restrictions) {
        untrusted.forEach(
                file -> run.transcript()
                        .note(
                                "The hooks in " + file
                                        + " did not run, so they could not block anything. To have them run in every job, start `claude` there and accept its trust dialog. \"trust_repositories\" covers only writes."));
        outsideSandbox.forEach(file -> run.transcript().note(SandboxNotes.onHooksLeftOut(file)));
        Access access = run.brief().access();
        if (access.mayWrite() && NAMES_HOOKS.matcher(run.brief().task()).find()) {
            partlyLeftOut.forEach(file -> run.transcript()
                    .note("The task speaks of hooks, and some of those in " + file + " did not run. "
                            + trust.adviceFor(run.brief())));
        }
        if (!access.mayWrite()) {
            trusted.forEach(
                    file -> run.transcript()
                            .note(
                                    "Hooks in " + file
                                            + " may have run. They stay on in a read-only job because they may guard what Claude reads."));
        }
        if (access == Access.FULL || (access == Access.EDIT && run.attended())) {
            return;
        }
        for (Hook hook : hooks) {
            List<String> tools = hook.mayApprove() ? hook.changingTools() : List.of();
            tools.forEach(tool -> restrictions.deny(new ClaudeRule(tool, "")));
            if (!tools.isEmpty()) {
                run.transcript()
                        .note("A hook in " + hook.file() + " could approve changes, so Claude ran without these tools: "
                                + String.join(", ", tools) + ".");
            }
        }
    }

    boolean runCommands() {
        return hooks.stream().anyMatch(hook -> hook.is("command"));
    }

    /** The value of {@code hooks} in the run's settings. */
    ObjectNode json(AgentRun run) throws IOException {
        ObjectNode events = Json.object();
        List<Hook> entries = run.brief().relocation() == null
                ? hooks
                : hooks.stream().flatMap(Hook::splitAtEdits).toList();
        for (int number = 0; number < entries.size(); number++) {
            Hook hook = entries.get(number);
            events.withArrayProperty(hook.event())
                    .addObject()
                    .put("matcher", hook.matcher())
                    .putArray("hooks")
                    .add(HookCommand.forRun(hook, run, home, "hook-" + number));
        }
        return events;
    }
}
