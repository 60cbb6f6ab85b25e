package dev.agentbridge.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.testing.Jsons;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RpcChannelTest {
    private static final String GOOD =
            "{\"jsonrpc\":\"2.0\",\"id\":\"last\",\"method\":\"echo\",\"params\":{\"x\":\"é😀\"}}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            not json                          | null | -32700
            {"id":1,"method":"echo"} trailing | 1    | -32700
            {"id":1,"method":"ec              | 1    | -32700
            {"id":1                           | null | -32700
            []                                | null | -32600
            42                                | null | -32600
            null                              | null | -32600
            {"id":7}                          | 7    | -32600
            {"id":7,"method":3}               | 7    | -32600
            {"id":{},"method":"echo"}         | null | -32600
            {"id":7,"method":"bug"}           | 7    | -32603
            """)
    void aBadLineGetsAnErrorAndTheNextOneAnAnswer(String line, String id, int code) throws IOException {
        List<JsonNode> frames = exchange(line + "\n" + GOOD);

        assertThat(frames).hasSize(2);
        assertThat(frames.get(0).get("id") + " " + frames.get(0).at("/error/code"))
                .isEqualTo(id + " " + code);
        assertThat(frames.get(1).at("/result/x").asText()).isEqualTo("é😀");
    }

    @Test
    void notificationsStrayResponsesAndBlankLinesGetNoAnswer() throws IOException {
        assertThat(exchange("\uFEFF{\"method\":\"note\"}\r\n\n{\"id\":9,\"result\":{}}\n{\"id\":null,\"error\":{}}\n"
                        + GOOD))
                .hasSize(1);
    }

    @Test
    void anOversizedOrTooDeepMessageIsRefusedUnderItsId() throws IOException {
        String huge = "{\"jsonrpc\":\"2.0\",\"id\":5,\"params\":\"" + "x".repeat(RpcChannel.MAX_MESSAGE_BYTES) + "\"}";

        List<JsonNode> frames = exchange(huge + "\n" + "[".repeat(100_000) + "\n" + GOOD);

        assertThat(frames).extracting(frame -> frame.get("id").asText()).containsExactly("5", "null", "last");
        assertThat(frames.get(0).at("/error/message").asText()).contains("16 MB");
    }

    private static List<JsonNode> exchange(String input) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        RpcChannel channel = new RpcChannel(out::writeBytes, Json.mapper()::writeValue, RpcChannel.UnknownId.NULL);
        channel.listen(new ByteArrayInputStream(input.getBytes(UTF_8)), request -> {
            if (request.method().equals("bug")) {
                throw new IllegalStateException("thrown by the test");
            }
            channel.answer(request, request::params);
        });
        return out.toString(UTF_8).lines().map(Jsons::parse).toList();
    }
}
