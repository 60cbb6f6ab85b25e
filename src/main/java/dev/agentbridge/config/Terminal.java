package dev.agentbridge.config;

import dev.agentbridge.text.Screen;
import java.io.InputStream;
import java.io.PrintStream;

/**
 * The process's standard streams. Only {@code Main} touches the real ones.
 *
 * @param out writes UTF-8 and is unbuffered. It is a {@link Screen} when it goes to a terminal. When the server speaks
 *     a protocol on stdio, it carries that protocol and nothing else
 * @param err is always a {@link Screen}
 * @param interactive true if a person is watching stderr
 */
public record Terminal(InputStream in, PrintStream out, PrintStream err, boolean interactive) {}
