package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.text.Secrets;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one turn of a transcript, with no buffer that a kill could lose. Pieces of text are joined by rewriting the
 * file's last line in place, which also lets a key that arrives in pieces be recognised. Not thread-safe.
 */
final class TurnWriter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TurnWriter.class);

    /** Bounds the work of each rewrite. */
    private static final int LINE_CHARS = 1536;

    /** So much of a full line moves to the next one, since it may be the start of a key. */
    private static final int CARRIED_CHARS = 512;

    private static final int LONGEST_PRIVATE_KEY = 16 * 1024;

    private final Supplier<Path> name;
    private final Secrets secrets;
    private final StringBuilder text = new StringBuilder();
    private String textKind = "";
    private @Nullable RandomAccessFile file;
    private boolean failed;
    private long lineStart;
    private int lineLength;

    /** The file is named and made at the first write. */
    TurnWriter(Supplier<Path> name, Secrets secrets) {
        this.name = name;
        this.secrets = secrets;
    }

    void add(JsonNode update) {
        endLine();
        writeLine(Updates.hidden(update, secrets));
        endLine();
    }

    void addText(String kind, String piece) {
        if (!kind.equals(textKind)) {
            endLine();
        }
        String all = text.append(piece).toString();
        String hidden = secrets.hide(all);
        // Scanning is the dear part, and the parts of a text without keys have none either.
        UnaryOperator<String> hide = hidden.equals(all) ? part -> part : secrets::hide;
        int cut = all.length() < LINE_CHARS ? 0 : safeCut(all, hidden, hide);
        if (cut > 0) {
            writeLine(Updates.text(kind, hide.apply(all.substring(0, cut))));
            endLine();
            hidden = hide.apply(text.append(all, cut, all.length()).toString());
        }
        textKind = kind;
        writeLine(Updates.text(kind, hidden));
    }

    /** Whether a part of the turn could not be written. */
    boolean failed() {
        return failed;
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** A place near the end that is inside neither a key nor a character; 0 when there is none yet. */
    private static int safeCut(String all, String hidden, UnaryOperator<String> hide) {
        int cut = all.length() - CARRIED_CHARS;
        int privateKey = all.lastIndexOf("-----BEGIN ", cut);
        if (privateKey >= 0 && all.length() - privateKey < LONGEST_PRIVATE_KEY) {
            cut = privateKey;
        }
        for (int step = 1; cut > 0; cut -= step, step *= 2) {
            if (!Character.isLowSurrogate(all.charAt(cut))
                    && hidden.equals(hide.apply(all.substring(0, cut)) + hide.apply(all.substring(cut)))) {
                return cut;
            }
        }
        return 0;
    }

    private void endLine() {
        lineStart += lineLength;
        lineLength = 0;
        text.setLength(0);
    }

    private void writeLine(JsonNode update) {
        if (failed) {
            return;
        }
        try {
            RandomAccessFile out = file != null ? file : create();
            byte[] line = padded(JsonLines.encode(update), lineLength);
            out.seek(lineStart);
            out.write(line);
            lineLength = line.length;
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** Not a channel, which an interrupt would close. */
    private RandomAccessFile create() throws IOException {
        Path path = name.get();
        PrivateFiles.open(path, StandardOpenOption.WRITE).close();
        RandomAccessFile created = new RandomAccessFile(path.toFile(), "rw");
        file = created;
        created.write(JsonLines.encode(Json.object().put("format", RecordFiles.FORMAT)));
        lineStart = created.getFilePointer();
        return created;
    }

    /** A line that became shorter covers its old self with spaces, in the same write. */
    private static byte[] padded(byte[] line, int length) {
        if (line.length >= length) {
            return line;
        }
        byte[] padded = Arrays.copyOf(line, length);
        Arrays.fill(padded, line.length - 1, length - 1, (byte) ' ');
        padded[length - 1] = '\n';
        return padded;
    }

    private void giveUp(IOException cause) {
        failed = true;
        LOG.warn("This turn can't be saved in the session's history: {}", cause.toString());
    }
}
