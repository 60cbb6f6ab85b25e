package dev.agentbridge.agents.project;

import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A skill or a slash command. Both are instructions that are loaded by name, and only a skill has a folder of its own. */
public record Skill(String name, MarkdownFile file) {
    public static final String FILE_NAME = "SKILL.md";

    private static final Pattern PLACEHOLDER =
            Pattern.compile("\\$(?:ARGUMENTS\\[(\\d{1,2})]|(\\d{1,2})(?!\\w)|ARGUMENTS|([A-Za-z_]\\w*+))");
    private static final Pattern MENTION = Pattern.compile("(?<!\\w)@");
    private static final Pattern ARGUMENT = Pattern.compile("\"([^\"]*+)\"|'([^']*+)'|(\\S++)");

    /** Returns the skills in a folder that has one subfolder for each. */
    public static List<Skill> in(Path folder) {
        try {
            return PrivateFiles.list(folder).stream()
                    .sorted()
                    .flatMap(own -> at(own).stream())
                    .toList();
        } catch (IOException unreadable) {
            return List.of();
        }
    }

    /** Returns the skill whose own folder this is. */
    public static Optional<Skill> at(Path folder) {
        return MarkdownFile.ifReadable(folder.resolve(FILE_NAME))
                .map(file -> new Skill(String.valueOf(folder.getFileName()), file));
    }

    public boolean isCommand() {
        return !file.path().endsWith(FILE_NAME);
    }

    /** The name as people write it, such as {@code /fix-issue} or {@code the notes skill}. */
    public String title() {
        return isCommand() ? "/" + name : "the " + name + " skill";
    }

    /** False if the skill's author wants it used only when it is asked for by name. */
    public boolean mayBeChosenByModel() {
        return !file.setting("disable-model-invocation").equals("true");
    }

    /**
     * True if the task has {@code /name} or {@code $name} as a word, or speaks of "the name skill". A quoted line doesn't
     * count, since a brief quotes what tools and other agents wrote.
     */
    public boolean isNamedIn(String task) {
        if (!task.contains(name)) {
            return false;
        }
        String word = Pattern.quote(name) + "(?![\\w/-]|[.:]\\w)";
        Pattern mention = Pattern.compile("(?<![^\\s(`'\"])[/$]" + word
                + (isCommand() ? "" : "|(?<![\\w-])" + word + "[`'\"*]* skill\\b|\\b[Ss]kill [`'\"*]*" + word));
        return task.lines().filter(line -> !line.startsWith(">")).anyMatch(mention.asPredicate());
    }

    /** If the task begins with {@code /name}, returns the arguments, which are the rest of its first paragraph. */
    public Optional<String> argumentsIn(String task) {
        Matcher call = Pattern.compile("(?s)/" + Pattern.quote(name) + "(?=\\s|\\z)(.*?)(?=\\n\\s*\\n|\\z)")
                .matcher(task);
        return call.lookingAt() ? Optional.of(call.group(1)) : Optional.empty();
    }

    /**
     * Returns the start of the task if it calls this, and a CLI may be left to expand that call. It may not if an
     * argument could be taken for an {@code @path}, since the CLI would send that file, withheld or not.
     */
    public Optional<String> expandableCallIn(String task) {
        return argumentsIn(task).filter(MENTION.asPredicate().negate()).map(arguments -> "/" + name + arguments);
    }

    /** Returns the instructions with the arguments in place of {@code $ARGUMENTS}, {@code $0}, {@code $1} and so on, and of the names that the header gives them. */
    public String textFor(String arguments) {
        List<String> words = ARGUMENT.matcher(arguments)
                .results()
                .map(word -> Objects.requireNonNullElse(
                        word.group(1), Objects.requireNonNullElse(word.group(2), word.group())))
                .toList();
        List<String> names = List.of(file.setting("arguments").split("[, ]+", -1));
        return PLACEHOLDER
                .matcher(file.body())
                .replaceAll(place -> {
                    String number = place.group(1) == null ? place.group(2) : place.group(1);
                    if (number == null && place.group(3) == null) {
                        return Matcher.quoteReplacement(arguments.strip());
                    }
                    int index = number == null ? names.indexOf(place.group(3)) : Integer.parseInt(number);
                    return index >= 0 && index < words.size() ? Matcher.quoteReplacement(words.get(index)) : "$0";
                })
                .strip();
    }
}
