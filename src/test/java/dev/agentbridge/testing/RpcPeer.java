package dev.agentbridge.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** The client's end of newline-delimited JSON-RPC with a child process. A line that isn't JSON fails the test. */
public final class RpcPeer {
    private final Process process;
    private final OutputStream stdin;
    private final Path stderr;
    private final Thread reader;
    private final List<String> strayLines = new CopyOnWriteArrayList<>();
    private final List<JsonNode> received = Collections.synchronizedList(new ArrayList<>());
    private final AtomicInteger lastId = new AtomicInteger();

    public RpcPeer(Sandbox sandbox, ProcessBuilder builder) {
        stderr = sandbox.root().resolve("stderr-" + UUID.randomUUID());
        process = sandbox.start(builder.redirectError(stderr.toFile()));
        stdin = process.getOutputStream();
        reader = reading(process.getInputStream());
    }

    /** Such a peer has no process, and no stderr of its own. */
    RpcPeer(ServerHere server) {
        stderr = null;
        process = null;
        stdin = server.stdin();
        reader = reading(server.stdout());
    }

    private Thread reading(InputStream stdout) {
        Thread thread = new Thread(() -> read(stdout), "rpc-peer");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public Process process() {
        return process;
    }

    /** Sends a request and returns its id. */
    public int send(String method, JsonNode params) {
        int id = lastId.incrementAndGet();
        write(Jsons.object("jsonrpc", "2.0", "id", id, "method", method, "params", params) + "\n");
        return id;
    }

    /** The whole response, with {@code result} or {@code error}. */
    public JsonNode response(int id) {
        return next(
                "the response to " + id,
                message -> !message.has("method") && message.path("id").asInt(-1) == id);
    }

    public JsonNode request(String method, JsonNode params) {
        return response(send(method, params));
    }

    public void notification(String method, JsonNode params) {
        write(Jsons.object("jsonrpc", "2.0", "method", method, "params", params) + "\n");
    }

    public synchronized void write(String raw) {
        try {
            stdin.write(raw.getBytes(UTF_8));
            stdin.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(stderr(), e);
        }
    }

    public void closeStdin() throws IOException {
        stdin.close();
    }

    /** Waits for the first message, old or new, that fits. */
    public JsonNode next(String what, Predicate<JsonNode> fits) {
        try {
            Waits.until(what, () -> !reader.isAlive() || received().stream().anyMatch(fits));
        } catch (RuntimeException e) {
            throw new AssertionError("Never got " + what + ". stderr:\n" + stderr(), e);
        }
        assertThat(strayLines).as("lines on stdout that aren't JSON").isEmpty();
        return received().stream()
                .filter(fits)
                .findFirst()
                .orElseThrow(() -> new AssertionError("The output ended before " + what + ". stderr:\n" + stderr()));
    }

    public List<JsonNode> received() {
        return List.copyOf(received);
    }

    public String stderr() {
        try {
            return stderr == null ? "(in the tests' own output)" : new String(Files.readAllBytes(stderr), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void read(InputStream stdout) {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(stdout, UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                try {
                    received.add(Jsons.parse(line));
                } catch (UncheckedIOException e) {
                    strayLines.add(line);
                }
            }
        } catch (IOException e) {
            // The process was killed; whoever waits for a message reports it.
        }
    }
}
