package dev.agentbridge.proxy;

import static dev.agentbridge.proxy.ProxyClient.plain;
import static dev.agentbridge.proxy.ProxyClient.streamed;
import static dev.agentbridge.proxy.ScriptedCursor.ANSWER;
import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.proxy.ProxyClient.Answer;
import dev.agentbridge.proxy.ProxyClient.Call;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProxyIT {
    private static final String INVALID = "invalid_request_error";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private ScriptedCursor cursor;

    @BeforeEach
    void installCursor() {
        cursor = new ScriptedCursor(sandbox);
        sandbox.set("CURSOR_BRIDGE_API_KEY", ProxyClient.TOKEN);
    }

    @Test
    void everyRequestIsAJobWithStepsLogRowAndUndo() throws IOException {
        sandbox.commitAll();
        sandbox.set("CURSOR_API_KEY", "cursor-key").set("ANTHROPIC_BASE_URL", "http://127.0.0.1:1");
        sandbox.set("CURSOR_BRIDGE_FORCE", "true").set("CURSOR_BRIDGE_DEFAULT_MODEL", "composer-2");
        ProxyClient proxy = ProxyClient.ofJar(sandbox);

        Answer answer = proxy.post(streamed("do:edit").put("model", "claude-sonnet-4-5"));

        assertThat(answer.text()).isEqualTo(ANSWER);
        assertThat(answer.eventTypes())
                .containsExactly(
                        "message_start",
                        "content_block_start",
                        "content_block_delta",
                        "content_block_stop",
                        "message_delta",
                        "message_stop");
        assertThat(answer.body()).contains("\"model\":\"claude-sonnet-4-5\"").doesNotContain("tool_use");
        StandIn.Call run = cursor.run("do:edit");
        assertThat(String.join(" ", run.arguments())).contains("--force").containsPattern("--model[ =]composer-2");
        assertThat(run.environment())
                .containsEntry("CURSOR_API_KEY", "cursor-key")
                .containsEntry("CURSOR_SKIP_KEYCHAIN", "1")
                .doesNotContainKey("ANTHROPIC_BASE_URL")
                .doesNotContainValue(ProxyClient.TOKEN);
        Waits.until(
                "the step is shown",
                () -> Files.readString(sandbox.root().resolve("proxy.err")).contains("edited.txt"));
        assertThat(sandbox.logRows()).singleElement().satisfies(row -> {
            assertThat(row.path("tool").asText()).isEqualTo("proxy");
            assertThat(row.path("job_id").asText()).isEqualTo(answer.jobId());
        });
        assertThat(sandbox.runJar("undo", answer.jobId()).exitCode()).isZero();
        assertThat(sandbox.workspace().resolve("edited.txt")).doesNotExist();
        Sandbox.Finished second = sandbox.runJar("proxy", "--port", "" + proxy.port());
        assertThat(second.exitCode()).isEqualTo(1);
        assertThat(second.stderr()).contains("Port " + proxy.port() + " is already in use");
    }

    @Test
    void eightWorktreesEachGetOnlyTheirOwnEdit() throws IOException {
        sandbox.commitAll();
        ProxyClient proxy = ProxyClient.ofJar(sandbox);
        Map<Path, Call> calls = new LinkedHashMap<>();
        for (int i = 0; i < 8; i++) {
            Path tree = sandbox.workspace().resolve("trees/é " + i);
            sandbox.git("worktree", "add", "-q", "--detach", tree.toString());
            String header = i % 2 == 0 ? tree.toString() : WorkspaceHeader.headerValue(tree);
            calls.put(tree, proxy.open(streamed("do:wait in " + tree), WorkspaceHeader.HEADER, header));
        }
        Waits.until("four agents run at once", () -> cursor.runs("do:wait").size() == 4);
        cursor.release();

        for (Map.Entry<Path, Call> call : calls.entrySet()) {
            Path tree = call.getKey();
            assertThat(call.getValue().answer().text()).isEqualTo(ANSWER);
            assertThat(Files.readString(tree.resolve("edited.txt")).strip()).isEqualTo("do:wait in " + tree);
            assertThat(String.join(" ", cursor.run("in " + tree).arguments()))
                    .containsPattern("--workspace[ =]" + Pattern.quote(tree.toString()));
        }
        assertThat(sandbox.workspace().resolve("edited.txt")).doesNotExist();
    }

    @Test
    void badRequestsAreRefusedWithNoProcessStarted() throws IOException {
        Path sibling = Files.createDirectory(Path.of(sandbox.workspace() + "-other"));
        Path link = Files.createSymbolicLink(sandbox.workspace().resolve("link"), sibling);
        Path file = sandbox.write("file", "");
        ProxyClient proxy = ProxyClient.ofJar(sandbox);
        // This name needs the model list, so listing too early would show as a process.
        JsonNode body = plain("hello").put("model", "claude-opus-4-5");

        proxy.post(body, "x-api-key", null).error(401, "authentication_error");
        assertThat(proxy.post(body, "x-api-key", "my-real-key").error(401, "authentication_error"))
                .doesNotContain("my-real-key");
        proxy.send("GET /v1/models", "", "x-api-key", null).answer().error(401, "authentication_error");
        proxy.post(body, "Host", "example.invalid:" + proxy.port()).error(403, "permission_error");
        proxy.post(body, "Origin", "null").error(403, "permission_error");
        proxy.post(body, "Content-Type", "text/plain").error(400, INVALID);
        for (Object directory : List.of("..", sandbox.workspace() + "/..", link, sibling, file, "missing", "")) {
            assertThat(proxy.post(body, WorkspaceHeader.HEADER, directory.toString())
                            .error(400, INVALID))
                    .contains(WorkspaceHeader.HEADER);
        }
        Answer badMode = proxy.post(body, JobRequests.MODE_HEADER, "yolo");
        badMode.error(400, INVALID);
        assertThat(sandbox.logRows())
                .anyMatch(row -> row.path("job_id").asText().equals(badMode.jobId()));
        proxy.post("{\"model\":").error(400, INVALID);
        String huge = " ".repeat(Guard.MAX_BODY_BYTES + 1);
        proxy.post(huge).error(413, "request_too_large");
        String chunked = Integer.toHexString(huge.length()) + "\r\n" + huge + "\r\n0\r\n\r\n";
        proxy.post(chunked, "Content-Length", null, "Transfer-Encoding", "chunked")
                .error(413, "request_too_large");
        proxy.send("POST /v1/messagesXYZ", body).answer().error(404, "not_found_error");
        proxy.send("GET /v1/messages", "").answer().error(405, INVALID);

        assertThat(proxy.send("GET /health", "", "x-api-key", null).answer().json())
                .isEqualTo(object("ok", true));
        Answer health = proxy.send("GET /health", "", "x-api-key", "", "Authorization", "Bearer " + ProxyClient.TOKEN)
                .answer();
        assertThat(health.json().path("mode").asText()).isEqualTo("agent");
        assertThat(proxy.send("POST /v1/messages/count_tokens", body).answer().json())
                .isEqualTo(object("input_tokens", 2));
        assertThat(cursor.calls()).isEmpty();
        assertThat(sandbox.logRows())
                .isNotEmpty()
                .allMatch(row -> row.path("status").asText().equals("refused"));
    }

    @Test
    void aOneTokenProbeStartsNoAgent() throws IOException {
        ProxyClient proxy = ProxyClient.ofJar(sandbox);

        Answer whole = proxy.post(plain("Hi").put("max_tokens", 1));
        Answer stream = proxy.post(streamed("Hi").put("max_tokens", 1));

        assertThat(whole.json().at("/usage/output_tokens").asInt()).isOne();
        for (Answer answer : List.of(whole, stream)) {
            assertThat(answer.text()).isNotEmpty();
            assertThat(answer.body()).contains("\"stop_reason\":\"max_tokens\"");
        }
        assertThat(stream.eventTypes()).startsWith("message_start").endsWith("message_stop");
        assertThat(cursor.calls()).isEmpty();
    }

    @Test
    void whatTheAgentCannotTakeDoesNotEndTheConversation() throws IOException {
        ProxyClient proxy = ProxyClient.ofJar(sandbox);
        JsonNode image =
                object("type", "image", "source", object("type", "base64", "media_type", "image/png", "data", "AAAA"));
        List<JsonNode> earlier = new ArrayList<>(Collections.nCopies(100, image));
        earlier.add(object(
                "type",
                "document",
                "source",
                object("type", "base64", "media_type", "application/pdf", "data", "JVBERi0=")));
        earlier.add(object("type", "image", "source", object("type", "file", "file_id", "f")));
        List<JsonNode> messages = List.of(
                object("role", "user", "content", earlier),
                object("role", "assistant", "content", "Hm."),
                object("role", "user", "content", List.of(image, object("type", "text", "text", "And now?"))));

        assertThat(proxy.post(object("model", "composer-2", "messages", messages))
                        .text())
                .isEqualTo(ANSWER);

        assertThat(cursor.run("And now?").stdin())
                .contains("[document left out", "[image left out", "[image-101.png]")
                .doesNotContain("JVBERi0=");
    }

    @Test
    void oneModelCanBeLookedUp() throws IOException {
        ProxyClient proxy = ProxyClient.ofJar(sandbox);

        assertThat(proxy.send("GET /v1/models/composer%2D2", "").answer().json())
                .isEqualTo(proxy.send("GET /v1/models", "").answer().json().at("/data/1"));
        assertThat(proxy.send("GET /v1/models/nope", "").answer().error(404, "not_found_error"))
                .contains("nope");
        proxy.send("GET /v1/models/composer-2", "", "x-api-key", null).answer().error(401, "authentication_error");
    }
}
