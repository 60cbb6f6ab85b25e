package dev.agentbridge.core.handoff;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells whether a command only tests, lints or builds. That must be what its program or its subcommand is for. The word
 * "test" somewhere else says nothing, since a script that resets a test database has it too.
 */
final class CheckCommands {
    private static final String ARGUMENTS = "(?: .*)?";
    private static final String FOLDER = "(?:[\\w.-]+/)*";

    private static final String PACKAGE_SCRIPT =
            "(?:npm|pnpm|yarn|bun)(?: -r)?(?: (?:--filter|-w|--workspace|--prefix) \\S+)?"
                    + "(?: run)? (?:test|lint|check|type-?check|build|verify)"
                    + "(?::(?:unit|integration|e2e|types?|ci|all|run|once|coverage|client|server|web|api))?"
                    + ARGUMENTS;

    private static final String TOOL =
            "(?:(?:npx|bunx|pnpm(?: exec)?|yarn|uv run|poetry run|bundle exec) )?(?:" + FOLDER
                    + "python3? -m )?" + FOLDER
                    + "(?:pytest|unittest|tox|mypy|ruff check|jest|vitest|mocha|playwright test|eslint|biome check|tsc|rspec"
                    + "|rails test|phpunit|ctest|shellcheck|node --test|python3? manage\\.py test)" + ARGUMENTS;

    private static final String SUBCOMMAND = "(?:cargo|go|dotnet|swift|mix|deno|flutter|bazel|composer)"
            + " (?:test|check|build|vet|clippy|lint|analyze)" + ARGUMENTS;

    private static final String GOAL = "test|check|verify|lint|build|compile|package";

    /** These tools run every goal that they are given, so each must be a check. */
    private static final String GOALS = "(?:mvn|\\./mvnw|gradle|\\./gradlew|sbt|make|just|(?:bundle exec )?rake)"
            + "(?=.* (?::[\\w-]+)*:?(?:" + GOAL + ")(?: |$))"
            + "(?: (?:(?:-pl|-C|--tests) \\S+|-\\S+|(?::[\\w-]+)*:?(?:clean|" + GOAL + ")))+";

    private static final String SCRIPT_NAME = FOLDER + "(?:run[-_])?(?:tests?|check|verify|lint)";
    private static final String SCRIPT = "(?:(?:sh|bash|node|python3?) " + SCRIPT_NAME + "\\.(?:sh|[cm]?js|py)|\\./"
            + SCRIPT_NAME + "(?:\\.sh)?|test -[a-z])" + ARGUMENTS;

    private static final Pattern CHECK = Pattern.compile(
            "(?:\\w+=\\S+ )*(?:" + String.join("|", PACKAGE_SCRIPT, TOOL, SUBCOMMAND, GOALS, SCRIPT) + ")");

    /** With one of these options a check rewrites files, waits for a person, or never ends. */
    private static final Pattern DOES_MORE = Pattern.compile(
            " (?:-u|--(?:watch(?!(?:All)?=false)|fix|apply|write|update|snapshot-update|ui\\b|continuous|debug\\b|pdb|inspect)\\S*)(?: |$)"
                    + "|(?:tsc|mocha|vitest)\\b.* (?:-w|watch)\\b| -w$| -- (?:.* )?-w\\b|gradlew?\\b.* -t\\b");

    /** A pipe or a semicolon would hide a failure, and angle brackets or dots stand for something to fill in. */
    private static final Pattern NOT_PLAIN = Pattern.compile("[|;<>`$\\\\(){}…\\p{Cc}]|(?<!&)&(?!&)|(?<!/)\\.\\.\\.");

    private static final Pattern PREPARATION = Pattern.compile(
            "cd (?:[\\w./~-]+|\"[\\w ./-]+\"|'[\\w ./-]+')|\\. [\\w./-]+/activate|export \\w+=[\\w./:@,+=-]*");

    private CheckCommands() {}

    /** Returns the command as we would run it. {@code source} is no command of a POSIX shell, and we read stderr anyway. */
    static String tidied(String written) {
        return written.strip().replace(" 2>&1", "").replaceAll("(^|&& )source ", "$1. ");
    }

    /** True for a command that only enters a folder or a Python environment, or sets a variable, for the sake of the next. */
    static boolean isPreparation(String command) {
        return PREPARATION.matcher(command).matches();
    }

    static boolean isCheck(String command) {
        List<String> steps = Stream.of(command.split(" *&& *", -1))
                .filter(step -> !isPreparation(step))
                .toList();
        return !steps.isEmpty()
                && !NOT_PLAIN.matcher(command).find()
                && steps.stream()
                        .allMatch(step -> CHECK.matcher(step).matches()
                                && !DOES_MORE.matcher(step).find());
    }
}
