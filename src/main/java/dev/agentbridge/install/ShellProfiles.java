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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Adds one line to the start-up files of the user's shell. The files are edited as bytes, so their encoding is kept. */
record ShellProfiles(Layout layout, InstallRecord record) implements UsersPath {
    /** The files that have our line, each with what it was like {@link Before}. */
    private static final Section PROFILES = new Section("shell_profiles");

    private static final String MARK = " # added by agent-bridge";

    /** Both lines say $HOME rather than a path, because people share these files between machines. */
    private static final String POSIX_LINE = "case \":$PATH:\" in *\":$HOME/.agent-bridge/bin:\"*) ;;"
            + " *) export PATH=\"$PATH:$HOME/.agent-bridge/bin\" ;; esac" + MARK;

    private static final String FISH_LINE =
            "contains \"$HOME/.agent-bridge/bin\" $PATH; or set -gx PATH $PATH \"$HOME/.agent-bridge/bin\"" + MARK;

    private static final Pattern OUR_LINE = Pattern.compile(
            "(?md)^(" + Pattern.quote(POSIX_LINE) + "|" + Pattern.quote(FISH_LINE) + ")[ \\t]*\\r?(\\n|\\z)");

    /** What an uninstall must know to give the file back as it was. */
    private enum Before {
        MISSING,
        LAST_LINE_UNENDED,
        WHOLE_LINES
    }

    @Override
    public Optional<String> change() {
        List<String> files = files().stream().map(Path::toString).toList();
        return files.isEmpty()
                ? Optional.empty()
                : Optional.of("This adds a line to " + Excerpts.listed(files, "and") + ".");
    }

    @Override
    public boolean wasAdded() {
        return !record.paths(PROFILES).isEmpty();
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
                record.put(PROFILES, file, Before.WHOLE_LINES.name());
            }
            return Finding.ok("PATH", file + " is up to date");
        }
        if (UserFiles.isReadOnly(UserFiles.target(file))) {
            throw new IOException(file + " is read-only");
        }
        boolean unended = !text.isEmpty() && !text.endsWith("\n");
        Before before = old.isEmpty() ? Before.MISSING : unended ? Before.LAST_LINE_UNENDED : Before.WHOLE_LINES;
        record.createParents(file);
        record.put(PROFILES, file, before.name());
        UserFiles.write(file, (text + (unended ? "\n" : "") + line + "\n").getBytes(ISO_8859_1));
        return Finding.ok("PATH", "added a line to " + file);
    }

    private Finding takeOut(Path file) throws IOException {
        String text = read(file).orElse("");
        String rest = OUR_LINE.matcher(text).replaceAll("");
        String before = record.get(PROFILES, file).orElse("");
        // The line break that we added stays if the user has written below our line since.
        if (before.equals(Before.LAST_LINE_UNENDED.name()) && text.endsWith(MARK + "\n") && rest.endsWith("\n")) {
            rest = rest.substring(0, rest.length() - 1);
        }
        if (rest.isEmpty() && before.equals(Before.MISSING.name())) {
            Files.deleteIfExists(UserFiles.target(file));
        } else if (!rest.equals(text)) {
            UserFiles.write(file, rest.getBytes(ISO_8859_1));
        }
        record.remove(PROFILES, file);
        return rest.contains(MARK)
                ? Finding.skipped("PATH", "kept the line in " + file + ", because you have edited it", null)
                : Finding.ok("PATH", file + " no longer has our line");
    }

    private static Optional<String> read(Path file) throws IOException {
        return UserFiles.read(file).map(bytes -> new String(bytes, ISO_8859_1));
    }
}
