package dev.agentbridge.agents.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.RepositoryTrust;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.project.MarkdownFile;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.agents.project.Skill;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The project's skills and commands that one run gets, which is none unless it is a write in a trusted repository.
 *
 * <p>If the CLI loaded them from the project, it would load the project's settings with them, and those can bring an
 * API key or loosen the sandbox. So each is written as a command into the folder that stands in for the project's.
 */
record RunSkills(AgentRun run, List<Skill> skills, boolean withHooks) {
    static RunSkills of(AgentRun run, VendorCli cli, UserSettings settings, boolean hasConfigRoot) {
        boolean allowed = hasConfigRoot && new RepositoryTrust(cli).grantsAllTo(run.brief());
        Project project = Project.around(run.directory(), cli.environment().userHome());
        return new RunSkills(
                run,
                allowed ? new ClaudeConventions(cli.environment(), true).skills(project) : List.of(),
                !settings.switchesOffProjectsHooks());
    }

    boolean any() {
        return !skills.isEmpty();
    }

    /** Returns the start of the task if it calls one of these with a slash, which the CLI is then to expand. */
    Optional<String> call() {
        return skills.stream()
                .flatMap(skill ->
                        skill.argumentsIn(run.brief().task()).stream().map(arguments -> "/" + skill.name() + arguments))
                .findFirst();
    }

    void writeTo(Path configRoot) throws IOException {
        Path commands = configRoot.resolve(".claude/commands");
        for (Skill skill : skills) {
            // The CLI reads a folder as the part of a name before a colon.
            Path file = commands.resolve(skill.name().replace(':', '/') + ".md").normalize();
            if (file.startsWith(commands) && !Files.exists(file)) {
                Files.createDirectories(file.resolveSibling(""));
                Files.writeString(file, asCommand(skill).text(), UTF_8);
            }
        }
    }

    /**
     * Fills in the places that the CLI would take from the stand-in folder. {@code allowed-tools} is an allow rule, and
     * would let the file tools out of the directory.
     */
    private MarkdownFile asCommand(Skill skill) {
        MarkdownFile file =
                (withHooks ? skill.file() : skill.file().withoutSetting("hooks")).withoutSetting("allowed-tools");
        String body =
                file.body().replace("${CLAUDE_PROJECT_DIR}", run.directory().toString());
        String folder = String.valueOf(file.path().getParent());
        return file.withBody(
                skill.isCommand()
                        ? body
                        : ClaudeSkillRows.BASE_DIRECTORY + folder + "\n\n"
                                + body.replace("${CLAUDE_SKILL_DIR}", folder));
    }
}
