package dev.agentbridge.core.handoff;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the commands with which a plan says that its work is to be checked. A plan is prose, and also names commands
 * that must not be run. So we take only those that it plainly asks for, and would rather miss one, since the reviewer
 * is told when no check ran.
 */
final class PlanCheck {
    private static final int MOST_COMMANDS = 5;
    private static final int LONGEST_LINE = 400;

    /** A line in bold, or a few words with a colon, counts as a heading below all the real ones. */
    private static final Pattern HEADING = Pattern.compile("(#{1,6})\\s.*|\\*\\*[^*]+\\*\\*:?|\\w[\\w ]{0,30}:");

    private static final int LOWEST_LEVEL = 7;

    private static final Pattern ABOUT_CHECKING = Pattern.compile(
            "(?i)[\\W\\d]*(?:(?:step|phase)[\\W\\d]+)?"
                    + "(?:(?:verif|validation|how to (?:verify|test)|run (?:the )?tests|testing).*|(?:tests?|test plan|checks?)\\W*)");

    private static final Pattern LABEL = Pattern.compile("(?i)[\\W\\d]*(?:verif\\w+|validat\\w+|check|test)\\b");
    private static final Pattern LIST_ITEM = Pattern.compile("(?:[-*+]|\\d+[.)]) .*");
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");

    /** These words forbid the commands after them, leave them to a person, or say to do something else with them. */
    private static final Pattern RESERVATION =
            Pattern.compile("(?i)\\b(?:don['’]t|do not|never|not run|no need|avoid|skip"
                    + "|without|manual\\w*|optional\\w*|by hand|remove|delete|create)\\b");

    /** A line with these words expects its command to fail, or to be run in a folder that only the prose names. */
    private static final Pattern CONDITION = Pattern.compile(
            "(?i)\\b(?:should|must|to) fail\\b|\\b(?:in|from|inside) (?:the )?(?:`[\\w./-]*[\\w-]/?`(?<!\\.\\w{1,4}`)|(?!root|repo|project)\\S+ (?:directory|folder))");

    private final Set<String> checks = new LinkedHashSet<>();

    /** The level of the heading whose section is about checking, or 0 outside such a section. */
    private int section;

    /** The level of the heading whose section has a reservation, or 0 outside such a section. */
    private int reservedSection;

    /** True if the line that leads into the present list has a reservation. */
    private boolean reservedList;

    /** True if the line that leads into the present code block has one. */
    private boolean reservedBlock;

    private boolean inCodeBlock;

    /** The lines of the present code block that prepare for its later ones, each followed by {@code &&}. */
    private String preparation = "";

    private PlanCheck() {}

    /** Returns the plan's checks as one shell command, which fails as soon as one of them does. */
    static Optional<String> in(String plan) {
        PlanCheck reader = new PlanCheck();
        plan.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && line.length() <= LONGEST_LINE)
                .forEach(reader::read);
        return reader.checks.stream()
                .limit(MOST_COMMANDS)
                .map(check -> check.contains("&&") && reader.checks.size() > 1 ? "(" + check + ")" : check)
                .reduce((first, second) -> first + " && " + second);
    }

    /** True if these words, such as the user's remark on a plan, may be against running its checks. */
    static boolean mayObject(String words) {
        return RESERVATION.matcher(words).find()
                && Pattern.compile("(?i)\\b(?:run|test|check|lint|verif)")
                        .matcher(words)
                        .find();
    }

    private void read(String line) {
        if (line.startsWith("```") || line.startsWith("~~~")) {
            inCodeBlock = !inCodeBlock;
            preparation = "";
        } else if (inCodeBlock) {
            readCode(line.replaceFirst("^\\$ +", ""));
        } else {
            readProse(line);
        }
    }

    private void readCode(String line) {
        reservedBlock |= line.contains("#") && RESERVATION.matcher(line).find();
        String command = CheckCommands.tidied(line.replaceFirst(" +#.*", ""));
        if (CheckCommands.isPreparation(command)) {
            preparation += command + " && ";
        } else if (section > 0 && !reservedBlock && CheckCommands.isCheck(command)) {
            checks.add(preparation + command);
        }
    }

    private void readProse(String line) {
        boolean hasReservation =
                RESERVATION.matcher(CODE.matcher(line).replaceAll("")).find();
        Matcher heading = HEADING.matcher(line);
        if (heading.matches()) {
            int level =
                    heading.group(1) == null ? LOWEST_LEVEL : heading.group(1).length();
            section = after(section, level, ABOUT_CHECKING.matcher(line).matches());
            reservedSection = after(reservedSection, level, level > 1 && hasReservation);
        }
        reservedList =
                (reservedList && LIST_ITEM.matcher(line).matches()) || (hasReservation && line.matches(".*:\\**"));
        boolean reserved =
                reservedSection > 0 || reservedList || CONDITION.matcher(line).find();
        reservedBlock = reserved || hasReservation;
        if (reserved || (section == 0 && !LABEL.matcher(line).lookingAt())) {
            return;
        }
        CODE.matcher(line)
                .results()
                .takeWhile(code -> !RESERVATION
                        .matcher(CODE.matcher(line.substring(0, code.start())).replaceAll(""))
                        .find())
                .map(code -> CheckCommands.tidied(code.group(1)))
                .filter(CheckCommands::isCheck)
                .forEach(checks::add);
    }

    /** Returns the level of a kind of section that is open after a heading, or 0. A lower heading leaves it open. */
    private static int after(int open, int level, boolean opensOne) {
        return open > 0 && level > open ? open : opensOne ? level : 0;
    }
}
