package dev.agentbridge.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Unicode;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides which directory a request works in. An unusable header is an error, and never falls back to a default. */
record WorkspaceHeader(Path base, Path home) {
    static final String HEADER = "X-Cursor-Workspace";

    /**
     * Returns the directory to work in. Returns null for a read-only request that names none while the base is the root
     * or the home directory. The core then supplies an empty directory.
     */
    @Nullable
    Path choose(List<String> headerValues, Access access) {
        if (headerValues.stream().distinct().count() > 1) {
            throw ApiError.invalid("The request has more than one " + HEADER + " header. Send one.");
        }
        if (!headerValues.isEmpty()) {
            return named(text(headerValues.get(0)));
        }
        if (!Folders.isRootOrHome(base, home)) {
            return base;
        }
        if (access.mayWrite()) {
            throw ApiError.invalid("The proxy's base is " + base + ", which is too broad to write in. Name the"
                    + " project's directory in the " + HEADER + " header; `agent-bridge proxy --print-env` sets it.");
        }
        return null;
    }

    /**
     * Returns the header's value for a directory. A header carries only ASCII reliably and loses trailing spaces, so a
     * path that would be damaged is sent as a URI.
     */
    static String headerValue(Path directory) {
        String path = directory.toString();
        return path.matches("[ -~]*[!-~]") ? path : directory.toUri().toASCIIString();
    }

    private Path named(String value) {
        String shown = HEADER + " is \"" + Excerpts.oneLine(value, 300) + "\", which ";
        Path directory = path(value)
                .flatMap(Folders::existing)
                .orElseThrow(() -> ApiError.invalid(shown + "is not an existing directory."));
        if (!directory.startsWith(base)) {
            throw ApiError.invalid(shown + "is outside " + base + ". Start the proxy with " + ProxySettings.WORKSPACE
                    + " set to a directory that holds it.");
        }
        return directory;
    }

    private Optional<Path> path(String value) {
        if (value.isEmpty()) {
            return Optional.empty();
        }
        try {
            return Optional.of(value.startsWith("file:") ? Path.of(URI.create(value)) : base.resolve(value));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /**
     * Decodes a header, which the server gives us as one character for each byte. curl sends UTF-8, and JavaScript
     * clients send Latin-1.
     */
    private static String text(String header) {
        return Unicode.decode(header.getBytes(ISO_8859_1)).orElse(header);
    }
}
