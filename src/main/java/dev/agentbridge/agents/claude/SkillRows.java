package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.BackgroundCollector;
import dev.agentbridge.agents.host.TicketCalls;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.agents.project.Skill;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the text of each command and skill in a conversation's file. Claude Code saves it as a hidden message of the
 * user's, which points to the row where the user typed the command, or to the call with which Claude loaded the skill.
 */
final class SkillRows {
    /** How the text of a skill begins. */
    static final String BASE_DIRECTORY = "Base directory for this skill: ";

    private static final int MOST_CALLS = 100;

    /** Matches a shell command that Claude Code replaces with its output when it loads the text. */
    static final Pattern INLINE_COMMAND = Pattern.compile("(?s)```!(.*?)```|(?<!\\S)!`([^`]++)`");

    /** These print only the state of the repository, and Disclosure knows how to clean a diff. */
    private static final Pattern HARMLESS =
            Pattern.compile("pwd|date|git (?:status|diff|log|branch|rev-parse)(?: [\\w .=~^-]*+)?");

    /** Matches the parts of a file that Claude Code fills in, apart from the arguments. */
    private static final Pattern FILLED_IN = Pattern.compile(INLINE_COMMAND.pattern() + "|\\$\\{CLAUDE_\\w++}");

    private static final String NOT_RUN = "\n\n(Each !`command` above stood for its output, which is left out.)";
    private static final String CHANGED =
            "\n\n(This is the file as it is now, which may have changed since it was used."
                    + " The text that was used is left out, since it may hold the output of commands.)";
    private static final String NO_FILE =
            "(The text is left out, since it may hold the output of commands, and it has no"
                    + " file to check that against. Its file is gone, or it is one of Claude Code's own.)";

    private record Call(String name, String arguments) {}

    private final BackgroundCollector background;
    private final Environment environment;

    /** The calls whose text has not come yet, by the id of their row or their tool call. */
    private final Map<String, Call> calls = new HashMap<>();

    SkillRows(BackgroundCollector background, Environment environment) {
        this.background = background;
        this.environment = environment;
    }

    void called(String id, String name, String arguments) {
        if (calls.size() == MOST_CALLS) {
            calls.clear();
        }
        if (!id.isEmpty()) {
            calls.put(id, new Call(name.replaceFirst("^/", ""), arguments));
        }
    }

    /** Reads a hidden message. One that is a plain string only says that the skill was loaded before. */
    void hidden(JsonView row, Supplier<String> text) {
        String id = row.firstText("sourceToolUseID", "parentUuid").word();
        Call call = row.get("message").get("content").isText() ? null : calls.remove(id);
        if (call == null) {
            return;
        }
        String expanded = text.get();
        Optional<Skill> source = source(call.name(), expanded, row.get("cwd").excerpt());
        background.instructions(
                call.name(),
                source.map(skill -> safeText(
                                skill, call, expanded, row.get("timestamp").word()))
                        .orElse(NO_FILE),
                source.map(skill -> skill.file().path()).orElse(null));
    }

    /** Returns the saved text only if the file shows what went into it, and otherwise the file's own text. */
    private static String safeText(Skill skill, Call call, String expanded, String time) {
        String written = skill.textFor(call.arguments());
        if (runsUnknownCommand(written)) {
            return written + NOT_RUN;
        }
        String saved = expanded.replaceFirst("\\A" + BASE_DIRECTORY + ".*", "").strip();
        // Claude Code appends the arguments if the file has no place for them.
        String appended = "ARGUMENTS: " + call.arguments().strip();
        if (saved.endsWith(appended)) {
            saved = saved.substring(0, saved.length() - appended.length()).strip();
        }
        boolean cameFromFile = saved.equals(written)
                || (isOlderThan(skill.file().path(), time) && fits(saved, FILLED_IN.split(written, -1)));
        return cameFromFile ? expanded : written + CHANGED;
    }

    /** True if the text is made of these pieces, with anything between them. */
    private static boolean fits(String text, String[] pieces) {
        int from = 0;
        for (String piece : pieces) {
            from = text.indexOf(piece, from);
            if (from < 0) {
                return false;
            }
            from += piece.length();
        }
        return pieces.length > 1 && text.startsWith(pieces[0]) && text.endsWith(pieces[pieces.length - 1]);
    }

    private static boolean isOlderThan(Path file, String time) {
        try {
            return Files.getLastModifiedTime(file).toInstant().isBefore(Instant.parse(time));
        } catch (IOException | DateTimeParseException unknown) {
            return false;
        }
    }

    /** The output of such a command may hold a secret, like any tool's, and the saved text doesn't show where it starts. */
    private static boolean runsUnknownCommand(String text) {
        return INLINE_COMMAND
                .matcher(text)
                .results()
                .map(found -> Objects.requireNonNullElse(found.group(1), found.group(2))
                        .strip())
                .anyMatch(command -> !HARMLESS.matcher(command).matches() && !TicketCalls.isCommand(command));
    }

    /** Returns the file that the text came from. Claude Code's own skills have none. */
    private Optional<Skill> source(String name, String text, String cwd) {
        try {
            Path directory = environment.resolve(cwd, environment.workingDirectory());
            if (text.startsWith(BASE_DIRECTORY)) {
                String folder = text.lines().findFirst().orElseThrow().substring(BASE_DIRECTORY.length());
                return Skill.at(environment.resolve(folder, directory));
            }
            Stream<Path> folders = Stream.concat(
                    Stream.of(Claude.directory(environment)),
                    Project.around(directory, environment.userHome()).find(".claude").stream());
            return named(name, folders).or(() -> ofPlugin(name));
        } catch (Refusal unreadable) {
            return Optional.empty();
        }
    }

    /** A plugin's command is called {@code plugin:command}. */
    private Optional<Skill> ofPlugin(String name) {
        String[] parts = name.split(":", 2);
        return parts.length < 2
                ? Optional.empty()
                : named(
                        parts[1],
                        PluginHooks.installed(environment).entrySet().stream()
                                .filter(plugin -> plugin.getKey().startsWith(parts[0] + "@"))
                                .map(Map.Entry::getValue));
    }

    private static Optional<Skill> named(String name, Stream<Path> folders) {
        return folders.flatMap(folder -> ClaudeConventions.skillsIn(folder).stream())
                .filter(skill -> skill.isCommand() && skill.name().equals(name))
                .findFirst();
    }
}
