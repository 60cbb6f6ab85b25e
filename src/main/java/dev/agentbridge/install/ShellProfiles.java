package dev.agentbridge.install;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Adds one line to the start-up files of the user's shell. They are edited as bytes and in place, which keeps their
 * encoding and any link to a repository of dotfiles.
 */
record ShellProfiles(Layout layout, InstallRecord record) implements UsersPath {
    /** The files that have our line, each with a note of what an uninstall must take out with it. */
    private static final Section PROFILES = new Section("shell_profiles");

    private static final String MARK = " # added by agent-bridge";

    /** Both lines say $HOME rather than a path, because people share these files between machines. */
    private static final String POSIX_LINE = "case \":$PATH:\" in *\":$HOME/.agent-bridge/bin:\"*) ;;"
            + " *) export PATH=\"$PATH:$HOME/.agent-bridge/bin\" ;; esac" + MARK;

    private static final String FISH_LINE =
            "contains \"$HOME/.agent-bridge/bin\" $PATH; or set -gx PATH $PATH \"$HOME/.agent-bridge/bin\"" + MARK;

    private static final Pattern OUR_LINE = Pattern.compile(
            "(?md)^[ \\t]*(" + Pattern.quote(POSIX_LINE) + "|" + Pattern.quote(FISH_LINE) + ")[ \\t]*\\r?(\\n|\\z)");

    /** The note for a file that we have created. Any other file's note is the line breaks that we put before our line. */
    private static final String CREATED = "created";

    @Override
    public Optional<String> change() {
        List<String> files = files().stream().map(Path::toString).toList();
        return files.isEmpty()
                ? Optional.empty()
                : Optional.of("This adds a line to " + Excerpts.listed(files, "and") + ".");
    }

    @Override
    public boolean wasAdded() throws IOException {
        // People replace these files, so the record alone doesn't show that the line is still there.
        for (Path file : record.paths(PROFILES)) {
            if (Files.isReadable(file) && read(file).orElse("").contains(MARK)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void add(Consumer<Finding> report) {
        for (Path file : files()) {
            String line = file.toString().endsWith(".fish") ? FISH_LINE : POSIX_LINE;
            report.accept(Step.attempt("PATH", "Add this line yourself: " + line, () -> append(file, line))
                    .atWorstAWarning());
        }
    }

    @Override
    public void remove(Consumer<Finding> report) {
        for (Path file : record.paths(PROFILES)) {
            report.accept(Step.attempt("PATH", "Delete the line that ends with" + MARK, () -> takeOut(file))
                    .atWorstAWarning());
        }
    }

    /** Bash reads one file in a login shell, as a Mac's terminal starts, and another in any other terminal. */
    private List<Path> files() {
        Environment environment = layout.environment();
        Path home = environment.userHome();
        String shell = environment.get("SHELL").orElse("sh").replaceFirst(".*/", "");
        return switch (shell) {
            case "bash" ->
                List.of(
                        home.resolve(".bashrc"),
                        Stream.of(".bash_profile", ".bash_login")
                                .map(home::resolve)
                                .filter(Files::exists)
                                .findFirst()
                                .orElse(home.resolve(".profile")));
            case "zsh" -> List.of(environment.path("ZDOTDIR").orElse(home).resolve(".zshrc"));
            case "fish" ->
                List.of(environment
                        .path("XDG_CONFIG_HOME")
                        .orElse(home.resolve(".config"))
                        .resolve("fish/conf.d/agent-bridge.fish"));
            case "sh", "dash", "ash", "ksh", "mksh" -> List.of(home.resolve(".profile"));
            default -> List.of();
        };
    }

    private Finding append(Path file, String line) throws IOException {
        Optional<String> old = read(file);
        String text = old.orElse("");
        if (OUR_LINE.matcher(text).find()) {
            if (record.get(PROFILES, file).isEmpty()) {
                record.put(PROFILES, file, "");
            }
            return Finding.ok("PATH", file + " is up to date");
        }
        requireWritable(file);
        String breaks = text.isEmpty() || text.endsWith("\n") ? "" : "\n";
        if ((text + breaks).endsWith("\\\n")) {
            // The backslash would join our line to the user's last one.
            breaks += "\n";
        }
        record.createParents(file);
        record.put(PROFILES, file, old.isEmpty() ? CREATED : breaks);
        Files.writeString(file, breaks + line + "\n", ISO_8859_1, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        return Finding.ok("PATH", "added a line to " + file);
    }

    private Finding takeOut(Path file) throws IOException {
        String text = read(file).orElse("");
        String rest = OUR_LINE.matcher(text).replaceAll("");
        String note = record.get(PROFILES, file).orElse("");
        // The line breaks that we added stay if the user has written below our line since.
        if (note.isBlank() && !rest.equals(text) && text.endsWith(MARK + "\n") && rest.endsWith(note)) {
            rest = rest.substring(0, rest.length() - note.length());
        }
        if (rest.isEmpty() && note.equals(CREATED)) {
            Files.deleteIfExists(UserFiles.target(file));
        } else if (!rest.equals(text)) {
            requireWritable(file);
            // The file is cut only after the write, so it is never empty, and a full disk can't lose its text.
            try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
                open.write(rest.getBytes(ISO_8859_1));
                open.setLength(rest.length());
            }
        }
        record.remove(PROFILES, file);
        return rest.contains(MARK)
                ? Finding.skipped("PATH", "kept the line in " + file + ", because you have edited it", null)
                : Finding.ok("PATH", file + " no longer has our line");
    }

    private static void requireWritable(Path file) throws IOException {
        if (UserFiles.isReadOnly(file)) {
            throw new IOException(file + " is read-only");
        }
    }

    private static Optional<String> read(Path file) throws IOException {
        return UserFiles.read(file).map(bytes -> new String(bytes, ISO_8859_1));
    }
}
