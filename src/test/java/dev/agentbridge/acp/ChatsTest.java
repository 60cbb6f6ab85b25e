package dev.agentbridge.acp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.json.Json;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.store.ChatRecord;
import dev.agentbridge.store.ChatStore;
import dev.agentbridge.testing.Jsons;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChatsTest {
    /** As the first release wrote it, with a field from a later one. */
    private static final String FORMAT_1 = """
            {"format":1,"id":"s","cwd":"/repo","title":"Hi","updated_at":"2026-12-25T10:00:00Z","mode":"plan","model":"m",
             "authless":null,"force":true,"cost_usd":0.5,"conversation":{"id":"v","complete":true},"later":1}
            """;

    @TempDir
    Path root;

    @Test
    void theFirstFormatIsStillReadAndWritten() throws IOException {
        ChatStore store = new ChatStore(root);
        Path file = store.directory("s").resolve("session.json");
        PrivateFiles.replace(file, FORMAT_1.getBytes(UTF_8));

        ChatRecord record = store.find("s").orElseThrow();
        store.save(record);

        assertThat(record)
                .isEqualTo(new ChatRecord(
                        1,
                        "s",
                        Path.of("/repo"),
                        "Hi",
                        Instant.parse("2026-12-25T10:00:00Z"),
                        "plan",
                        "m",
                        null,
                        true,
                        0.5,
                        new ChatRecord.Conversation("v", true),
                        null));
        assertThat(((ObjectNode) Jsons.parse(Files.readString(file)))
                        .put("later", 1)
                        .<ObjectNode>without("earlier_cwds"))
                .isEqualTo(Jsons.parse(FORMAT_1));
    }

    @Test
    void theListIsPagedFilteredAndUnharmedByBadRecords() throws IOException {
        ChatStore store = new ChatStore(root);
        Instant now = Instant.now();
        for (int n = 0; n < 150; n++) {
            store.save(ChatRecord.create("s" + n, root, "code", now.minusSeconds(n / 7))
                    .withTitle("t"));
        }
        store.save(ChatRecord.create("far", Path.of("/elsewhere"), "code", now));
        store.save(ChatRecord.create("unused", root, "code", now.minus(Duration.ofDays(8))));
        for (Map.Entry<String, String> bad : Map.of(
                        "torn", "{\"form", "newer", FORMAT_1.replace("\"format\":1", "\"format\":2"))
                .entrySet()) {
            PrivateFiles.replace(
                    root.resolve(SafeNames.of(bad.getKey())).resolve("session.json"),
                    bad.getValue().getBytes(UTF_8));
        }
        Chats sessions = new Chats(
                new RpcChannel(line -> {}, Json.mapper()::writeValue, RpcChannel.UnknownId.NULL),
                store,
                Runnable::run,
                Clock.systemUTC());

        JsonNode first = sessions.list(Jsons.object("cwd", root));
        JsonNode second = sessions.list(Jsons.object("cwd", root, "cursor", first.get("nextCursor")));

        assertThat(first.findValuesAsText("sessionId"))
                .hasSize(100)
                .startsWith("s0")
                .doesNotContainAnyElementsOf(second.findValuesAsText("sessionId"));
        assertThat(second.findValuesAsText("sessionId")).hasSize(50).endsWith("s149");
        assertThat(second.has("nextCursor")).isFalse();
        assertThat(store.find("unused")).isEmpty();
        assertThatThrownBy(() -> sessions.reopen("newer")).hasMessageContaining("Update agent-bridge");
    }
}
