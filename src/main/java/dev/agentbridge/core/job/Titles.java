package dev.agentbridge.core.job;

import dev.agentbridge.text.Excerpts;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes a job's title from its task. A person's task usually starts with what is wanted, and that line is the title. A
 * model's often starts with where the repository is, which is the same for all its jobs, so that part is passed over.
 */
final class Titles {
    static final int MOST_CHARS = 200;

    private static final Pattern MARKUP = Pattern.compile("^(?:#+|[-*>]|\\d{1,2}[.)])\\s+|\\*\\*");
    private static final Pattern SENTENCE_END = Pattern.compile("(?<=[.;])\\s+(?=\\p{Lu})");
    private static final Pattern LIST_ITEM = Pattern.compile("\\s+\\S.*|(?:[-*]|\\d{1,2}[.)])\\s.*");

    /** The group is what follows the label, and is absent where the label is a heading. */
    private static final Pattern GOAL =
            Pattern.compile("(?i)(?:your |the )?(?:goal|task|objective|question|request)(?::\\s*(.+)|:?)");

    private static final String PATH = "[`'\"]?(?:~?/|[a-z]:[\\\\/])\\S*";

    private static final Pattern SETTING =
            Pattern.compile("(?i)(?:(?:repo(?:sitory)?|project|workspace)(?: root| path)?"
                    + "|root|cwd|(?:working )?directory|files?(?: in scope)?|scope|context|background|branch)"
                    + "(?: \\([^)]*\\))?(?::.*)?"
                    + "|(?:the )?(?:repo(?:sitory)?|project|workspace)(?: root)? (?:is )?(?:at |in )?" + PATH
                    + "|(?:you are |you're )?(?:work(?:ing)? )?in (?:[\\w.-]+ ){0,4}" + PATH
                    + "|" + PATH + "|</?[\\w-]+>|\\P{L}*");

    private static final Pattern LEADING_PLACE =
            Pattern.compile("(?i)^in (?:the (?:repo(?:sitory)?|project) (?:at )?)?" + PATH + "[,:] ");

    private Titles() {}

    static String of(String task) {
        String firstLine = Excerpts.firstLine(task, MOST_CHARS);
        List<String> lines = task.lines().filter(line -> !line.isBlank()).toList();
        if (lines.isEmpty()) {
            return firstLine;
        }
        String opening = sentences(lines.get(0)).get(0);
        boolean opensWithSetting =
                SETTING.matcher(opening).matches() || GOAL.matcher(opening).matches();
        Optional<String> title = opensWithSetting
                ? labelledGoal(lines).or(() -> firstAfterSetting(lines))
                : Optional.of(plain(lines.get(0)));
        return title.map(words -> Excerpts.oneLine(LEADING_PLACE.matcher(words).replaceFirst(""), MOST_CHARS))
                .orElse(firstLine);
    }

    private static Optional<String> labelledGoal(List<String> lines) {
        boolean afterHeading = false;
        for (String line : lines) {
            for (String sentence : sentences(line)) {
                if (afterHeading) {
                    return Optional.of(sentence);
                }
                Matcher goal = GOAL.matcher(sentence);
                afterHeading = goal.matches();
                if (afterHeading && goal.group(1) != null) {
                    return Optional.of(goal.group(1));
                }
            }
        }
        return Optional.empty();
    }

    /** A list below a label such as "Files in scope:" belongs to that label. */
    private static Optional<String> firstAfterSetting(List<String> lines) {
        boolean inList = false;
        for (String line : lines) {
            if (inList && LIST_ITEM.matcher(line).matches()) {
                continue;
            }
            Optional<String> wanted = sentences(line).stream()
                    .filter(sentence -> !SETTING.matcher(sentence).matches())
                    .findFirst();
            if (wanted.isPresent()) {
                return wanted;
            }
            inList = plain(line).endsWith(":") || line.startsWith("#");
        }
        return Optional.empty();
    }

    private static List<String> sentences(String line) {
        return List.of(SENTENCE_END.split(plain(line), -1));
    }

    private static String plain(String line) {
        return MARKUP.matcher(line.strip()).replaceAll("").strip();
    }
}
