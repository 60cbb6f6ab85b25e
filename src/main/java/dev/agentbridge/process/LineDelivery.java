package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IORunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes a program's lines of output to a handler. If the handler fails, only that line is lost. Reading must go on, or
 * the program would block on a full pipe.
 */
final class LineDelivery implements LineReader.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(LineDelivery.class);
    private static final int MAX_LINE_BYTES = 16 * 1024 * 1024;

    private final LineReader.Handler handler;
    private volatile boolean abandoned;
    private boolean warned;

    LineDelivery(LineReader.Handler handler) {
        this.handler = handler;
    }

    void readAll(InputStream in) {
        while (true) {
            try {
                LineReader.read(in, MAX_LINE_BYTES, this);
                return;
            } catch (OutOfMemoryError e) {
                tooLong("");
            } catch (IOException e) {
                warn(e);
                return;
            }
        }
    }

    /** Drops the lines that the handler has not received yet. */
    void abandon() {
        abandoned = true;
    }

    @Override
    public void line(byte[] bytes, int offset, int length) {
        deliver(() -> {
            try {
                handler.line(bytes, offset, length);
            } catch (OutOfMemoryError e) {
                tooLong(new String(bytes, offset, Math.min(length, 1024), UTF_8));
            }
        });
    }

    @Override
    public void tooLong(String head) {
        deliver(() -> handler.tooLong(head));
    }

    private void deliver(IORunnable call) {
        try {
            if (!abandoned) {
                call.run();
            }
        } catch (IOException | RuntimeException | Error e) {
            warn(e);
        }
    }

    private void warn(Throwable failure) {
        if (!warned) {
            warned = true;
            LOG.warn("Skipped a line of output that could not be handled", failure);
        }
    }
}
