package dev.agentbridge.agents.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.project.MarkdownFile;
import dev.agentbridge.agents.project.Skill;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The project's skills and commands that one run gets with its brief, which has none unless it is a trusted write.
 *
 * <p>If the CLI loaded them from the project, it would load the project's settings with them, and those can bring an
 * API key or loosen the sandbox. So each is written as a command into the folder that stands in for the project's.
 */
record RunSkills(AgentRun run, List<Skill> skills, boolean withHooks) {
    /** Matches an inline command, which has to stay as it is, or else what the CLI may take for an {@code @path}. */
    private static final Pattern MENTION =
            Pattern.compile(SkillRows.INLINE_COMMAND.pattern() + "|(?<![\\w\\\\])@(?=(?<path>(?U:[^\\s#])++))");

    static RunSkills of(AgentRun run, UserSettings settings, boolean hasConfigRoot) {
        List<Skill> skills = run.brief().skills().stream()
                .map(given ->
                        new Skill(given.name(), MarkdownFile.of(Objects.requireNonNull(given.file()), given.text())))
                .toList();
        // The CLI runs a skill's hooks outside its sandbox.
        boolean withHooks = !settings.switchesOffProjectsHooks() && !run.brief().confined();
        return new RunSkills(run, hasConfigRoot ? skills : List.of(), withHooks);
    }

    boolean any() {
        return !skills.isEmpty();
    }

    /** Returns the start of the task if it calls one of these with a slash, which the CLI is then to expand. */
    Optional<String> call() {
        return skills.stream()
                .flatMap(skill -> skill.expandableCallIn(run.brief().task()).stream())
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
        return file.withBody(withoutMentions(
                skill.isCommand()
                        ? body
                        : SkillRows.BASE_DIRECTORY + folder + "\n\n" + body.replace("${CLAUDE_SKILL_DIR}", folder)));
    }

    /** The CLI would send the file of each {@code @path}, withheld or not. After a backslash it is only a name. */
    private String withoutMentions(String body) {
        Matcher found = MENTION.matcher(body);
        return found.replaceAll(
                any -> found.group("path") != null && mayNameFile(found.group("path")) ? "\\\\@" : "$0");
    }

    /** A word such as {@code @Override} stays as it is. An argument may turn {@code @$0} into any path. */
    private boolean mayNameFile(String word) {
        String name = word.replaceFirst("\\W++$", "");
        return word.matches("[\"~/.].*|.*[$:].*")
                || (!name.isEmpty() && new File(run.directory().toFile(), name).exists());
    }
}
