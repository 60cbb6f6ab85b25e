package dev.agentbridge.proxy;

import static dev.agentbridge.proxy.ScriptedCursor.ANSWER;
import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code and the official SDK as clients, set up only by {@code --print-env}. */
class ProxyInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private ScriptedCursor cursor;
    private Path project;
    private int port;
    private String exports;

    @BeforeEach
    void startProxy() throws IOException {
        cursor = new ScriptedCursor(sandbox);
        project = sandbox.write("it's $a \"项目\"/README", "").getParent();
        sandbox.commitAll();
        port = ProxyClient.ofJar(sandbox).port();
        exports = printEnv();
        // Keeps Claude Code from calling any host but the proxy.
        sandbox.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", 1);
    }

    @Test
    void claudeCodeGetsItsAnswerAndNeverRepeatsAWrite() {
        Sandbox.Finished answered = claude(exports, "do:edit please");

        assertThat(answered.stdout().strip()).as(answered.stderr()).isEqualTo(ANSWER);
        assertThat(cursor.writers(""))
                .filteredOn(run -> !run.stdin().isEmpty())
                .singleElement()
                .satisfies(run -> {
                    assertThat(run.workingDirectory()).isEqualTo(project);
                    assertThat(run.stdin()).contains("do:edit please").doesNotContain("x-anthropic-billing-header");
                });

        claude(exports, "--continue", "/compact");
        assertThat(cursor.runs("do:edit please")).hasSizeGreaterThan(1);
        assertThat(cursor.writers("do:edit please")).hasSize(1);

        Sandbox.Finished failed = claude(exports, "do:crash once");
        assertThat(failed.exitCode()).isNotZero();
        assertThat(cursor.writers("do:crash once")).hasSize(1);

        Sandbox.Finished retried = claude(
                exports + "unset CLAUDE_CODE_MAX_RETRIES CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK\n",
                "do:crash retrying");
        assertThat(cursor.writers("do:crash retrying")).hasSize(1);
        assertThat(retried.stdout()).contains("fell over", "not run again");
    }

    @Test
    void theSdkAssemblesMessagesAndRaisesTypedErrors() throws IOException {
        Sandbox.Finished client = run(
                exports,
                RealPrograms.script(sandbox, "proxy/client.mjs", cursor.gate().toString()));

        assertThat(client.exitCode()).as(client.stderr()).isZero();
        JsonNode seen = Jsons.parse(client.stdout());
        for (String call : List.of("plain", "streamed", "timedOut")) {
            JsonNode message = seen.path(call);
            assertThat(message.path("content")).as(call).containsExactly(object("type", "text", "text", ANSWER));
            assertThat(message.path("stop").asText()).isEqualTo("end_turn");
            assertThat(message.at("/usage/input_tokens").asInt()).isBetween(1, 10);
            assertThat(message.at("/usage/output_tokens").asInt()).isEqualTo(3);
            assertThat(message.at("/usage/cache_read_input_tokens").asInt()).isZero();
        }
        assertThat(seen.at("/count/input_tokens").asInt()).isEqualTo(2);
        assertThat(seen.path("models")).extracting(JsonNode::asText).contains("composer-2");
        assertThat(seen.at("/invalid/name").asText()).isEqualTo("BadRequestError");
        assertThat(seen.at("/stranger/name").asText()).isEqualTo("AuthenticationError");
        assertThat(seen.at("/limit/name").asText()).isEqualTo("RateLimitError");
        assertThat(seen.at("/streamedLimit/name").asText()).isEqualTo("RateLimitError");
        assertThat(seen.at("/crash/name").asText()).isEqualTo("InternalServerError");
        assertThat(seen.at("/streamedCrash/message").asText()).contains("fell over");
        for (String prompt : List.of("do:crash plain", "do:crash streamed", "do:wait")) {
            assertThat(cursor.runs(prompt)).as(prompt).hasSize(1);
        }
    }

    @Test
    void fivePromptsCostFiveRunsHoweverManyTokensCursorReports() {
        claude(exports, "do:costly 1");
        for (int prompt = 2; prompt <= 5; prompt++) {
            assertThat(claude(exports, "--continue", "do:costly " + prompt)
                            .stdout()
                            .strip())
                    .isEqualTo(ANSWER);
        }

        assertThat(cursor.calls()).filteredOn(run -> !run.stdin().isEmpty()).hasSize(5);
        assertThat(cursor.run("do:costly 5").stdin()).contains("do:costly 1");
    }

    @Test
    void theExportsBeatACompanysProxyAndAnotherLogin() throws IOException {
        try (ServerSocket company = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            Daemons.thread("company-proxy", () -> hangUpOnAll(company)).start();
            for (String name : List.of("HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "ALL_PROXY")) {
                sandbox.set(name, ProxySettings.url(company.getLocalPort()));
            }
            sandbox.set("no_proxy", "intranet.invalid")
                    .set("CLAUDE_CODE_OAUTH_TOKEN", "dummy")
                    .set("ANTHROPIC_UNIX_SOCKET", sandbox.root().resolve("no-socket"));

            Sandbox.Finished answered = claude(printEnv(), "Hello");

            assertThat(answered.stdout().strip()).as(answered.stderr()).isEqualTo(ANSWER);
            assertThat(claude(printEnv() + "unset NO_PROXY no_proxy\n", "Hello").exitCode())
                    .isNotZero();
        }
    }

    @Test
    void claudeCodeGoesOnAfterAPdf() {
        JsonNode pdf = object(
                "type",
                "document",
                "source",
                object("type", "base64", "media_type", "application/pdf", "data", "JVBERi0="));
        Path input = sandbox.write(
                "input.jsonl",
                object(
                                "type",
                                "user",
                                "message",
                                object(
                                        "role",
                                        "user",
                                        "content",
                                        List.of(pdf, object("type", "text", "text", "Read it"))))
                        + "\n");

        Sandbox.Finished first = claude(
                exports + "exec < " + StandIn.quote(input) + "\n",
                "--input-format=stream-json",
                "--output-format=stream-json",
                "--verbose");

        assertThat(first.exitCode()).as("%s", first).isZero();
        assertThat(cursor.run("Read it").stdin()).contains("[document left out", "Put the file in the workspace");
        assertThat(claude(exports, "--continue", "Never mind").stdout().strip()).isEqualTo(ANSWER);
    }

    private static void hangUpOnAll(ServerSocket server) {
        try {
            while (!server.isClosed()) {
                server.accept().close();
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private String printEnv() {
        return sandbox.run(
                        sandbox.jar("proxy", "--port", "" + port, "--print-env").directory(project.toFile()), "")
                .stdout();
    }

    private Sandbox.Finished claude(String setUp, String... arguments) {
        return run(
                setUp,
                Stream.concat(Stream.of(RealPrograms.CLAUDE.toString(), "-p"), Stream.of(arguments))
                        .toList());
    }

    private Sandbox.Finished run(String setUp, List<String> program) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", setUp + "exec \"$@\"", "sh"));
        command.addAll(program);
        return sandbox.run(sandbox.command(command).directory(project.toFile()), "");
    }
}
