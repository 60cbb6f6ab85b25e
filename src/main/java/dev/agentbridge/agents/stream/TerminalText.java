package dev.agentbridge.agents.stream;

import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.util.regex.Pattern;

/** What a CLI prints for people, made fit for an error message. */
public final class TerminalText {
    private static final Pattern CONTROL = Pattern.compile(
            "\\e\\[[0-?]*+[ -/]*+[@-~]|\\e\\][^\\a\\e\\n]*+(?:\\a|\\e\\\\)?|[\\p{Cntrl}&&[^\\n\\r\\t]]");
    private static final int END_CHARS = 1000;

    private TerminalText() {}

    /** Without colours, cursor movements or other control characters. */
    public static String plain(String text) {
        return CONTROL.matcher(text).replaceAll("");
    }

    /** The start and the end, since CLIs put the cause at one or the other. */
    public static String ends(String text) {
        // Half a key would get past a later redaction.
        String safe = Redaction.hideKeys(text);
        return safe.length() <= 2 * END_CHARS
                ? safe
                : Excerpts.head(safe, END_CHARS) + "\n" + Excerpts.tail(safe, END_CHARS);
    }
}
