package dev.agentbridge.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HexFormat;

/**
 * A stream for output that people read. It shows each control character as text, such as {@code ^[}, so that the
 * terminal doesn't act on it. Text from agents, files and checks is all printed here, and an escape code in it could
 * hide a line or rewrite one of ours.
 */
public final class Screen extends PrintStream {
    private final PrintStream raw;

    public Screen(PrintStream raw) {
        super(new Escaper(raw), true, UTF_8);
        this.raw = raw;
    }

    /** Returns the underlying stream, which escapes nothing, for our own colours and cursor movements. */
    public static PrintStream behind(PrintStream stream) {
        return stream instanceof Screen screen ? screen.raw : stream;
    }

    @Override
    public boolean checkError() {
        return raw.checkError();
    }

    private static final class Escaper extends OutputStream {
        /** In UTF-8, the control characters from U+0080 to U+009F start with this byte. */
        private static final int HIGH_LEAD = 0xC2;

        private final PrintStream raw;

        /**
         * The previous byte, if its meaning depends on the next one and so it has not been written yet. Otherwise 0.
         */
        private int held;

        Escaper(PrintStream raw) {
            this.raw = raw;
        }

        @Override
        public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            ByteArrayOutputStream shown = new ByteArrayOutputStream(length);
            for (int i = offset; i < offset + length; i++) {
                show(bytes[i] & 0xFF, shown);
            }
            raw.writeBytes(shown.toByteArray());
        }

        private void show(int b, ByteArrayOutputStream shown) {
            int before = held;
            held = b == '\r' || b == HIGH_LEAD ? b : 0;
            if (before == HIGH_LEAD && b >= 0x80 && b < 0xA0) {
                shown.writeBytes(
                        ("<U+00" + HexFormat.of().withUpperCase().toHexDigits((byte) b) + ">").getBytes(UTF_8));
                return;
            }
            if (before == '\r' && b != '\n') {
                shown.writeBytes("^M".getBytes(UTF_8));
            } else if (before != 0) {
                shown.write(before);
            }
            if (held == 0 && ((b < ' ' && b != '\n' && b != '\t') || b == 0x7F)) {
                shown.write('^');
                shown.write(b ^ 0x40);
            } else if (held == 0) {
                shown.write(b);
            }
        }
    }
}
