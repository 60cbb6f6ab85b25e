package dev.agentbridge.core.run;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Executables;
import dev.agentbridge.process.ShellWords;
import dev.agentbridge.workspace.copy.CheckInputs;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Looks for what could lead a check from its private copy back to the workspace, where it would test the old files.
 *
 * @param directory the user's directory
 * @param named the paths in the line
 * @param mentions the project's files that hold the workspace's path
 */
record WaysBack(String line, Path directory, NamedFiles named, NamedFiles mentions, Environment environment) {
    private static final List<String> PYTHON_PROJECTS = List.of("pyproject.toml", "setup.py", "setup.cfg");

    private static final Pattern INTERPRETER =
            Pattern.compile("(?:.*/)?(?:(?:ba|z|da)?sh|python[\\d.]*|node|ruby|perl|source|\\.)");

    private static final Pattern DOCUMENT = Pattern.compile("(?is).*\\.(?:md|rst|log|ipynb)");

    /** Editors and agents keep their settings in a hidden folder at the top, as in {@code .vscode/settings.json}. */
    private static final Pattern EDITORS_FILE = Pattern.compile("(?s)\\.idea/.*|\\.[^/]+/.*\\.(?:json|mdc)");

    /**
     * Matches the caches of linters and compilers. They list the paths that a tool has seen, but never lead it there.
     */
    private static final Pattern CACHE = Pattern.compile("\\.[^/]*cache|.*\\.tsbuildinfo|\\.coverage");

    /** Matches the programs that treat a path inside a file as mere text, and never open it. */
    private static final Pattern TEXT_TOOL = Pattern.compile(
            "[ef]?grep|rg|cat|cmp|diff|head|tail|wc|sort|ls|test|\\[|echo|printf|cd|sleep|true|false|exit|fi|done|}");

    private static final int MOST_SCRIPTS = 200;

    /** The file that each of these programs runs by default. */
    private static final Map<String, String> BUILD_FILES = Map.of(
            "make",
            "Makefile",
            "just",
            "justfile",
            "tox",
            "tox.ini",
            "npm",
            "package.json",
            "pnpm",
            "package.json",
            "yarn",
            "package.json");

    /** Returns a way back that the check could take, as sentences that give the cause and the fix. */
    Optional<String> find() {
        NamedFiles byScripts = namedByScripts();
        return link().map(link -> link + " is a link into the workspace, so it would test the original instead of the"
                        + " private copy. Name its target by a relative path")
                .or(
                        () -> fileWithPath(byScripts)
                                .map(
                                        file -> file + " names the workspace by its path, so it could test the"
                                                + " original instead of the private copy. Use relative paths there, or delete the file if a tool made it"))
                .or(
                        () -> editableInstall(byScripts)
                                .map(
                                        file -> file
                                                + " installs the workspace in a Python environment outside it, so it could"
                                                + " test the original instead of the private copy. Use a virtual environment inside the workspace"));
    }

    /** Returns any file that names the workspace, though perhaps only as text. One that the line names comes first. */
    Optional<Path> mention() {
        return Stream.concat(named.holding(copy()::namesOriginal).stream(), mentions.paths().stream())
                .findFirst();
    }

    /** True for a Python package without an environment of its own. It may be installed in one that we can't find. */
    boolean mayBeInstalledOutside() {
        List<Path> folders = Folders.upFrom(directory)
                .takeWhile(folder -> folder.startsWith(copy().original()))
                .toList();
        boolean namesOwnEnvironment = new EditableInstalls(copy().original(), environment).usesOwn(named.paths());
        return !namesOwnEnvironment
                && folders.stream()
                        .flatMap(folder -> PYTHON_PROJECTS.stream().map(folder::resolve))
                        .anyMatch(Files::exists);
    }

    /** A file that names the workspace, and that the line runs or that one of its programs may read. */
    private Optional<Path> fileWithPath(NamedFiles byScripts) {
        Optional<Path> run = byScripts.holding(copy()::namesOriginal).stream().findFirst();
        if (run.isPresent() || onlyReadsText()) {
            return run;
        }
        return mentions.paths().stream()
                .filter(this::mayBeRead)
                .findFirst()
                .or(() -> generatedIn(Stream.concat(named.paths().stream(), byScripts.paths().stream())));
    }

    /** A build folder may lie anywhere, also outside the workspace or behind a link, so each one that is named is searched. */
    private Optional<Path> generatedIn(Stream<Path> folders) {
        return folders.filter(folder -> Files.isDirectory(asCheckSees(folder)))
                .flatMap(folder -> CheckInputs.GENERATED.stream().map(folder::resolve))
                .filter(file -> copy().namesOriginal(NamedFiles.read(asCheckSees(file))))
                .findFirst();
    }

    private Path asCheckSees(Path path) {
        return path.startsWith(copy().original()) ? copy().inCopy(path) : path;
    }

    private Optional<Path> editableInstall(NamedFiles byScripts) {
        EditableInstalls installs = new EditableInstalls(copy().original(), environment);
        return installs.find(named.paths()).or(() -> installs.findAround(byScripts.paths()));
    }

    /** People and their editors often note the workspace's path in files that no build or test reads. */
    private boolean mayBeRead(Path file) {
        return !DOCUMENT.matcher(file.toString()).matches()
                && !CACHE.matcher(file.getFileName().toString()).matches()
                && !EDITORS_FILE
                        .matcher(copy().original().relativize(file).toString().replace(File.separatorChar, '/'))
                        .matches();
    }

    private boolean onlyReadsText() {
        List<List<String>> commands = ShellWords.commands(line).stream()
                .map(command -> command.stream().map(ShellWords.Word::text).toList())
                .toList();
        boolean takesNamesFromAListing =
                commands.stream().allMatch(words -> words.get(0).matches("ls|find|xargs"));
        return commands.stream()
                .allMatch(words -> words.stream().noneMatch(word -> word.contains("$(") || word.contains("`"))
                        && (TEXT_TOOL.matcher(words.get(0)).matches()
                                || (words.get(0).matches(takesNamesFromAListing ? "find|xargs" : "find|git")
                                        && words.contains("grep"))));
    }

    /** The scripts and build files that the line runs, and the paths that those name in turn. */
    private NamedFiles namedByScripts() {
        Deque<Path> unread = new ArrayDeque<>();
        ShellWords.commands(line).stream()
                .flatMap(WaysBack::runBy)
                .forEach(word -> unread.addAll(
                        NamedFiles.in(word, directory, copy(), environment).paths()));
        Set<Path> found = new LinkedHashSet<>();
        int scripts = 0;
        while (!unread.isEmpty() && scripts < MOST_SCRIPTS) {
            Path file = unread.remove();
            if (!file.startsWith(copy().original()) || Files.isDirectory(copy().inCopy(file))) {
                found.add(file);
            } else if (Files.isRegularFile(copy().inCopy(file)) && found.add(file)) {
                scripts++;
                String text = NamedFiles.read(copy().inCopy(file));
                Stream.of(directory, Objects.requireNonNull(file.getParent()))
                        .distinct()
                        .flatMap(base -> NamedFiles.in(text, base, copy(), environment).paths().stream())
                        .filter(path -> !DOCUMENT.matcher(path.toString()).matches())
                        .forEach(unread::add);
            }
        }
        return new NamedFiles(List.copyOf(found), copy());
    }

    private static Stream<String> runBy(List<ShellWords.Word> command) {
        String program = command.get(0).text();
        return INTERPRETER.matcher(program).matches()
                ? command.stream()
                        .skip(1)
                        .map(ShellWords.Word::text)
                        .filter(word -> !word.startsWith("-"))
                        .limit(1)
                : Stream.of(BUILD_FILES.getOrDefault(program, program));
    }

    /** A link outside the workspace to a file inside it, such as {@code npm link} puts on the {@code PATH}. */
    private Optional<Path> link() {
        Stream<Path> programs = ShellWords.commands(line).stream()
                .map(command -> command.get(0).text())
                .filter(program -> program.matches("[\\w.-]+"))
                .flatMap(program -> Executables.find(program, environment).stream());
        return Stream.concat(programs, named.paths().stream())
                .filter(path -> Folders.real(path).startsWith(copy().original()))
                .filter(path -> !copy().namesOriginal(path.toString()))
                .findFirst();
    }

    private Relocation copy() {
        return named.copy();
    }
}
