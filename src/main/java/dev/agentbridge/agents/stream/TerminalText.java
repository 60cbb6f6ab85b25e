package dev.agentbridge.agents.stream;

import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.util.regex.Pattern;

/** Prepares the text that a CLI prints for people, for use in an error message. */
public final class TerminalText {
    private static final Pattern CONTROL = Pattern.compile(
            "\\e\\[[0-?]*+[ -/]*+[@-~]|\\e\\][^\\a\\e\\n]*+(?:\\a|\\e\\\\)?|[\\p{Cntrl}&&[^\\n\\r\\t]]");
    private static final int END_CHARS = 1000;

    private TerminalText() {}

    /** Returns the text without colours, cursor movements or other control characters. */
    public static String plain(String text) {
        return CONTROL.matcher(text).replaceAll("");
    }

    /** Hides keys, and shortens a long text to its start and its end, since CLIs put the cause at one or the other. */
    public static String ends(String text) {
        // Keys are hidden before the text is cut, because a later redaction would not recognise half a key.
        String safe = Redaction.hideKeys(text);
        return safe.length() <= 2 * END_CHARS
                ? safe
                : Excerpts.head(safe, END_CHARS) + "\n" + Excerpts.tail(safe, END_CHARS);
    }
}
