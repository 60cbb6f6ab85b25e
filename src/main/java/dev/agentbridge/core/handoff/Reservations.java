package dev.agentbridge.core.handoff;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells whether the words around a command forbid it, leave it to a person, or tie it to something that we can't
 * arrange. In the words that it is given, {@link #CHECK} and {@link #FOLDER} stand for code.
 */
final class Reservations {
    /** Stands for a command that could be a check. */
    static final String CHECK = "\uE000";

    /** Stands for a name that could be a folder's. */
    static final String FOLDER = "\uE001";

    private static final String NOT = "(?:\\b(?:not|never|cannot|dont|no need)|n['’]t)\\b";
    private static final String LEFT_TO_OTHERS = "\\b(?:avoid|skip\\w*|manual\\w*|optional\\w*|by hand|myself)\\b";

    private static final Pattern AGAINST = Pattern.compile("(?i)" + NOT + "|" + LEFT_TO_OTHERS);

    /** Before a command, these words also say that something else is to be done with it, or that it is only a name. */
    private static final Pattern BEFORE = Pattern.compile(
            AGAINST
                    + "|\\b(?:without|instead of|rather than|except|if|unless|remove|delete|create)\\b|(?<!run )\\b(?:the|an?) $");

    /** After a command, most negations describe a good result, as "doesn't break" does. */
    private static final Pattern AFTER = Pattern.compile(
            "(?i)" + NOT
                    + "(?: (?:be|to|need|have))* (?:run|execute|use|need|require|necessary)|[(,;:.#—–-] *(?:don['’]?t|do not|never)\\b|"
                    + LEFT_TO_OTHERS
                    + "|\\b(?:only|needs|requires|unless|unchanged|in CI|after deploy\\w*)\\b|\\bif (?!(?:it|they|any\\w*) fail)");

    /** Matches words against a later command, and a step that a person is to take afterwards. */
    private static final Pattern ABOUT_SOMETHING_ELSE = Pattern.compile("(?i)(?:" + NOT + "|\\bskip\\b)[^,;.()" + CHECK
            + "]*" + CHECK + "|\\b(?:then|and) (?![^,;.]*\\brun\\b)[^,;." + CHECK + "]*manual\\w*");

    /** Matches a clause of its own that says what passes, and so doesn't say where the command runs. */
    private static final Pattern GOOD_RESULT =
            Pattern.compile("(?i)(?:[,;.:—–] | - |\\bto (?:confirm|verify|check|ensure|make sure) )[^,;.()" + CHECK
                    + "]* pass(?:es)?\\b");

    private static final Pattern CONDITION = Pattern.compile("(?i)\\b(?:should|must|to) fail\\b"
            + "|\\b(?:in|from|inside) (?:the )?(?:" + FOLDER + "|(?!root|repo|project)\\S+ (?:directory|folder))");

    private static final Pattern ABOUT_CHECKS =
            Pattern.compile("(?i)\\b(?:run|test|check|lint|verif|e2e|suite|build\\b)");

    private Reservations() {}

    /** True if the words before or after a command in its own line are against running it. */
    static boolean surround(String before, String after) {
        String rest = ABOUT_SOMETHING_ELSE.matcher(after).replaceAll("");
        return BEFORE.matcher(before).find()
                || AFTER.matcher(rest).find()
                || CONDITION
                        .matcher(before + CHECK + GOOD_RESULT.matcher(after).replaceAll(""))
                        .find();
    }

    /** True if a heading, or a line that leads into a list or a code block, is against running what follows it. */
    static boolean introduce(String words) {
        return AGAINST.matcher(words).find() || CONDITION.matcher(words).find();
    }

    /** True if the user's remark on a plan may be against running its checks. */
    static boolean inRemark(String remark) {
        return Stream.of(
                        remark.replaceAll("(?i)(?:don['’]?t|do not) forget", "").split("[.;!\\n]"))
                .filter(ABOUT_CHECKS.asPredicate())
                .anyMatch(sentence ->
                        AGAINST.matcher(sentence).find() || sentence.matches("(?i).*\\b(?:no|without)\\b.*"));
    }
}
