package dev.agentbridge.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/** The secret that clients present: the user's own, or one that is generated once and kept in an owner-only file. */
final class ProxyToken {
    static final String VARIABLE = "CURSOR_BRIDGE_API_KEY";

    private ProxyToken() {}

    static String obtain(Environment environment) {
        String token = environment.get(VARIABLE).orElseGet(() -> stored(file(environment)));
        if (!token.matches("[ -~]+")) {
            throw new Refusal("The proxy's token holds characters that an HTTP header can't carry. Set " + VARIABLE
                    + " to printable ASCII, or unset it and delete " + file(environment) + ".");
        }
        return token;
    }

    private static Path file(Environment environment) {
        return environment.stateDirectory().resolve("proxy").resolve("token");
    }

    private static String stored(Path file) {
        try {
            Optional<String> token = read(file);
            return token.isPresent() ? token.get() : create(file);
        } catch (IOException e) {
            throw new Refusal("Can't keep the proxy's token in " + file + " (" + e + "). Make that directory"
                    + " writable, or set " + VARIABLE + ".");
        }
    }

    /**
     * Creates the token under a lock. A proxy and {@code --print-env} often start together, and both must end up with
     * the same token.
     */
    private static String create(Path file) throws IOException {
        FileMutex lock = FileMutex.acquire(file.resolveSibling("token.lock"), new Cancellation(), () -> {})
                .orElseThrow(() -> new IOException("interrupted"));
        try (lock) {
            Optional<String> token = read(file);
            if (token.isPresent()) {
                return token.get();
            }
            byte[] secret = new byte[32];
            new SecureRandom().nextBytes(secret);
            String fresh = HexFormat.of().formatHex(secret);
            PrivateFiles.replace(file, (fresh + "\n").getBytes(UTF_8));
            return fresh;
        }
    }

    private static Optional<String> read(Path file) throws IOException {
        try {
            return Optional.of(Unicode.decode(Files.readAllBytes(file))
                            .orElseThrow(
                                    () -> new Refusal(file + " is not UTF-8 text. Delete it, and a new token is made."))
                            .strip())
                    .filter(token -> !token.isEmpty());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }
}
