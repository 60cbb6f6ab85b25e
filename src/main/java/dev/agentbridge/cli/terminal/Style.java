package dev.agentbridge.cli.terminal;

import dev.agentbridge.config.Environment;
import dev.agentbridge.text.Screen;
import java.io.PrintStream;

/**
 * The features of the terminal that we may use.
 *
 * @param live true if a line may be redrawn
 */
public record Style(boolean live, boolean coloured) {
    static final int RED = 31;
    static final int GREEN = 32;
    static final int YELLOW = 33;
    static final int DIM = 2;

    public static Style of(Invocation invocation) {
        Environment environment = invocation.environment();
        boolean live = invocation.terminal().interactive()
                && !environment.get("TERM").orElse("dumb").equals("dumb");
        return new Style(live, live && environment.get("NO_COLOR").isEmpty());
    }

    /** Prints coloured text. Our colour codes bypass the escaping that {@link Screen} does, but the text does not. */
    void print(PrintStream stream, int colour, String text) {
        Screen.behind(stream).print(coloured ? "\u001b[" + colour + "m" : "");
        stream.print(text);
        Screen.behind(stream).print(coloured ? "\u001b[0m" : "");
    }
}
