package dev.agentbridge.bench;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A JSON-RPC client that reads on the caller's thread, so that no polling or hand-over is timed. */
final class Wire implements AutoCloseable {
    private final Process process;
    private final BufferedReader lines;
    private int lastId;

    Wire(Sandbox sandbox, ProcessBuilder server) {
        process = sandbox.start(server.redirectError(ProcessBuilder.Redirect.DISCARD));
        lines = process.inputReader(UTF_8);
    }

    /** Opens an MCP session, and returns the {@code tools/list} result. */
    JsonNode listTools() throws IOException {
        request(
                "initialize",
                object(
                        "protocolVersion",
                        "2025-11-25",
                        "capabilities",
                        object(),
                        "clientInfo",
                        object("name", "claude-code", "version", "1")));
        write(object("jsonrpc", "2.0", "method", "notifications/initialized"));
        return request("tools/list", object());
    }

    /** Calls a tool whose stand-in answers "done". */
    void call(String tool, Object... arguments) throws IOException {
        JsonNode result = request("tools/call", object("name", tool, "arguments", object(arguments)));
        if (result.path("isError").asBoolean()
                || !result.at("/content/0/text").asText().contains("done")) {
            throw new IllegalStateException("The call failed: " + result);
        }
    }

    JsonNode request(String method, JsonNode params) throws IOException {
        send(method, params);
        JsonNode message;
        do {
            message = Jsons.parse(lines.readLine());
        } while (message.path("id").asInt() != lastId);
        return message.required("result");
    }

    void send(String method, JsonNode params) throws IOException {
        write(object("jsonrpc", "2.0", "id", ++lastId, "method", method, "params", params));
    }

    BufferedReader lines() {
        return lines;
    }

    /** Sums a field of /proc/PID/status, such as VmRSS, over the server and its descendants. */
    double megabytes(String field) throws IOException {
        return megabytes(process.toHandle(), field);
    }

    static double megabytes(ProcessHandle process, String field) throws IOException {
        double kilobytes = 0;
        for (ProcessHandle member :
                Stream.concat(Stream.of(process), process.descendants()).toList()) {
            for (String line : Files.readAllLines(Path.of("/proc/" + member.pid() + "/status"))) {
                kilobytes += line.startsWith(field + ":") ? Long.parseLong(line.replaceAll("\\D", "")) : 0;
            }
        }
        return kilobytes / 1024;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }

    private void write(JsonNode message) throws IOException {
        process.getOutputStream().write((message + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }
}
