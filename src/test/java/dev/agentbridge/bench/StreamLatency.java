package dev.agentbridge.bench;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** From an agent's output line to the client. The stand-in copies a named pipe, so its own hop is counted too. */
final class StreamLatency {
    private static final int LINES = 500;
    private static final Duration PAUSE = Duration.ofMillis(5);

    private StreamLatency() {}

    static void run() throws IOException, InterruptedException {
        try (Installation installed = new Installation()) {
            Sandbox sandbox = installed.sandbox();
            Path pipe = sandbox.root().resolve("pipe");
            sandbox.run(sandbox.command(List.of("mkfifo", pipe.toString())), "");
            installed.standIn("cursor-agent", "case $1 in *models) exit;; esac\nexec cat " + StandIn.quote(pipe));
            acp(installed, pipe);
            sse(installed, pipe);
        }
    }

    private static void acp(Installation installed, Path pipe) throws IOException, InterruptedException {
        try (Wire wire = new Wire(installed.sandbox(), installed.launcher("acp", "--agent", "cursor"))) {
            wire.request("initialize", object("protocolVersion", 1));
            JsonNode session = wire.request(
                            "session/new", object("cwd", installed.sandbox().workspace(), "mcpServers", List.of()))
                    .get("sessionId");
            wire.request("session/set_mode", object("sessionId", session, "modeId", "ask"));
            wire.send(
                    "session/prompt",
                    object("sessionId", session, "prompt", List.of(object("type", "text", "text", "Talk."))));
            try (OutputStream agent = begin(pipe)) {
                measure("ACP", agent, wire.lines());
            }
        }
    }

    private static void sse(Installation installed, Path pipe) throws IOException, InterruptedException {
        Sandbox sandbox = installed
                .sandbox()
                .set("CURSOR_BRIDGE_API_KEY", "benchmark-token")
                .set("CURSOR_BRIDGE_MODE", "ask");
        Path banner = sandbox.root().resolve("banner");
        sandbox.start(installed
                .launcher("proxy", "--port", "0")
                .redirectErrorStream(true)
                .redirectOutput(banner.toFile()));
        Matcher url = Pattern.compile("http://127\\.0\\.0\\.1:\\d+").matcher("");
        Waits.until(
                "the proxy listens", () -> url.reset(Files.readString(banner)).find());
        HttpURLConnection http = (HttpURLConnection)
                URI.create(url.group() + "/v1/messages").toURL().openConnection();
        http.setRequestProperty("x-api-key", "benchmark-token");
        http.setRequestProperty("content-type", "application/json");
        http.setDoOutput(true);
        byte[] body = object(
                        "model",
                        "auto",
                        "max_tokens",
                        1024,
                        "stream",
                        true,
                        "messages",
                        List.of(object("role", "user", "content", "Talk.")))
                .toString()
                .getBytes(UTF_8);
        http.setFixedLengthStreamingMode(body.length);
        try (OutputStream request = http.getOutputStream()) {
            request.write(body);
        }
        try (OutputStream agent = begin(pipe)) {
            measure("SSE", agent, new BufferedReader(new InputStreamReader(http.getInputStream(), UTF_8)));
        }
    }

    private static OutputStream begin(Path pipe) throws IOException {
        OutputStream agent = new FileOutputStream(pipe.toFile());
        agent.write((CursorStream.init() + "\n" + CursorStream.delta("Here we go. ") + "\n").getBytes(UTF_8));
        return agent;
    }

    private static void measure(String door, OutputStream agent, BufferedReader client)
            throws IOException, InterruptedException {
        Samples samples = new Samples();
        for (int i = 0; i < LINES; i++) {
            String word = "word" + i + ".";
            byte[] line = (CursorStream.delta(word + " ") + "\n").getBytes(UTF_8);
            Thread.sleep(PAUSE.toMillis());
            long began = System.nanoTime();
            agent.write(line);
            String received;
            do {
                received = client.readLine();
            } while (!received.contains(word));
            samples.addMillisSince(began);
        }
        System.out.printf(
                Locale.ROOT,
                "Line to %s client, ms: median %.2f, 95th percentile %.2f%n",
                door,
                samples.median(),
                samples.percentile(95));
    }
}
