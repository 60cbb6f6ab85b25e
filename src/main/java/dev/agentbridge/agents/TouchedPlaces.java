package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Visits;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files and folders that an agent or a conversation has read, searched, edited or named in a command. */
public final class TouchedPlaces {
    private static final int LONGEST_PATH = 4096;
    private static final int MOST_FILES = 20_000;
    private static final int MOST_TEXT_BYTES = 1 << 20;
    private static final int DEEPEST_ARGUMENT = 4;
    private static final int MOST_FOLDERS_ENTERED = 4;

    /** The arguments of tools that hold what is written or shown, and not where the tool looks. */
    private static final Set<String> CONTENT = Set.of(
            "activeForm",
            "content",
            "contents",
            "description",
            "edits",
            "new_source",
            "new_string",
            "old_string",
            "plan",
            "prompt",
            "questions",
            "subject",
            "todos");

    /** The arguments that hold what a search looks for. They name a place only when they are globs. */
    private static final Set<String> SOUGHT = Set.of("pattern", "query");

    /** Matches the job id in one of our receipts. */
    private static final Pattern JOB = Pattern.compile("job_id\\W{1,5}([0-9a-z]++-[0-9a-z]++)");

    /**
     * A search prints each file's path at the start of a line. This matches only absolute paths and those that start
     * with {@code ..}, because the others are inside the directory and add nothing new.
     */
    private static final Pattern PRINTED_PATH = Pattern.compile("(?:/|\\.\\.[/\\\\]|[A-Za-z]:\\\\)[^:\n\r]{1,1000}");

    private static final Pattern RELATIVE_PATH = Pattern.compile("[\\w.-]++/[^:\n\r]{1,1000}");

    private static final Pattern WILDCARD = Pattern.compile("[^\\s*?{]*+[*?{]");
    private static final Pattern WILDCARD_FOR_FOLDERS = Pattern.compile(WILDCARD + "\\S*/");

    /** The groups are the folder, which may be empty, and the name. */
    private static final Pattern NAME_WITH_WILDCARD =
            Pattern.compile("(?<!\\S)([\\w./~-]*/|)([\\w.-]*+\\*[\\w.*-]*+)(?![^\\s;|&)])");

    private final Environment environment;
    private final Set<Path> folders = new LinkedHashSet<>();
    private final Set<Path> files = new LinkedHashSet<>();
    private final Set<Path> searched = new LinkedHashSet<>();
    private final Set<Path> spelledOut = new HashSet<>();

    private final Set<String> jobs = new LinkedHashSet<>();
    private final Set<Path> earlierConversations = new LinkedHashSet<>();
    private final ShownFiles shown;
    private final Deque<Path> foldersEntered = new ArrayDeque<>();

    /** The words already handled, so that the disk is not asked about the same word twice. */
    private final Set<String> seen = new HashSet<>();

    private Path directory;

    public TouchedPlaces(Path directory, Environment environment) {
        this.directory = directory;
        this.environment = environment;
        this.shown = new ShownFiles(written -> resolve(written, this.directory));
    }

    public Visits visits() {
        return new Visits(
                List.copyOf(folders),
                searched.stream()
                        .filter(folder -> Folders.upFrom(folder).skip(1).noneMatch(searched::contains))
                        .toList());
    }

    /** Returns the files under the paths by which they were named, so some may be links. */
    public Set<Path> files() {
        return files;
    }

    /** Returns the ids of our own jobs whose receipts or answers the agent or the conversation read. */
    public Set<String> jobs() {
        return jobs;
    }

    /** Records the file of a conversation whose findings this one began with. */
    public void beganFrom(String conversationFile) {
        resolve(conversationFile, directory).ifPresent(earlierConversations::add);
    }

    public Set<Path> earlierConversations() {
        return earlierConversations;
    }

    public Set<ShownFiles.Shown> shown() {
        return shown.all();
    }

    /** True if something in that folder was named by its absolute path. */
    public boolean spellsOut(Path folder) {
        return spelledOut.stream().anyMatch(named -> named.startsWith(folder));
    }

    /** Records a change of working directory. Later relative paths start at this folder. */
    public void workedIn(String folder) {
        resolve(folder, directory).ifPresent(path -> directory = path);
        path(folder);
    }

    public void path(String written) {
        note(written, directory, false);
    }

    /**
     * Records the places in the arguments of a call to any tool. {@code searches} is true if the tool reads whole
     * trees.
     */
    public void toolCall(JsonView arguments, boolean searches) {
        arguments(arguments, searches, 0);
        if (searches && arguments.names().stream().noneMatch(name -> name.matches("(?i)paths?|.*director(y|ies)"))) {
            note(".", directory, true);
        }
        String file = arguments.firstText("file_path", "path").excerpt();
        showed(file, arguments.get("old_string"));
        shown.written(file, arguments.firstText("new_string", "content", "contents"));
    }

    /** Records a command that ran in a directory of its own, and what it printed. */
    public void ranIn(String folder, JsonView command, JsonView output) {
        Path usual = directory;
        workedIn(folder);
        toolCall(command, false);
        printed(output);
        StringJoiner words = new StringJoiner(" ");
        command.forEachElement(word -> words.add(word.excerpt()));
        showedBy(words.toString(), output);
        directory = usual;
    }

    /** Records the places in a text that is a path, a command or a step's title. */
    public void mentionedIn(String text) {
        note(text, directory, false);
        // A step's title is a verb and then a path, in which spaces are not quoted.
        note(text.substring(text.indexOf(' ') + 1), directory, false);
        new ShellPaths(this, List.of(directory), 0).read(text);
    }

    /** Records the files that a command's wildcards stand for, as in {@code cat hr/*.csv}. It lists their folders. */
    public void matchedIn(String command) {
        for (Matcher word = NAME_WITH_WILDCARD.matcher(command); word.find(); ) {
            String glob = word.group(2);
            Path folder = resolve(word.group(1) + ".", directory).orElse(directory);
            try (DirectoryStream<Path> matches = Files.newDirectoryStream(folder, glob)) {
                for (Path file : matches) {
                    // A shell's wildcard passes over hidden files.
                    if (glob.startsWith(".")
                            || !String.valueOf(file.getFileName()).startsWith(".")) {
                        path(file.normalize().toString());
                    }
                }
            } catch (IOException | DirectoryIteratorException noSuchFolder) {
                // The shell would have found nothing there either.
            }
        }
    }

    /** Records the places in a text of unknown syntax. They count as named, but never as searched. */
    public void namedIn(String text) {
        ShellPaths.anyPathsIn(text).forEach(this::path);
    }

    /**
     * Records the files and jobs that a command or a search names in its output, which is a string or a list of blocks.
     */
    public void printed(JsonView output) {
        texts(output, MOST_TEXT_BYTES).forEach(this::printed);
    }

    public void printed(String output) {
        // Trying a pattern on every line would be most of the cost of reading a long conversation.
        output.lines().filter(line -> line.contains("/") || line.contains("\\")).forEach(this::printedLine);
        jobsIn(output);
    }

    /** Records the jobs that a tool's result names, in case the tool is one of ours. */
    public void receipt(JsonView result) {
        texts(result, MOST_TEXT_BYTES).forEach(this::jobsIn);
    }

    public void showed(String written, JsonView content) {
        shown.read(written, content);
    }

    public void showedBy(String command, JsonView output) {
        shown.printed(command, output);
    }

    /** A command has changed to this folder, so the paths that it prints may start there. */
    void changedTo(Path folder) {
        if (!folder.startsWith(directory)) {
            foldersEntered.remove(folder);
            foldersEntered.addFirst(folder);
            if (foldersEntered.size() > MOST_FOLDERS_ENTERED) {
                foldersEntered.removeLast();
            }
        }
    }

    private void printedLine(String line) {
        Matcher path = PRINTED_PATH.matcher(line);
        if (path.lookingAt()) {
            path(path.group());
        } else if (!foldersEntered.isEmpty() && path.usePattern(RELATIVE_PATH).lookingAt()) {
            String relative = path.group();
            foldersEntered.stream()
                    .filter(folder -> new File(folder.toFile(), relative).exists()
                            && !new File(directory.toFile(), relative).exists())
                    .forEach(folder -> note(relative, folder, false));
        }
    }

    private void jobsIn(String text) {
        if (text.contains("job_id")) {
            JOB.matcher(text).results().forEach(receipt -> jobs.add(receipt.group(1)));
        }
    }

    static List<String> texts(JsonView content, int mostBytes) {
        List<String> texts = new ArrayList<>(List.of(content.textOr("", mostBytes)));
        content.forEachElement(block -> texts.add(block.get("text").textOr("", mostBytes)));
        return texts.stream().filter(text -> !text.isEmpty()).toList();
    }

    private void arguments(JsonView value, boolean searches, int depth) {
        if (value.isText()) {
            String text = value.textOr("", MOST_TEXT_BYTES);
            note(text, directory, searches);
            mentionedIn(text);
        } else if (depth < DEEPEST_ARGUMENT) {
            value.forEachElement(element -> arguments(element, searches, depth + 1));
            for (String name : value.names()) {
                JsonView argument = value.get(name);
                if (name.equals("job_id")) {
                    jobs.add(argument.word());
                } else if (searches && SOUGHT.contains(name)) {
                    Stream.of(argument.excerpt()).filter(WILDCARD.asPredicate()).forEach(this::path);
                } else if (!CONTENT.contains(name)) {
                    arguments(argument, searches, depth + 1);
                }
            }
        }
    }

    void note(String written, Path base, boolean searches) {
        if (seen.size() > MOST_FILES) {
            seen.clear();
        }
        if (written.length() > LONGEST_PATH || !seen.add(searches + "\0" + base + "\0" + written)) {
            return;
        }
        Path path = resolve(written, base).orElse(null);
        if (path == null) {
            return;
        }
        // The file may be gone, or its name may be a pattern, so the nearest folder that exists stands for it.
        Path existing = Folders.upFrom(path).filter(Files::exists).findFirst().orElse(path);
        Path real = Folders.real(existing);
        boolean isFolder = Files.isDirectory(real);
        Path folder = isFolder ? real : Objects.requireNonNullElse(real.getParent(), real);
        folders.add(folder);
        if (path.toString().equals(written)) {
            spelledOut.add(folder);
        }
        if (!isFolder && files.size() < MOST_FILES) {
            files.add(existing);
        }
        boolean reachesBelow = existing.equals(path)
                ? searches
                : (searches ? WILDCARD : WILDCARD_FOR_FOLDERS).matcher(written).lookingAt();
        // A search of the whole disk counts only for the paths that it printed, since checking every folder for rules
        // would take minutes.
        if (isFolder && real.getParent() != null && reachesBelow) {
            searched.add(real);
        }
    }

    /** Reads a path from the folder in which the agent works now. */
    public Optional<Path> resolve(String written) {
        return resolve(written, directory).map(Path::normalize);
    }

    /** A path that starts with two slashes is left out, because looking at it would ask the network on Windows. */
    Optional<Path> resolve(String written, Path base) {
        if (written.isBlank() || written.contains("\n") || written.startsWith("//") || written.startsWith("\\\\")) {
            return Optional.empty();
        }
        try {
            if (written.startsWith("file:///")) {
                return Optional.of(Path.of(URI.create(written.replace(" ", "%20"))));
            }
            return Optional.of(environment.resolve(written.replaceFirst("^\\$\\{?HOME\\b}?", "~"), base));
        } catch (Refusal | IllegalArgumentException notAPath) {
            return Optional.empty();
        }
    }
}
