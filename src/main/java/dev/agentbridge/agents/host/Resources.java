package dev.agentbridge.agents.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** The files that the build packs for the installer. */
public final class Resources {
    private Resources() {}

    public static byte[] read(String name) throws IOException {
        try (InputStream in =
                Objects.requireNonNull(Resources.class.getResourceAsStream("/dev/agentbridge/install/" + name), name)) {
            return in.readAllBytes();
        }
    }

    /** Reads a text with LF line endings. A checkout with CRLF endings would give, for one, a script that no shell runs. */
    public static String script(String name) throws IOException {
        return new String(read(name), UTF_8).replace("\r\n", "\n");
    }
}
