package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.project.InstructionFile;
import dev.agentbridge.agents.project.MarkdownFile;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Reads instruction files as Claude Code does: without their comments, and with the files that they import. */
final class InstructionReader {
    private static final int DEEPEST_IMPORT = 4;

    /** The CLI imports a file only if its name suggests text. These are the extensions that it is known to accept. */
    private static final Pattern TEXT_NAME = Pattern.compile("(?i)\\.?[^.]*|.*\\.("
            + "md|txt|text|rst|adoc|asciidoc|org|tex|json|ya?ml|toml|xml|csv|ini|cfg|conf|config|properties|env|lock|log"
            + "|diff|patch|html?|s?css|sass|less|vue|svelte|astro|ejs|hbs|pug|sql|graphql|gql|proto|cmake|gradle|sbt"
            + "|sh|bash|zsh|fish|ps1|bat|cmd|[jt]sx?|[cm][jt]s|pyi?|rb|erb|rake|go|rs|java|kts?|scala|c|h|cc|cpp|cxx|hpp"
            + "|cs|swift|php|pl|pm|lua|r|dart|exs?|erl|clj|edn|hs|elm|ml)");

    /**
     * Matches code, comments and {@code @path} imports. Code comes first, since nothing in it is a comment or an
     * import.
     */
    private static final Pattern MARKUP = Pattern.compile("(?smU)"
            + "^[ \\t]*(?<fence>`{3,}+(?=[^`\\n]*$)|~{3,}+).*?(?:^[ \\t]*\\k<fence>[`~]*|\\z)"
            + "|(?:\\A|\\n[ \\t\\r]*\\n)(?: {4}|\\t).*?(?=\\n {0,3}\\S|\\z)"
            + "|(?<ticks>`++)[^\\n]*?(?<!`)\\k<ticks>(?!`)"
            + "|<!--.*?-->"
            + "|(?:(?<!\\S)|(?<![\\w*\\[~])[*_\\[~]{1,5}+)@(?<path>(?:\\\\ |[^\\s#])++)");

    private final Environment environment;
    private final List<String> excludes;
    private final Predicate<Path> mayRead;
    private final Consumer<String> problems;
    private final Set<Path> seen = new HashSet<>();
    private final List<InstructionFile> files = new ArrayList<>();
    private final List<Path> unreadable = new ArrayList<>();

    /** {@code excludes} are the globs of {@code claudeMdExcludes}. */
    InstructionReader(
            Environment environment, List<String> excludes, Predicate<Path> mayRead, Consumer<String> problems) {
        this.environment = environment;
        this.excludes = excludes;
        this.mayRead = mayRead;
        this.problems = problems;
    }

    /** The files that have been read, each followed by its imports. */
    List<InstructionFile> files() {
        return files;
    }

    List<Path> unreadable() {
        return unreadable;
    }

    void add(Path file) {
        add(file, "", 0);
    }

    void addRules(Path folder) {
        Project.filesBelow(folder, ".md").forEach(this::add);
    }

    /** A file that a rule imports applies to the same paths as that rule. */
    private void add(Path file, String importersScope, int depth) {
        if (depth > DEEPEST_IMPORT
                || !Files.isRegularFile(file)
                || !TEXT_NAME.matcher(String.valueOf(file.getFileName())).matches()
                || isExcluded(file)
                || !mayRead.test(file)
                || !seen.add(Folders.real(file))) {
            return;
        }
        try {
            MarkdownFile source = MarkdownFile.read(file);
            String scope = depth == 0 ? source.setting("paths") : importersScope;
            String shown = MARKUP.matcher(source.body())
                    .replaceAll(found -> found.group().startsWith("<!--") ? "" : "$0");
            files.add(new InstructionFile(source, shown, scope, depth > 0));
            for (Matcher found = MARKUP.matcher(source.body()); found.find(); ) {
                if (found.group("path") != null) {
                    Path folder = Folders.real(file).resolveSibling("");
                    imported(found.group("path").replace("\\ ", " "), folder)
                            .ifPresent(target -> add(target, scope, depth + 1));
                }
            }
        } catch (IOException e) {
            unreadable.add(file);
            problems.accept("Claude did not get all of the instructions in " + file + ": " + e.getMessage());
        }
    }

    /** An import may stand in a sentence, in emphasis or in a link, whose marks are then no part of the name. */
    private Optional<Path> imported(String name, Path folder) {
        try {
            return Stream.of(name, name.replaceFirst("]\\(.*|[.,;:!?)\\]*_~]++$", ""))
                    .map(spelling -> environment.resolve(spelling, folder))
                    .filter(Files::isRegularFile)
                    .findFirst();
        } catch (Refusal notAPath) {
            return Optional.empty();
        }
    }

    boolean isExcluded(Path file) {
        // To the CLI, two stars between slashes also stand for no folder at all.
        return excludes.stream()
                .flatMap(glob -> Stream.of(glob, glob.replace("/**/", "/")))
                .anyMatch(glob -> matches(glob, file));
    }

    private boolean matches(String glob, Path file) {
        try {
            PathMatcher matcher = file.getFileSystem().getPathMatcher("glob:" + glob);
            return matcher.matches(file.normalize()) || matcher.matches(Folders.real(file));
        } catch (PatternSyntaxException e) {
            problems.accept(
                    "claudeMdExcludes has a pattern that could not be applied to your own instructions: " + glob);
            return false;
        }
    }
}
