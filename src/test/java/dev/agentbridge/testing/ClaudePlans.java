package dev.agentbridge.testing;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.apache.commons.io.function.IORunnable;

/**
 * Made-up Claude plans for the real Claude Code, each with its own token and caps. Claude Code asks
 * {@code api.anthropic.com} for the caps whatever its API address is, so this is an HTTPS proxy on loopback that answers
 * in that host's place. It passes nothing on.
 *
 * <pre>{@code
 * try (ClaudePlans plans = ClaudePlans.start(sandbox)) {
 *     plans.logIn(sandbox.home().resolve(".claude-work"), "work").report("work", ClaudePlans.usage(100, 40, reset));
 * }
 * }</pre>
 */
public final class ClaudePlans implements AutoCloseable {
    private static final String HOST = "api.anthropic.com";
    private static final String USAGE = "/api/oauth/usage";
    private static final String PASSWORD = "made-up";

    /** Making a key starts a JVM, so all tests share one. */
    private static KeyStore keys;

    private final Sandbox sandbox;
    private final ServerSocket proxy = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final SSLSocketFactory tls;
    private final Map<String, JsonNode> usageByToken = new ConcurrentHashMap<>();
    private final List<Request> requests = new CopyOnWriteArrayList<>();

    /** The token and the API key are empty if the request had none. */
    public record Request(String path, String token, String apiKey) {}

    private ClaudePlans(Sandbox sandbox, SSLSocketFactory tls) throws IOException {
        this.sandbox = sandbox;
        this.tls = tls;
    }

    /**
     * Points the sandbox at the real Claude Code and this proxy, and removes the variables that would beat a folder's
     * login or keep the caps from being read. {@link MockApi#start} and {@link PlanUser#script} set those again, so call
     * this after them.
     */
    public static ClaudePlans start(Sandbox sandbox) throws IOException {
        try {
            KeyStore store = keys(sandbox);
            KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            managers.init(store, PASSWORD.toCharArray());
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(managers.getKeyManagers(), null, null);
            String certificate = Base64.getMimeEncoder(64, new byte[] {'\n'})
                    .encodeToString(store.getCertificate(HOST).getEncoded());
            Path trusted = sandbox.write(
                    sandbox.root().resolve("plans.pem"),
                    "-----BEGIN CERTIFICATE-----\n" + certificate + "\n-----END CERTIFICATE-----\n");
            ClaudePlans plans = new ClaudePlans(sandbox, context.getSocketFactory());
            sandbox.set("CLAUDE_CLI_PATH", RealPrograms.CLAUDE)
                    .set("HTTPS_PROXY", "http://127.0.0.1:" + plans.proxy.getLocalPort())
                    .set("NO_PROXY", "127.0.0.1")
                    .set("NODE_EXTRA_CA_CERTS", trusted)
                    .unset("ANTHROPIC_API_KEY")
                    .unset("CLAUDE_BRIDGE_USE_API_KEY")
                    .unset("CLAUDE_CODE_OAUTH_TOKEN")
                    .unset("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC");
            inBackground(plans::accept);
            return plans;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Logs this config folder in to a plan. Its requests, to {@link MockApi} too, carry {@code Bearer TOKEN}. */
    public ClaudePlans logIn(Path folder, String token) {
        ObjectNode login = object("accessToken", token, "scopes", List.of("user:inference", "user:profile"))
                .put("expiresAt", 4_102_444_800_000L)
                .put("subscriptionType", "max");
        sandbox.write(
                folder.resolve(".credentials.json"),
                object("claudeAiOauth", login).toString());
        return this;
    }

    /** Sets what the plan with this token says of its caps. Until then, the question gets a 404. */
    public ClaudePlans report(String token, JsonNode usage) {
        usageByToken.put(token, usage);
        return this;
    }

    public static ObjectNode usage(double fiveHourPercent, double sevenDayPercent, Instant reset) {
        return object("five_hour", window(fiveHourPercent, reset), "seven_day", window(sevenDayPercent, reset));
    }

    public static ObjectNode window(double percent, Instant reset) {
        return object("utilization", percent, "resets_at", reset.toString().replace("Z", "+00:00"));
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    /** The token of each question about the caps so far. */
    public List<String> askedWith() {
        return requests.stream()
                .filter(request -> request.path().startsWith(USAGE))
                .map(Request::token)
                .toList();
    }

    @Override
    public void close() throws IOException {
        proxy.close();
    }

    private static synchronized KeyStore keys(Sandbox sandbox) throws IOException, GeneralSecurityException {
        if (keys == null) {
            Path file = sandbox.root().resolve("plans.p12");
            List<String> command = new ArrayList<>(
                    List.of(Sandbox.JAVA.resolveSibling("keytool").toString(), "-keystore", file.toString()));
            command.addAll(List.of(("-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -storepass %s -alias %2$s"
                            + " -dname CN=%2$s -ext san=dns:%2$s -ext bc:c -startdate -1d")
                    .formatted(PASSWORD, HOST)
                    .split(" ", -1)));
            Sandbox.Finished made = sandbox.run(sandbox.command(command), "");
            assertThat(made.exitCode()).as("%s", made).isZero();
            keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        }
        return keys;
    }

    private void accept() throws IOException {
        while (!proxy.isClosed()) {
            Socket client = proxy.accept();
            inBackground(() -> tunnel(client));
        }
    }

    private void tunnel(Socket client) throws IOException {
        try (client) {
            if (!head(client.getInputStream()).get(0).startsWith("CONNECT " + HOST + ":443 ")) {
                respond(client, "403 Forbidden", "{}");
                return;
            }
            client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
            try (Socket secure = tls.createSocket(client, null, true)) {
                answer(secure);
            }
        }
    }

    private void answer(Socket client) throws IOException {
        List<String> head = head(client.getInputStream());
        client.getInputStream().skipNBytes(Long.parseLong("0" + header(head, "content-length")));
        Request request = new Request(
                head.get(0).split(" ", -1)[1],
                header(head, "authorization").replace("Bearer ", ""),
                header(head, "x-api-key"));
        requests.add(request);
        JsonNode usage = request.path().startsWith(USAGE) ? usageByToken.get(request.token()) : null;
        respond(client, usage == null ? "404 Not Found" : "200 OK", usage == null ? "{}" : usage.toString());
    }

    private static void respond(Socket client, String status, String json) throws IOException {
        String head = "HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Type: application/json\r\n"
                + "Content-Length: " + json.getBytes(UTF_8).length + "\r\n\r\n";
        client.getOutputStream().write((head + json).getBytes(UTF_8));
    }

    /** Reads a byte at a time, because what follows the head belongs to another reader. */
    private static List<String> head(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString().lines().toList();
    }

    private static String header(List<String> head, String name) {
        return head.stream()
                .filter(line -> line.regionMatches(true, 0, name + ":", 0, name.length() + 1))
                .map(line -> line.substring(name.length() + 1).strip())
                .findFirst()
                .orElse("");
    }

    private static void inBackground(IORunnable task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException closed) {
                // Claude Code drops its connections when it exits, and the test closes the proxy.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
