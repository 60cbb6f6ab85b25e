package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * Reads the user's own instruction files. The CLI would load them only together with the user's allow rules, which a
 * run must not get.
 */
final class UserInstructions {
    private static final int DEEPEST_IMPORT = 4;
    private static final int MOST_BYTES = 1 << 20;

    /** The CLI imports a file only if its name suggests text. These are the most common extensions that it accepts. */
    private static final Pattern TEXT_NAME = Pattern.compile(
            "(?i)\\.?[^.]*|.*\\.(md|txt|text|rst|adoc|org|json|ya?ml|toml|xml|csv|html|css|ini|cfg|conf|sh|sql|[jt]sx?|py|rb|go|rs|java|kt|c|h|cpp|cs|swift|php)");

    /**
     * Matches code, comments and {@code @path} imports. Code comes first, since nothing in it is a comment or an
     * import.
     */
    private static final Pattern MARKUP = Pattern.compile("(?smU)"
            + "^[ \\t]*(?<fence>`{3,}+(?=[^`\\n]*$)|~{3,}+).*?(?:^[ \\t]*\\k<fence>[`~]*|\\z)"
            + "|(?:\\A|\\n[ \\t\\r]*\\n)(?: {4}|\\t).*?(?=\\n {0,3}\\S|\\z)"
            + "|(?<ticks>`++)[^\\n]*?(?<!`)\\k<ticks>(?!`)"
            + "|<!--.*?-->"
            + "|(?<!\\S)@(?<path>(?:\\\\ |[^\\s#])++)");

    private final AgentRun run;
    private final Environment environment;
    private final List<String> excludes;
    private final Set<Path> seen = new HashSet<>();
    private final StringBuilder text = new StringBuilder();

    UserInstructions(AgentRun run, Environment environment, List<String> excludes) {
        this.run = run;
        this.excludes = excludes;
        this.environment = environment;
    }

    /** Returns the instructions as one text, which is empty if there are none. */
    String read() {
        Path directory = Claude.directory(environment);
        add(directory.resolve("CLAUDE.md"), 0);
        Path rules = directory.resolve("rules");
        if (Files.isDirectory(rules)) {
            try (Stream<Path> tree = Files.walk(rules, FileVisitOption.FOLLOW_LINKS)) {
                tree.filter(file -> file.toString().endsWith(".md")).sorted().forEach(file -> add(file, 0));
            } catch (IOException | UncheckedIOException e) {
                run.transcript().note("Claude may not have got all of the instructions in " + rules + ": " + e);
            }
        }
        return text.isEmpty()
                ? ""
                : "Follow the user's instructions for all projects, below. A file that opens with `paths` applies only to those paths."
                        + text;
    }

    private void add(Path file, int depth) {
        if (depth > DEEPEST_IMPORT || !Files.isRegularFile(file) || isSkipped(file) || !seen.add(Folders.real(file))) {
            return;
        }
        try {
            Optional<String> content =
                    Files.size(file) > MOST_BYTES ? Optional.empty() : Unicode.decode(Files.readAllBytes(file));
            String words = content.orElseThrow(() -> new IOException("it is not UTF-8 text of at most 1 MB"));
            String shown =
                    MARKUP.matcher(words).replaceAll(found -> found.group().startsWith("<!--") ? "" : "$0");
            text.append("\n\nContents of ").append(file).append(":\n\n").append(shown.strip());
            for (Matcher found = MARKUP.matcher(words); found.find(); ) {
                if (found.group("path") != null) {
                    add(
                            environment.resolve(
                                    found.group("path").replace("\\ ", " "),
                                    Folders.real(file).resolveSibling("")),
                            depth + 1);
                }
            }
        } catch (IOException | Refusal e) {
            run.transcript().note("Claude did not get all of the instructions in " + file + ": " + e.getMessage());
        }
    }

    private boolean isSkipped(Path file) {
        return !TEXT_NAME.matcher(String.valueOf(file.getFileName())).matches()
                // To the CLI, two stars between slashes also stand for no folder at all.
                || excludes.stream()
                        .flatMap(glob -> Stream.of(glob, glob.replace("/**/", "/")))
                        .anyMatch(glob -> matches(glob, file));
    }

    private boolean matches(String glob, Path file) {
        try {
            PathMatcher matcher = file.getFileSystem().getPathMatcher("glob:" + glob);
            return matcher.matches(file.normalize()) || matcher.matches(Folders.real(file));
        } catch (PatternSyntaxException e) {
            run.transcript()
                    .note("claudeMdExcludes has a pattern that could not be applied to your own instructions: " + glob);
            return false;
        }
    }
}
