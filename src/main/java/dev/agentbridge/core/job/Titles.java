package dev.agentbridge.core.job;

import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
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
    private static final Pattern LIST_ITEM = Pattern.compile("\\s+\\S.*|(?:[-*]|\\d{1,2}[.)])\\s.*");

    /** A sentence may start with a small letter after a path, where the full stop can't be an abbreviation's. */
    private static final Pattern SENTENCE_END =
            Pattern.compile("(?<=[.;])\\s+(?=\\p{Lu})|(?<=[/\\\\]\\S{0,200}[.;])\\s+");

    /** The group is what follows the label, and is absent where the label is a heading. */
    private static final Pattern GOAL = Pattern.compile(
            "(?i)(?:your |the )?(?:goal|task|job|objective|question|request|to ?do|what (?:to do|i need|i want))"
                    + "(?::\\s*(.+)|:?)");

    private static final String PATH = "[`'\"]?(?:~?/|[a-z]:[\\\\/])\\S*";

    /** One word after a slash, such as {@code /review}, is a command. */
    private static final String LONE_PATH = "(?!/[\\w:-]+$)" + PATH;

    private static final String PLACE_LABEL =
            "(?:(?:repo(?:sitory)?|project|workspace)(?: root| path)?|root|cwd|(?:working )?directory|branch)";

    /** Matches a label whose whole paragraph is background. */
    private static final Pattern BACKGROUND = Pattern.compile("(?i)(?:context|background)(?::.*)?");

    private static final Pattern SETTING = Pattern.compile("(?i)(?:" + PLACE_LABEL
            + "|files?(?: in scope)?|scope|context|background)(?: \\([^)]*\\))?(?::.*)?"
            + "|(?:the )?(?:repo(?:sitory)?|project|workspace)(?: root)? (?:is )?(?:at |in )?" + PATH
            + "|(?:you are |you're )?(?:work(?:ing)? )?in (?:[\\w.-]+ ){0,4}" + PATH
            + "|(?:you are|you're|act as) an? [^,:;—]*"
            + "|" + LONE_PATH + "|</?[\\w-]+>|\\P{L}*");

    /** Matches a place that is followed by more words in the same sentence. */
    private static final Pattern LEADING_PLACE =
            Pattern.compile("(?i)^(?:in (?:the (?:repo(?:sitory)?|project) (?:at )?)?" + PATH + "[,:] |" + PLACE_LABEL
                    + ": *\\S+?(?:,| +(?:[—–|]|--?)) +(?=\\p{L}))");

    /** Matches a rule for the work, which says nothing about what the work is. */
    private static final Pattern RULE = Pattern.compile("(?i)(?:do not|don't|never|be (?:brief|concise))\\b(?!-).*");

    /** This label may stand before the task or before the rules for it, so it says nothing. */
    private static final Pattern INSTRUCTIONS = Pattern.compile("(?i)^(?:your |the )?instructions(?:: *|$)");

    /** Matches a sentence that asks for work, which ends any background that it follows. */
    private static final Pattern REQUEST = Pattern.compile("(?i)(?:please )?(?:add|fix|implement|write|create|update"
            + "|remove|rename|refactor|find|explain|review|make|change|replace|move|migrate) .*");

    private static final Pattern DIRECTION_MARKS = Pattern.compile("[\\u202A-\\u202E\\u2066-\\u2069]");

    private Titles() {}

    static String of(String task) {
        List<String> lines = task.lines().filter(line -> !line.isBlank()).toList();
        if (lines.isEmpty()) {
            return "";
        }
        String opening = sentences(lines.get(0)).get(0);
        boolean opensWithSetting =
                SETTING.matcher(opening).matches() || GOAL.matcher(opening).matches();
        Optional<String> title = opensWithSetting
                ? labelledGoal(lines)
                        .or(() -> firstAfterSetting(withoutBackground(task)))
                        .or(() -> firstAfterSetting(lines))
                : Optional.of(plain(lines.get(0)));
        return shown(title.orElse(task));
    }

    /** Returns one short line, without the characters that would turn the text around it backwards. */
    static String shown(String title) {
        return Excerpts.firstLine(DIRECTION_MARKS.matcher(title).replaceAll(""), MOST_CHARS);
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

    /** Background runs from its label to the next blank line or heading. */
    private static List<String> withoutBackground(String task) {
        List<String> kept = new ArrayList<>();
        boolean inBackground = false;
        boolean hasText = false;
        for (String line : task.lines().toList()) {
            boolean opensBackground = BACKGROUND.matcher(plain(line)).matches();
            Optional<String> request =
                    sentences(line).stream().filter(REQUEST.asMatchPredicate()).findFirst();
            if ((inBackground || opensBackground) && request.isPresent()) {
                inBackground = false;
                kept.add(request.get());
            } else if (opensBackground) {
                inBackground = true;
                hasText = plain(line).contains(": ");
            } else if (line.isBlank()) {
                inBackground &= !hasText;
            } else if (inBackground && !line.startsWith("#")) {
                hasText = true;
            } else {
                inBackground = false;
                kept.add(line);
            }
        }
        return kept;
    }

    /** A list below a label such as "Files in scope:" belongs to that label. */
    private static Optional<String> firstAfterSetting(List<String> lines) {
        boolean inList = false;
        for (String line : lines) {
            if (inList && LIST_ITEM.matcher(line).matches()) {
                continue;
            }
            Optional<String> wanted = sentences(line).stream()
                    .filter(sentence -> !SETTING.matcher(sentence).matches()
                            && !RULE.matcher(sentence).matches())
                    .findFirst();
            if (wanted.isPresent()) {
                return wanted;
            }
            inList = !plain(line).isEmpty() && (plain(line).endsWith(":") || line.startsWith("#"));
        }
        return Optional.empty();
    }

    private static List<String> sentences(String line) {
        return List.of(SENTENCE_END.split(plain(line), -1));
    }

    private static String plain(String line) {
        String words = MARKUP.matcher(line.strip()).replaceAll("").strip();
        return LEADING_PLACE
                .matcher(INSTRUCTIONS.matcher(words).replaceFirst(""))
                .replaceFirst("");
    }
}
