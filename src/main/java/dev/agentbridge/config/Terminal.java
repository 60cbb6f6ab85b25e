package dev.agentbridge.config;

import dev.agentbridge.text.Screen;
import java.io.InputStream;
import java.io.PrintStream;

/**
 * The process's standard streams. Only {@code Main} touches the real ones.
 *
 * @param out UTF-8 and unbuffered, and a {@link Screen} on a terminal, as {@code err} always is; under a protocol door it carries the protocol and nothing else
 * @param interactive whether a person is watching stderr
 */
public record Terminal(InputStream in, PrintStream out, PrintStream err, boolean interactive) {}
