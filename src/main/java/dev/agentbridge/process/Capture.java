package dev.agentbridge.process;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Runs a short-lived helper program, such as git, to its end on the caller's thread, and collects its output. */
final class Capture {
    private static final int MAX_STDOUT_BYTES = 16 * 1024 * 1024;
    private static final int MAX_STDERR_BYTES = 64 * 1024;

    private Capture() {}

    static Captured run(ProcessStarter.Child child, byte[] stdin, Duration timeout, Executor threads)
            throws IOException {
        Process process = child.process();
        BoundedBytes stdout = new BoundedBytes();
        HeadAndTail stderr = new HeadAndTail(MAX_STDERR_BYTES);
        Pumps pumps = new Pumps(threads);
        boolean exited = false;
        try {
            pumps.copy(process.getInputStream(), stdout);
            pumps.copy(process.getErrorStream(), stderr);
            StdinWriter input = new StdinWriter(process.getOutputStream(), threads);
            input.send(stdin);
            input.close();
            exited = process.waitFor(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (!exited) {
                child.tree().end(() -> ProcessTree.SHORT_GRACE);
            }
            child.release().run();
        }
        pumps.drain();
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("Interrupted while waiting for a program");
        }
        return new Captured(exited ? process.exitValue() : -1, !exited, stdout.bytes(), stderr.text());
    }

    /** Fails when there is too much output, because a caller could mistake truncated output for the whole. */
    private static final class BoundedBytes extends OutputStream {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private boolean overflowed;

        @Override
        public void write(int oneByte) throws IOException {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public synchronized void write(byte[] chunk, int offset, int length) throws IOException {
            overflowed |= bytes.size() + length > MAX_STDOUT_BYTES;
            checkSize();
            bytes.write(chunk, offset, length);
        }

        synchronized byte[] bytes() throws IOException {
            checkSize();
            return bytes.toByteArray();
        }

        private void checkSize() throws IOException {
            if (overflowed) {
                throw new IOException("The program printed more than 16 MB.");
            }
        }
    }
}
