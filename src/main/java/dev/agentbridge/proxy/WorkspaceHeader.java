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

/** Decides which directory a request works in. It never falls back from a header that it can't use. */
record WorkspaceHeader(Path base, Path home) {
    static final String HEADER = "X-Cursor-Workspace";

    /** Null when the base is too broad to read in, which makes the core supply an empty directory. */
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

    /** A header can carry only ASCII reliably, and loses spaces at its end, so other paths travel as URIs. */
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

    /** The server gives one character for each byte. curl sends UTF-8, and JavaScript clients send Latin-1. */
    private static String text(String header) {
        return Unicode.decode(header.getBytes(ISO_8859_1)).orElse(header);
    }
}
