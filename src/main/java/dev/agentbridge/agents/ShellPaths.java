package dev.agentbridge.agents;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the paths that a shell command may read. Only running the command could tell for sure, so each word counts as a
 * path unless it clearly isn't one, such as a search pattern or the text of a new file.
 */
final class ShellPaths {
    private static final int DEEPEST_SCRIPT = 3;
    private static final int MOST_BASES = 4;
    private static final int MOST_VALUES = 100;

    private static final Pattern TOKEN = Pattern.compile(
            "(?<comment>#[^\n]*+)|(?<redirection>[\\d&]?[<>]{1,3}+[&|]?)|"
                    + "(?<word>(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|'[^']*+'|\\\\.|[^\\s\"'\\\\;|&<>()`]++)++)|&&|\\|\\||[;&|()`\n]",
            Pattern.DOTALL);

    /** A path inside a longer word, as in {@code --file=../a} or in a script that is passed in quotes. */
    private static final Pattern INNER_PATH =
            Pattern.compile("(?:\\b[A-Za-z]:\\\\)?(?:\\$\\{?HOME}?)?[\\p{L}\\p{N}_.~%+/\\\\-]++");

    private static final Pattern QUOTING = Pattern.compile("[\"']|\\\\(?=\\W)");
    private static final Pattern THIS_FOLDER = Pattern.compile("\\$PWD\\b|\\$\\{PWD}|\\$\\(pwd\\)|`pwd`");

    /** A variable that the command sets, or over which it loops. */
    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?<![^\\s;&(])(?:(\\w++)=([^\\s;&|()`]{1,500}+)|for (\\w++) in ([^;\n]{1,500}+))");

    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w++)}|\\$(\\w++)");

    /**
     * The start of a here-document that is written to a file or a commit message, and not run. One that is written to a
     * shell script doesn't match, because the script may be run later.
     */
    private static final Pattern WRITTEN_TEXT = Pattern.compile(
            "\\b(?:cat|tee|apply_patch)\\b(?!.{0,500}\\.(?:ba)?sh\\b)[^|<]{0,500}<<-?\\s*+['\"]?(\\w++)[^|]*+$");

    /** Commands, other than searches, that read all the files below the folders in their pipeline. */
    private static final Pattern READS_TREES =
            Pattern.compile("(?:^| )(?:(?:xargs|zip|rsync|-exec|for \\w+ in|while (?:\\S+ )?read)\\b"
                    + "|tar (?!-?[a-z]*[xt])|(?:cp|diff) -\\w*[rRa])");

    /** A {@code find} in a command substitution. The files that it finds become another command's arguments. */
    private static final Pattern SUBSTITUTED_FIND = Pattern.compile("(?:\\$\\(|`) *+find ");

    private static final Set<String> COPIERS = Set.of("cp", "rsync");
    private static final Set<String> LOOK_UPS = Set.of("which", "type", "command -v");

    private static final Set<String> SEARCHERS = Set.of("grep", "egrep", "fgrep", "rg", "ag", "ack");
    private static final Pattern RECURSIVE = Pattern.compile("-\\w*[rR]\\w*|--recursive");
    private static final Pattern TAKES_VALUE =
            Pattern.compile("-[ABCTegmt]|--(?:regexp|glob|type|include|exclude|exclude-dir|max-count|context)");
    private static final Pattern GIVES_PATTERN = Pattern.compile("-[ef]|--files|--regexp.*");
    private static final Pattern TAKES_SCRIPT = Pattern.compile("-[a-z]*c|eval");

    private final TouchedPlaces places;
    private final int depth;
    private final Map<String, Set<String>> variables = new HashMap<>();

    /**
     * The folders that the shell may be in. After a {@code cd} to a folder that doesn't exist now, there are several,
     * because we can't tell whether it succeeded.
     */
    private List<Path> bases;

    private List<Path> basesBeforeCd;
    private boolean usesWhatItFinds;

    ShellPaths(TouchedPlaces places, List<Path> bases, int depth) {
        this.places = places;
        this.bases = bases;
        this.basesBeforeCd = bases;
        this.depth = depth;
    }

    /** Returns each stretch of characters that could be a path, from a text that is not in the shell's syntax. */
    static Stream<String> anyPathsIn(String text) {
        return INNER_PATH.matcher(text).results().map(MatchResult::group);
    }

    void read(String script) {
        Deque<List<Path>> outerShells = new ArrayDeque<>();
        List<List<String>> pipeline = new ArrayList<>();
        List<String> command = new ArrayList<>();
        String text = THIS_FOLDER.matcher(withoutWrittenText(script)).replaceAll(".") + "\n";
        usesWhatItFinds = SUBSTITUTED_FIND.matcher(text).find();
        rememberVariables(text);
        boolean redirects = false;
        for (Matcher tokens = TOKEN.matcher(text); tokens.find(); ) {
            String token = tokens.group();
            boolean isWord = tokens.group("word") != null;
            if (isWord && redirects) {
                note(token, bases, false);
            } else if (isWord) {
                command.add(token);
            }
            redirects = tokens.group("redirection") != null;
            if (isWord || redirects || tokens.group("comment") != null) {
                continue;
            }
            pipeline.add(command);
            command = new ArrayList<>();
            if (!token.equals("|")) {
                readPipeline(pipeline);
                pipeline.clear();
            }
            if (token.equals("(")) {
                outerShells.push(bases);
            } else if (token.equals(")") && !outerShells.isEmpty()) {
                bases = outerShells.pop();
            }
        }
    }

    private void rememberVariables(String text) {
        ASSIGNMENT.matcher(text).results().forEach(set -> {
            int name = set.group(1) == null ? 3 : 1;
            Collections.addAll(
                    variables.computeIfAbsent(set.group(name), any -> new LinkedHashSet<>()),
                    unquoted(set.group(name + 1)).split("\\s+", -1));
        });
    }

    private static String withoutWrittenText(String script) {
        StringBuilder kept = new StringBuilder();
        String end = null;
        for (String line : script.replace("\\\n", " ").lines().toList()) {
            if (end == null) {
                kept.append(line).append('\n');
                Matcher start = WRITTEN_TEXT.matcher(line);
                end = start.find() ? start.group(1) : null;
            } else if (line.strip().equals(end)) {
                end = null;
            }
        }
        return kept.toString();
    }

    private void readPipeline(List<List<String>> pipeline) {
        boolean readsTrees = pipeline.stream()
                .anyMatch(command ->
                        READS_TREES.matcher(String.join(" ", command)).find()
                                || (usesWhatItFinds && command.contains("find")));
        for (int i = 0; i < pipeline.size(); i++) {
            readCommand(pipeline.get(i), readsTrees, i > 0);
        }
    }

    private void readCommand(List<String> words, boolean readsTrees, boolean hasInput) {
        List<Path> here = bases;
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            String previous = i == 0 ? "" : words.get(i - 1);
            // A word such as "then", or the verb of a step's title, may come before the command's name.
            if (i < 2 && (word.equals("cd") || word.equals("pushd") || word.equals("popd"))) {
                changeDirectory(word.equals("popd") ? "-" : i + 1 < words.size() ? words.get(words.size() - 1) : "~");
                return;
            }
            if (SEARCHERS.contains(word.substring(word.lastIndexOf('/') + 1))
                    && !LOOK_UPS.contains(String.join(" ", words.subList(0, i)))) {
                boolean recursive =
                        !word.endsWith("grep") || words.subList(0, i).contains("git");
                readSearch(words.subList(i + 1, words.size()), here, recursive, hasInput);
                return;
            }
            if (!previous.equals("-m") || !words.contains("commit")) {
                boolean isDestination = i == words.size() - 1 && COPIERS.contains(words.get(0));
                note(word, here, readsTrees && !isDestination);
            }
            if (previous.equals("-C")) {
                here = entered(word, here);
            } else if (depth < DEEPEST_SCRIPT && (TAKES_SCRIPT.matcher(previous).matches() || word.contains("$("))) {
                new ShellPaths(places, here, depth + 1).read(word.replaceAll("^[\"']|[\"']$|\\\\(?=\")", ""));
            }
        }
    }

    private void readSearch(List<String> arguments, List<Path> here, boolean alwaysRecursive, boolean hasInput) {
        boolean recursive = alwaysRecursive || arguments.stream().anyMatch(RECURSIVE.asMatchPredicate());
        boolean hasPattern = arguments.stream().anyMatch(GIVES_PATTERN.asMatchPredicate());
        boolean hasPath = false;
        int endOfOptions = arguments.contains("--") ? arguments.indexOf("--") : arguments.size();
        for (int i = 0; i < arguments.size(); i++) {
            String word = arguments.get(i);
            if (i <= endOfOptions
                    && (word.startsWith("-")
                            || (i > 0
                                    && TAKES_VALUE.matcher(arguments.get(i - 1)).matches()))) {
                continue;
            }
            if (hasPattern) {
                note(word, here, recursive);
                // If we mistook an option's value for the pattern, then this word is the real pattern and not a path.
                hasPath |= mayBePath(word, here);
            }
            hasPattern = true;
        }
        if (recursive && !hasPath && !hasInput) {
            note(".", here, true);
        }
    }

    private boolean mayBePath(String word, List<Path> here) {
        return word.matches("[^\"'].*[/*].*|\"?\\$.*")
                || here.stream()
                        .flatMap(base -> places.resolve(unquoted(word), base).stream())
                        .anyMatch(Files::exists);
    }

    private void changeDirectory(String target) {
        note(target, bases, false);
        List<Path> next = target.equals("-") ? basesBeforeCd : entered(target, bases);
        basesBeforeCd = bases;
        bases = next;
        next.forEach(places::changedTo);
    }

    private List<Path> entered(String word, List<Path> from) {
        List<Path> targets = from.stream()
                .flatMap(base -> meanings(word).flatMap(meaning -> places.resolve(meaning, base).stream()))
                .toList();
        boolean isThere = targets.stream().anyMatch(Files::isDirectory);
        return Stream.concat(targets.stream(), isThere ? Stream.empty() : from.stream())
                .distinct()
                .limit(MOST_BASES)
                .toList();
    }

    private void note(String word, List<Path> here, boolean searches) {
        for (Path base : here) {
            meanings(word).forEach(meaning -> places.note(meaning, base, searches));
            anyPathsIn(word).forEach(part -> places.note(part, base, false));
        }
    }

    /**
     * Returns what a word may mean: the word without its quotes, and that word with each value that the command gives
     * to its first variable.
     */
    private Stream<String> meanings(String word) {
        String plain = unquoted(word);
        for (Matcher variable = VARIABLE.matcher(plain); variable.find(); ) {
            Set<String> values = variables.get(Objects.requireNonNullElse(variable.group(1), variable.group(2)));
            if (values != null) {
                String before = plain.substring(0, variable.start());
                String after = plain.substring(variable.end());
                return Stream.concat(
                        values.stream().limit(MOST_VALUES).map(value -> before + value + after), Stream.of(plain));
            }
        }
        return Stream.of(plain);
    }

    private static String unquoted(String word) {
        return QUOTING.matcher(word).replaceAll("");
    }
}
