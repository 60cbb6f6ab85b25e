package dev.agentbridge.core.handoff;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the commands with which a plan says that its work is to be checked. A plan is prose, and also names commands
 * that must not be run. So we take only those that it plainly asks for, and would rather miss one, since the reviewer
 * is told when no check ran.
 *
 * <p>Words against running a command, such as "optional", are called a reservation.
 */
final class PlanCheck {
    /** A longer line is no instruction to run something, and would make the patterns slow. */
    private static final int LONGEST_LINE = 1000;

    /** A line in bold, or a few words with a colon, counts as a heading below all the real ones. */
    private static final Pattern HEADING = Pattern.compile("(#{1,6})\\s.*|\\*\\*[^*]+\\*\\*:?|\\w[\\w ]{0,30}:");

    private static final int LOWEST_LEVEL = 7;

    /**
     * The words that may stand before "verification" or "tests" in a heading about checks. Any other word rules the
     * heading out, since "Add email verification" is about something else.
     */
    private static final String FILLER =
            "(?:step|phase|final|end|to|e2e|automated|manual|local|and|build|lint|run|the|how|plan|strategy|commands|checks?|tests?)";

    private static final Pattern ABOUT_CHECKING = Pattern.compile("(?i)[\\W\\d]*+(?:" + FILLER + "[\\W\\d]++){0,6}"
            + "(?:(?:verif|validation|testing|how to test|run (?:the )?tests).*|(?:tests?|checks?)(?:\\W++" + FILLER
            + "){0,3}\\W*)");

    private static final Pattern LABEL = Pattern.compile("(?i)[\\W\\d]*(?:verif\\w+|validat\\w+|check|test)\\b");
    private static final Pattern LIST_ITEM = Pattern.compile("(?:[-*+]|\\d+[.)]) .*");
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");
    private static final Pattern FOLDER = Pattern.compile("[\\w./~-]*[\\w-]/?(?<!\\.\\w{1,4})");

    private final CheckScript script = new CheckScript();

    /** The level of the heading whose section is about checking, or 0 outside such a section. */
    private int section;

    /** The level of the heading whose section has a reservation, or 0 outside such a section. */
    private int reservedSection;

    /** True if the line that leads into the present list has a reservation. */
    private boolean reservedList;

    /** True if the line that leads into the present code block has one. */
    private boolean reservedBlock;

    private PlanCheck() {}

    /** Returns the plan's checks as one shell command, which fails as soon as one of them does. */
    static Optional<String> in(String plan) {
        PlanCheck reader = new PlanCheck();
        List<String> item = new ArrayList<>();
        boolean inCodeBlock = false;
        for (String written : plan.lines().filter(line -> !line.isBlank()).toList()) {
            String line = written.strip();
            boolean isFence = line.startsWith("```") || line.startsWith("~~~");
            if (isFence || !continuesItem(written)) {
                reader.readProse(String.join(" ", item));
                item.clear();
            }
            if (isFence) {
                if (inCodeBlock) {
                    reader.script.startAfresh();
                }
                inCodeBlock = !inCodeBlock;
            } else if (inCodeBlock) {
                reader.readCode(line.replaceFirst("^\\$ +", ""));
            } else {
                item.add(line);
            }
        }
        reader.readProse(String.join(" ", item));
        return reader.script.command();
    }

    /** An indented line belongs to the one before it, unless it is an item with a command of its own. */
    private static boolean continuesItem(String written) {
        String line = written.strip();
        return Character.isWhitespace(written.charAt(0))
                && !HEADING.matcher(line).matches()
                && !(LIST_ITEM.matcher(line).matches() && (line.contains("`") || line.endsWith(":")));
    }

    private void readCode(String line) {
        String[] parts = line.split("(?:^| +)#", 2);
        reservedBlock |= line.length() > LONGEST_LINE
                || (parts.length > 1 && (Reservations.introduce(parts[1]) || Reservations.surround("", parts[1])));
        if (section > 0 && !reservedBlock && !parts[0].isEmpty()) {
            script.read(CheckCommands.tidied(parts[0]), /* sharesShell= */ true);
        }
    }

    private void readProse(String line) {
        if (line.isEmpty()) {
            return;
        }
        boolean isLong = line.length() > LONGEST_LINE;
        boolean hasReservation = isLong || Reservations.introduce(wordsOf(line));
        boolean isItem = LIST_ITEM.matcher(line).matches();
        Matcher heading = HEADING.matcher(line);
        boolean isHeading = heading.matches();
        if (isHeading && !isLong) {
            openSection(
                    line,
                    heading.group(1) == null ? LOWEST_LEVEL : heading.group(1).length(),
                    hasReservation);
        } else {
            reservedList &= isItem;
            reservedBlock = reservedSection > 0 || reservedList || hasReservation;
        }
        if (!isLong && (section > 0 || LABEL.matcher(line).lookingAt())) {
            CODE.matcher(line).results().forEach(code -> readSpan(line, code));
        }
        boolean leadsIn = !isHeading && (!isItem || line.matches(".*:\\**"));
        reservedList |= hasReservation && leadsIn;
    }

    private void openSection(String heading, int level, boolean hasReservation) {
        boolean namesFolder = heading.contains("/`");
        boolean reserves = namesFolder || (hasReservation && !heading.matches("(?i).*automated and manual.*"));
        section = after(section, level, ABOUT_CHECKING.matcher(heading).matches());
        reservedSection = after(reservedSection, level, level > 1 && reserves);
        reservedList = false;
        reservedBlock = reservedSection > 0;
        script.startAfresh();
    }

    private void readSpan(String line, MatchResult code) {
        String command = CheckCommands.tidied(code.group(1));
        if (reservedSection > 0
                || reservedList
                || Reservations.surround(
                        wordsOf(line.substring(0, code.start())), wordsOf(line.substring(code.end())))) {
            script.passOver(command);
        } else {
            script.read(command, /* sharesShell= */ false);
        }
    }

    /** Replaces each piece of code with a mark of its kind, so that the words in it aren't taken for prose. */
    private static String wordsOf(String prose) {
        return CODE.matcher(prose)
                .replaceAll(code -> CheckCommands.isCheck(CheckCommands.tidied(code.group(1)))
                        ? Reservations.CHECK
                        : FOLDER.matcher(code.group(1)).matches() ? Reservations.FOLDER : "it");
    }

    /** Returns the level of a kind of section that is open after a heading, or 0. A lower heading leaves it open. */
    private static int after(int open, int level, boolean opensOne) {
        return open > 0 && level > open ? open : opensOne ? level : 0;
    }
}
