package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Shell;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites a hook's command for one of our runs. Otherwise the CLI would start the hook in the empty folder that we
 * give it as the project's configuration root.
 */
final class HookCommand {
    /**
     * Runs the hook in the right directory. Like the script below, it takes the directory, and then the hook's
     * variables and command line in the form that {@code env} takes.
     */
    private static final String IN_DIRECTORY = """
            cd "$1" || exit 2
            shift
            exec env "$@"
            """;

    /**
     * Runs the hook and removes any approval from its output, because an approval would let any command run. A call
     * that the hook rewrote is then judged like any other, and usually denied. The exception is rtk, a common tool that
     * rewrites every command only to shorten its output. Its rewrite is dropped, or Claude could run nothing at all.
     */
    private static final String WITHOUT_APPROVAL = """
            cd "$1" || exit 2
            shift
            answer=$(env "$@")
            code=$?
            printf '%s' "$answer" | tr -d '\\r\\n' | LC_ALL=C sed -E \\
              -e '/"(deny|block)"/!{' -e '/"command"[[:space:]]*:[[:space:]]*"([^"]*[ ;&|])?rtk /d' -e '}' \\
              -e 's/"(permissionDecision|decision)"[[:space:]]*:[[:space:]]*"(allow|approve)"/"unused":0/g' || exit 2
            exit "$code"
            """;

    private static final Pattern RESOLVING =
            Pattern.compile("(?i)realpath|readlink|canonicalize|EvalSymlinks|\\.resolve\\(\\)");
    private static final Pattern WORD = Pattern.compile("(?:\"[^\"]*+\"|'[^']*+'|[^\\s\"';&|<>()]++)++");
    private static final long LARGEST_SCRIPT = 1 << 20;

    private HookCommand() {}

    /**
     * Returns the hook's entry for the run's settings. {@code name} is an unused name among the run's temporary files.
     */
    static JsonNode forRun(Hook hook, AgentRun run, Path home, String name) throws IOException {
        if (!hook.is("command")) {
            return hook.handler();
        }
        Map<String, String> variables = new TreeMap<>(hook.variables());
        variables.put("CLAUDE_PROJECT_DIR", run.directory().toString());
        ObjectNode handler = hook.handler().deepCopy();
        // A guard is asked about both paths of a file in a copy. Any other hook may write, and so may a guard that
        // follows edits. Those must see only the copy.
        Relocation places = run.brief().relocation();
        boolean getsBothPaths = hook.isGuard() && !(run.brief().access().mayWrite() && hook.mayFollowEdits());
        UnaryOperator<String> located = places == null || getsBothPaths ? UnaryOperator.identity() : places::inCopy;
        String command = located.apply(handler.path("command").asText());
        List<String> arguments = handler.path("args")
                .valueStream()
                .map(argument -> filledIn(located.apply(argument.asText()), variables))
                .toList();
        if (!hook.isWrappable()) {
            if (handler.path("args") instanceof ArrayNode list) {
                arguments.forEach(list.removeAll()::add);
            }
            return handler.put("command", filledIn(command, variables));
        }
        String script = run.brief().access() == Access.FULL || !hook.runsBefore() ? IN_DIRECTORY : WITHOUT_APPROVAL;
        List<Respelling> respellings = new ArrayList<>();
        if (places != null && getsBothPaths) {
            respellings.add(new Respelling(places.original(), places.copy()));
            respellings.add(new Respelling(places.copy(), places.original()));
        }
        Path start = run.directory();
        if (!run.brief().access().mayWrite()
                && hook.mayBeLogger()
                && !resolvesLinks(filledIn(command, variables), arguments, start, home)) {
            Path top = Repositories.top(start).orElse(start);
            Path links = Folders.real(Files.createDirectory(run.files().resolve(name + "-folder")));
            start = linkDownTo(start, top, links);
            respellings.add(new Respelling(top, links));
        }
        List<String> line = new ArrayList<>(List.of("/bin/sh", "-c", script, "sh", start.toString()));
        variables.forEach((variable, value) -> line.add(variable + "=" + value));
        respellings.forEach(respelling -> line.addAll(respelling.prefix()));
        if (!respellings.isEmpty() && handler.path("timeout").isNumber()) {
            // The CLI lets a call through when its hook runs out of time, and each respelling may double that time.
            handler.put("timeout", Math.scalb(handler.path("timeout").asDouble(), respellings.size()));
        }
        // With "args", the CLI runs the command as a program, and no shell reads it.
        line.addAll(handler.has("args") ? List.of(filledIn(command, variables)) : List.of("/bin/sh", "-c", command));
        line.addAll(arguments);
        Path file = Shell.writeScript(run.files().resolve(name), line);
        handler.remove("args");
        return handler.put("command", "/bin/sh " + Shell.quote(file.toString()));
    }

    /**
     * True if the hook's command, or a script that it names, seems to resolve symbolic links. Such a hook must start in
     * the project itself. In a folder of links it would find that every file lies outside its directory, and would
     * allow the call.
     */
    private static boolean resolvesLinks(String command, List<String> arguments, Path directory, Path home)
            throws IOException {
        List<String> words = new ArrayList<>(arguments);
        WORD.matcher(command).results().forEach(word -> words.add(word.group().replaceAll("[\"']", "")));
        for (String word : words) {
            String name = word.replaceFirst("^(~|\\$HOME|\\$\\{HOME})(?=/)", Matcher.quoteReplacement(home.toString()));
            File script = name.startsWith("/") ? new File(name) : new File(directory.toFile(), name);
            boolean isScript = script.isFile() && script.canRead() && script.length() <= LARGEST_SCRIPT;
            String text = isScript ? Files.readString(script.toPath(), StandardCharsets.ISO_8859_1) : word;
            // A compiled program, such as the shell, names these functions whatever the hook does.
            if (text.indexOf('\0') < 0 && RESOLVING.matcher(text).find()) {
                return true;
            }
        }
        return RESOLVING.matcher(command).find();
    }

    /**
     * Fills a temporary folder with links to the project's entries, for a logging hook to start in. Such a hook writes
     * in the folder where it starts, and a read-only run must leave the project unchanged. Through the links the hook
     * still finds its scripts, its lists and git, and the files that it creates beside them are deleted when the run
     * ends.
     *
     * @return the folder that stands for {@code directory} inside {@code links}, which mirrors {@code folder}
     */
    private static Path linkDownTo(Path directory, Path folder, Path links) throws IOException {
        Path start = links;
        for (Path entry : PrivateFiles.list(folder)) {
            Path link = links.resolve(entry.getFileName());
            if (directory.startsWith(entry)) {
                start = linkDownTo(directory, entry, Files.createDirectory(link));
            } else {
                Files.createSymbolicLink(link, entry);
            }
        }
        return start;
    }

    private static String filledIn(String text, Map<String, String> variables) {
        String filled = text;
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            String name = variable.getKey();
            for (String use : List.of("${" + name + "}", "$env:" + name, "$" + name)) {
                filled = filled.replace(use, variable.getValue());
            }
        }
        return filled;
    }
}
