package dev.agentbridge.process;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * A bounded buffer between two threads. Unlike the system pipe that feeds it, it can be closed while a reader is
 * waiting.
 */
final class BoundedPipe extends OutputStream {
    private static final int CAPACITY = 64 * 1024;

    /** This is more than a system pipe can hold. */
    private static final int FINAL_CAPACITY = 2 * 1024 * 1024;

    private final Deque<ByteBuffer> chunks = new ArrayDeque<>();
    private int capacity = CAPACITY;
    private int size;
    private boolean closed;

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        while (size >= capacity && !closed) {
            awaitChange();
        }
        if (!closed && length > 0) {
            chunks.add(ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length)));
            size += length;
            notifyAll();
        }
    }

    /**
     * Raises the capacity, so that all that an ended program left in its pipe fits here, however slow the reader is.
     */
    synchronized void widen() {
        capacity = FINAL_CAPACITY;
        notifyAll();
    }

    /** The reader gets what is buffered and then the end of the stream. Later writes are dropped. */
    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    InputStream reader() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return take(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return take(bytes, offset, length);
            }
        };
    }

    private synchronized int take(byte[] bytes, int offset, int length) throws IOException {
        while (chunks.isEmpty() && !closed) {
            awaitChange();
        }
        ByteBuffer chunk = chunks.peek();
        if (chunk == null) {
            return -1;
        }
        int count = Math.min(length, chunk.remaining());
        chunk.get(bytes, offset, count);
        if (!chunk.hasRemaining()) {
            chunks.remove();
        }
        size -= count;
        notifyAll();
        return count;
    }

    @SuppressWarnings("WaitNotInLoop") // Each caller has the loop.
    private void awaitChange() throws InterruptedIOException {
        try {
            wait();
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }
}
