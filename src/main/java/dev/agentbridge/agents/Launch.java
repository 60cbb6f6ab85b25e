package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.stream.StreamDecoder;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Supervision;
import java.io.OutputStream;
import org.apache.commons.io.function.IOConsumer;

/**
 * Everything that one run needs from its vendor.
 *
 * @param input writes the task, which is always sent on stdin. It writes to a stream because the attached images may be
 *     too large to copy in memory
 * @param interactive keeps stdin open for the decoder's replies until the turn is over
 */
public record Launch(
        Command command,
        IOConsumer<OutputStream> input,
        boolean interactive,
        Supervision supervision,
        StreamDecoder decoder) {
    public static final int STDERR_BYTES = 128 * 1024;
    public static final Supervision SPARING_NONE = new Supervision(STDERR_BYTES, false, commandLine -> false);

    public Launch(Command command, String input, boolean interactive, Supervision supervision, StreamDecoder decoder) {
        this(command, stdin -> stdin.write(input.getBytes(UTF_8)), interactive, supervision, decoder);
    }
}
