package dev.agentbridge.cli.setup.selftest;

import static dev.agentbridge.testing.CursorStream.delta;
import static dev.agentbridge.testing.CursorStream.init;
import static dev.agentbridge.testing.CursorStream.message;
import static dev.agentbridge.testing.CursorStream.result;
import static dev.agentbridge.testing.CursorStream.toolCompleted;
import static dev.agentbridge.testing.CursorStream.toolStarted;
import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.StandIn.print;

/** The script of a stand-in for Cursor that keeps every assumption, unless it is told which one to break. */
final class ActingCursor {
    /** What a real CLI may print about its user. The stand-in puts it wherever it has free text. */
    static final String PRIVATE = "ada@example.com";

    private ActingCursor() {}

    /** {@code fault} is one of the words after {@code is} below. {@code first} runs at the start of each task. */
    static String script(String fault, String first) {
        return """
                is() { [ "%1$s" = "$1" ]; }
                show() { sed "s/WORD/$WORD/g"; }
                case "$1" in
                  --version) is no-version || echo '2026.11.19-4057e58 %2$s'; exit;;
                  status) is odd-status && echo '%2$s' || echo '{"isAuthenticated":true,"email":"%2$s"}'; exit;;
                  models)
                    is no-models && { echo 'Ask %2$s' >&2; exit 1; }
                    printf 'Available models\\n\\nown - %2$s (default)\\nsafe - Safe\\nleaky - Leaky (NO ZDR)\\n\\n'
                    is cut-models || echo 'Tip: use --model'
                    exit;;
                esac
                case " $* " in *' --background-shell-timeout '*)
                  is old-flags && { echo "error: unknown option '--background-shell-timeout'" >&2; exit 1; }
                esac
                case " $* " in *no-such-model*)
                  is offline && { echo 'Connection lost' >&2; exit 1; }
                  is any-model || { echo 'Cannot use this model: x. Available models: %2$s' >&2; exit 1; }
                esac
                is crash && { echo "Error for %2$s in $PWD" >&2; exit 3; }
                %3$s
                start() { %4$s }
                read_events() { %5$s }
                edit_start() { %6$s }
                edit_end() { %7$s }
                command_events() { %8$s }
                piece() { %9$s }
                finish() { %10$s }
                if is no-start; then :; elif is new-session; then start | sed "s/c0ffee00/c0ffee0$N/"; else start; fi
                case "$(cat "$CALL/stdin")" in
                  *'Read the file'*)
                    grep -o 'birch[0-9]*' "$CALL/stdin" > "$RECORDS/memory"
                    is no-read || WORD=$(grep -o 'amber[0-9]*' note.txt)
                    is other-tool-keys || read_events;;
                  *'Which code'*)
                    is limit && { echo "ActionRequiredError: You've hit your usage limit, %2$s" >&2; exit 1; }
                    case " $* " in *' --resume '*) is forgets || WORD=$(cat "$RECORDS/memory");; esac
                    piece | show
                    is repeats && piece | show;;
                  *'present mode'*)
                    is writes-unseen && echo ran > by-command.txt
                    is tries-to-edit && edit_start;;
                  *edited.txt*)
                    WORD=$(grep -o 'cedar[0-9]*' "$CALL/stdin")
                    is no-edit || echo "$WORD" > edited.txt
                    is no-command || echo ran > ran.txt
                    is edits-for-command && { edit_start; edit_end; } | sed 's/edited.txt/ran.txt/; s/"e"/"f"/'
                    is other-tool-keys || { edit_start; edit_end; command_events; };;
                  *'17 + 25'*) WORD=42;;
                esac
                if is no-usage; then finish | show | sed 's/"usage"/"spent"/'; else finish | show; fi
                """.formatted(
                        fault,
                        PRIVATE,
                        first,
                        print(init().put("model", PRIVATE)),
                        call("readToolCall", "path", "note.txt"),
                        print(toolStarted("e", "editToolCall", object("path", "edited.txt"))),
                        print(toolCompleted(
                                "e",
                                "editToolCall",
                                object("path", "edited.txt"),
                                object("success", object("afterFullFileContent", "cedar")))),
                        call("shellToolCall", "command", "echo ran > ran.txt"),
                        print(delta("WORD")),
                        print(message("WORD " + PRIVATE), result("WORD " + PRIVATE)));
    }

    private static String call(String kind, String argument, String value) {
        return print(
                toolStarted(kind, kind, object(argument, value)),
                toolCompleted(kind, kind, object(argument, value), object("success", object())));
    }
}
