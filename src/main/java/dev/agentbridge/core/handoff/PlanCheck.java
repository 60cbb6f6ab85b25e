package dev.agentbridge.core.handoff;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the commands with which a plan says that its work is to be checked. A plan is prose, and also names commands
 * that start a server, deploy or must not be run. So we take only those that are plainly checks, and would rather miss
 * one, since the reviewer is told when no check ran.
 */
final class PlanCheck {
    private static final int MOST_COMMANDS = 5;
    private static final int LONGEST_LINE = 1000;

    private static final Pattern HEADING = Pattern.compile("(#{1,6})\\s.*|\\*\\*[^*]+\\*\\*:?|\\w[\\w ]{0,30}:");
    private static final Pattern ABOUT_CHECKING = Pattern.compile("(?i)\\b(verif|validat|test|check)");
    private static final Pattern LABEL = Pattern.compile("(?i)[\\W\\d]*(verif\\w+|validat\\w+|check|test)\\b");
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");

    /** A line with one of these words forbids its command, leaves it to a person or expects it to fail. */
    private static final Pattern RESERVATION = Pattern.compile(
            "(?i)\\b(don['’]t|do not|never|not run|avoid|skip|manual\\w*|optional\\w*|by hand|(should|must|to) fail|before the)\\b");

    private static final Pattern RUNNER = Pattern.compile("(\\w+=\\S+ +)*(npm|pnpm|yarn|bunx?|npx|node|deno|tsc|mvn"
            + "|gradle|cargo|go|make|just|ctest|pytest|python3?|uv|poetry|tox|ruff|mypy|dotnet|swift|mix|bundle|rake"
            + "|rspec|composer|sh|bash|test(?= )|\\./[\\w./-]+(?<!\\.(?:[cm]?[jt]sx?|json|md|py|java|go|rs)))( .*)?");

    private static final Pattern CHECKS = Pattern.compile(
            "(?i)(?<![a-z])((py|unit|c)?tests?|(type)?check|verify|(es)?lint|build|vet|clippy|tsc|tox|mypy|r?spec|jest|vitest)(?![a-z])");

    /** These commands never end, or change something. */
    private static final Pattern DOES_MORE = Pattern.compile(
            "(?i)(?<![a-z/])(watch\\w*|dev|serve|start|preview|ui|deploy|publish|release|push|install|add|migrate|prod\\w*|fix|write|update\\w*)(?![a-z/.])");

    /** A pipe or a semicolon would hide a failure, and angle brackets or dots stand for something to fill in. */
    private static final Pattern NOT_PLAIN = Pattern.compile("[|;<>`$\\\\(){}…\\p{Cc}]|(?<!&)&(?!&)|(?<!/)\\.\\.\\.");

    private final Set<String> checks = new LinkedHashSet<>();

    /** The level of the heading whose section is about checking, or 0 outside such a section. */
    private int section;

    private boolean inCodeBlock;

    /** True if the last line of prose had a reservation, which also holds for a code block below it. */
    private boolean reserved;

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
                .map(check -> check.startsWith("cd ") && reader.checks.size() > 1 ? "(" + check + ")" : check)
                .reduce((first, second) -> first + " && " + second);
    }

    private void read(String line) {
        if (line.startsWith("```") || line.startsWith("~~~")) {
            inCodeBlock = !inCodeBlock;
        } else if (inCodeBlock) {
            readCode(line.replaceFirst("^\\$ +", ""));
        } else {
            readProse(line);
        }
    }

    private void readCode(String line) {
        // The commands after a change of directory would run in the wrong place without it.
        reserved |= (line.startsWith("cd ") && !line.contains("&&"))
                || RESERVATION.matcher(line).find();
        String command = line.replaceFirst(" +#.*", "");
        if (section > 0 && !reserved && isCheck(command)) {
            checks.add(command);
        }
    }

    private void readProse(String line) {
        section = sectionAfter(line, section);
        reserved = RESERVATION.matcher(CODE.matcher(line).replaceAll("")).find();
        if (!reserved && (section > 0 || LABEL.matcher(line).lookingAt())) {
            CODE.matcher(line)
                    .results()
                    .map(code -> code.group(1).strip())
                    .filter(PlanCheck::isCheck)
                    .forEach(checks::add);
        }
    }

    /** A line in bold, or a few words with a colon, counts as a heading of the lowest level. */
    private static int sectionAfter(String line, int section) {
        Matcher heading = HEADING.matcher(line);
        if (!heading.matches()) {
            return section;
        }
        int level = heading.group(1) == null ? 7 : heading.group(1).length();
        if (section > 0 && level > section) {
            return section;
        }
        // A title such as "Add a health check" says nothing about the lines below it.
        return level > 1 && ABOUT_CHECKING.matcher(line).find() ? level : 0;
    }

    private static boolean isCheck(String command) {
        List<String> parts = new ArrayList<>(List.of(command.split(" *&& *", -1)));
        if (parts.size() > 1 && parts.get(0).matches("cd [\\w./-]+")) {
            parts.remove(0);
        }
        return !NOT_PLAIN.matcher(command).find()
                && parts.stream()
                        .allMatch(part -> RUNNER.matcher(part).matches()
                                && CHECKS.matcher(part).find()
                                && !DOES_MORE.matcher(part).find());
    }
}
