package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.nio.file.Path;
import java.util.List;

/**
 * Two folders that hold the same files, such as a workspace and its copy. A hook may know a file by either path, so we
 * run the hook once with each, and the stricter result counts.
 */
record Respelling(Path from, Path to) {
    /**
     * This script takes a {@code sed} program that turns {@code from} into {@code to}, one that does the reverse, and
     * then the hook's command line.
     */
    private static final String ASK_TWICE = """
            there=$1 back=$2
            shift 2
            call=$(cat)
            respelt=$(printf '%s\\n' "$call" | LC_ALL=C sed "$there") || exit 2
            first=$(printf '%s\\n' "$call" | "$@")
            code=$?
            says() { printf '%s' "$1" | LC_ALL=C tr -d ' \\t\\r\\n' | LC_ALL=C grep -Eq "$2"; }
            if [ "$code" != 2 ] && [ "$respelt" != "$call" ]; then
              second=$(printf '%s\\n' "$respelt" | "$@")
              [ $? = 2 ] && exit 2
              for verdict in '"(permissionDecision|decision)":"(deny|block)"|"continue":false' \\
                  '"permissionDecision":"ask"' '"updated[A-Za-z]*":'; do
                says "$first" "$verdict" && break
                if says "$second" "$verdict"; then
                  printf '%s\\n' "$second" | LC_ALL=C sed "$back" || exit 2
                  exit 0
                fi
              done
            fi
            printf '%s' "$first"
            exit "$code"
            """;

    /** Returns the arguments to put before the hook's command line. */
    List<String> prefix() {
        return List.of("/bin/sh", "-c", ASK_TWICE, "sh", substitution(from, to), substitution(to, from));
    }

    private static String substitution(Path old, Path replacement) {
        return "s/" + inJson(old).replaceAll("[\\\\/.*^$\\[]", "\\\\$0") + "/"
                + inJson(replacement).replaceAll("[\\\\/&]", "\\\\$0") + "/g";
    }

    private static String inJson(Path path) {
        return new String(JsonStringEncoder.getInstance().quoteAsString(path.toString()));
    }
}
