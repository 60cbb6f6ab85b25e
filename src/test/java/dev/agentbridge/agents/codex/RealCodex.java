package dev.agentbridge.agents.codex;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The real Codex in a sandbox, logged in to a made-up plan, with a scripted API as its provider. */
record RealCodex(Sandbox sandbox, MockApi api) {
    static RealCodex start(Sandbox sandbox, JsonNode... turns) throws IOException {
        RealCodex codex = new RealCodex(sandbox, MockApi.serve(sandbox, "mock-openai.mjs", turns));
        sandbox.set("CODEX_CLI_PATH", RealPrograms.CODEX)
                .set("PATH", sandbox.bin() + ":" + RealPrograms.node().getParent() + ":/usr/bin:/bin");
        // Codex makes a .git in each writable folder, and other tests have their directories under /tmp.
        sandbox.write(codex.config(), """
  # Mine.
  model_provider = "mock"
  chatgpt_base_url = "%1$s/backend-api/"
  check_for_update_on_startup = false
  analytics.enabled = false
  features = { plugins = false, apps = false }
  sandbox_workspace_write.exclude_slash_tmp = true

  [model_providers.mock]
  name = "mock"
  base_url = "%1$s/v1"
  requires_openai_auth = true
  """.formatted(codex.api.url()));
        return codex.loggedInTo("plus");
    }

    /** Codex fetches a company's requirements only for a plan such as {@code enterprise}. */
    RealCodex loggedInTo(String plan) {
        JsonNode claims = object(
                "exp",
                4_102_444_800L,
                "https://api.openai.com/auth",
                object("chatgpt_plan_type", plan, "chatgpt_account_id", "dummy"));
        String token = "e30."
                + Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(claims.toString().getBytes(UTF_8)) + ".x";
        JsonNode tokens =
                object("id_token", token, "access_token", token, "refresh_token", "dummy", "account_id", "dummy");
        sandbox.write(
                config().resolveSibling("auth.json"),
                object("tokens", tokens, "last_refresh", Instant.now().toString())
                        .toString());
        return this;
    }

    /** The answer without which Codex's interactive screen doesn't open. */
    static JsonNode accountCheck() {
        JsonNode account = object(
                "id",
                "dummy",
                "workspace_backend_origin",
                "https://127.0.0.1",
                "account_routing_override",
                "NO_CONSTRAINT");
        return always("/wham/accounts/check", object("accounts", List.of(account)));
    }

    static ObjectNode always(String path, JsonNode answer) {
        return object("path", path, "repeat", true, "json", answer);
    }

    /** A turn in which the model calls tools through Codex's one JavaScript tool. */
    static ObjectNode calls(String... calls) {
        String script = Stream.of(calls)
                .map(call -> "try { text(await tools." + call + ") } catch (e) { text(String(e)) }\n")
                .collect(Collectors.joining());
        return object("tool_use", object("name", "exec", "input", script));
    }

    static String shell(String command) {
        return "exec_command(" + object("cmd", command) + ")";
    }

    static String patch(String body) {
        return "apply_patch(" + TextNode.valueOf("*** Begin Patch\n" + body + "\n*** End Patch") + ")";
    }

    Path config() {
        return sandbox.home().resolve(".codex/config.toml");
    }

    void configure(String more) throws IOException {
        Files.writeString(config(), more, StandardOpenOption.APPEND);
    }

    RealCodex needingItsSandbox() {
        Sandbox.Finished probe = run("", "sandbox", "--", "true");
        assumeTrue(!probe.stderr().contains("bwrap:"), "Codex's sandbox can't start here: " + probe.stderr());
        return this;
    }

    Sandbox.Finished run(String stdin, String... arguments) {
        return sandbox.run(
                sandbox.command(Stream.concat(Stream.of(RealPrograms.CODEX.toString()), Stream.of(arguments))
                        .toList()),
                stdin);
    }

    /** The requests to the model so far. */
    List<JsonNode> requests() throws IOException {
        return api.requests().stream().filter(body -> body.has("input")).toList();
    }

    String lastRequest() throws IOException {
        return requests().get(requests().size() - 1).toString();
    }
}
