package dev.agentbridge.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.process.Executables;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where the vendors' CLIs are on this machine. */
record Clis(Optional<Path> cursor, Optional<Path> claude) {
    /** Where their own installers put them, which a fresh shell may not have on its PATH yet. */
    private static final List<String> USUAL_PLACES = List.of("~/.local/bin/", "~/.claude/local/");

    private static final Pattern INTERPRETER = Pattern.compile("#! ?\\S*/env +(?:-S +)?([\\w.-]+)");

    private static final String CURSOR = "cursor-agent";
    private static final String CLAUDE = "claude";

    static Clis find(Environment environment, InstallRecord record) {
        return new Clis(
                find("CURSOR_AGENT_BIN", CURSOR, environment, record),
                find("CLAUDE_CLI_PATH", CLAUDE, environment, record));
    }

    /** So that an upgrade from a shell that lacks the variable doesn't lose a CLI in an unusual place. */
    void remember(InstallRecord record) throws IOException {
        if (cursor.isPresent()) {
            record.put(Section.CLIS, cursor.get(), CURSOR);
        }
        if (claude.isPresent()) {
            record.put(Section.CLIS, claude.get(), CLAUDE);
        }
    }

    /** The editor counts too, since it can ask Claude without Cursor's CLI. */
    boolean hasCursor(Layout layout) {
        return cursor.isPresent() || Files.isDirectory(layout.cursorDirectory());
    }

    /** The PATH that they need: an npm shim starts with {@code #!/usr/bin/env node}. */
    List<String> interpreterDirectories(Environment environment) {
        return Stream.concat(cursor.stream(), claude.stream())
                .flatMap(cli -> interpreterOf(cli).stream())
                .flatMap(name -> Executables.find(name, environment).stream())
                .map(interpreter -> String.valueOf(interpreter.getParent()))
                .distinct()
                .toList();
    }

    /** Links stay unresolved, since both CLIs update themselves by moving one. */
    private static Optional<Path> find(String variable, String name, Environment environment, InstallRecord record) {
        List<String> places = new ArrayList<>(List.of(name));
        USUAL_PLACES.forEach(place -> places.add(place + name));
        record.paths(Section.CLIS).stream()
                .filter(path -> record.get(Section.CLIS, path).equals(Optional.of(name)))
                .forEach(path -> places.add(path.toString()));
        Stream<String> candidates = environment.get(variable).map(Stream::of).orElseGet(places::stream);
        return candidates
                .flatMap(candidate -> Executables.find(candidate, environment).stream())
                .findFirst();
    }

    private static Optional<String> interpreterOf(Path script) {
        try (InputStream in = Files.newInputStream(script)) {
            Matcher line = INTERPRETER.matcher(new String(in.readNBytes(256), UTF_8));
            return line.lookingAt() ? Optional.of(line.group(1)) : Optional.empty();
        } catch (IOException e) {
            // A program that can be run but not read is no script.
            return Optional.empty();
        }
    }
}
