package dev.agentbridge.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.model.Sandboxing;
import dev.agentbridge.model.Sequel;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.ToolChoice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RequestRecordTest {
    private final Random random = new Random(24);

    /** The constructors are called in full, so a component that is added to a request must be added here too. */
    @Test
    void everyRequestComesBackEqual() throws IOException {
        for (int round = 0; round < 300; round++) {
            AgentOptions options = new AgentOptions(
                    orNull(text()),
                    orNull(BigDecimal.valueOf(random.nextLong(), random.nextInt(30))),
                    orNull(text()),
                    random.nextBoolean(),
                    orNull(oneOf(new ToolChoice.All(), new ToolChoice.Only(some(this::text)))),
                    orNull(text()),
                    random.nextBoolean(),
                    random.nextBoolean(),
                    List.of(),
                    orNull(random.nextBoolean()));
            JobRequest request = new JobRequest(
                    text(),
                    text(),
                    orNull(text()),
                    text(),
                    oneOf(Access.READ, Access.EDIT, Access.FULL),
                    orNull(text()),
                    orNull(path()),
                    Duration.ofMillis(random.nextInt(4_000_000)),
                    orNull(text()),
                    some(this::text),
                    some(this::attachment),
                    orNull(text()),
                    random.nextInt(4),
                    orNull(text()),
                    oneOf(JobRequest.Role.CALL, JobRequest.Role.REVIEWER),
                    orNull(text()),
                    oneOf(Sequel.TAKES_OVER, Sequel.BUILDS_ON, Sequel.REPLIES),
                    oneOf(Isolation.USUAL, Isolation.NONE, Isolation.LAND, Isolation.HOLD),
                    orNull(text()),
                    some(this::gathered),
                    some(this::path),
                    options,
                    random.nextBoolean(),
                    some(() -> new JobRequest.Alternative(
                            new Target(text(), orNull(text()), orNull(text())), text(), some(this::text))),
                    orNull(text()),
                    some(this::text),
                    random.nextBoolean(),
                    oneOf(Sandboxing.USUAL, Sandboxing.UNATTENDED, Sandboxing.WAIVED));

            assertThat(read(RequestRecord.bytesOf(request))).isEqualTo(request);
        }
    }

    @Test
    void aRequestWithAValueOfALaterReleaseIsNotRun() {
        String stored = new String(RequestRecord.bytesOf(Rig.request("a").build()), UTF_8);

        for (String known : List.of("READ", "CALL", "NONE", "USUAL", "TAKES_OVER")) {
            assertThatThrownBy(() -> read(stored.replace(known, "LATER").getBytes(UTF_8)))
                    .hasMessageContaining("later release");
        }
    }

    @Test
    void anEditorsServersAreNeverWrittenOut() {
        McpServer server = new McpServer.Stdio("db", "db", List.of(), Map.of("PASSWORD", "secret"));
        JobRequest request = Rig.request("a")
                .options(AgentOptions.builder().mcpServers(List.of(server)).build())
                .build();

        assertThatThrownBy(() -> RequestRecord.bytesOf(request)).isInstanceOf(IllegalArgumentException.class);
    }

    private static JobRequest read(byte[] bytes) throws IOException {
        return RequestRecord.read(new ByteArrayInputStream(bytes));
    }

    private Attachment attachment() {
        return oneOf(
                new Attachment.Text(text(), text(), orNull(path())),
                new Attachment.Reference(text(), path()),
                new Attachment.Image(text(), text(), text(), orNull(path())),
                new Attachment.Diff(text(), new Gathered.Diff(path(), text(), text())));
    }

    private Gathered gathered() {
        return oneOf(
                new Gathered.Wording(text()),
                new Gathered.Quotation(text(), some(this::text)),
                new Gathered.Diff(path(), text(), text()));
    }

    private String text() {
        return String.join("", some(() -> oneOf("a", "--write", "\"", "\\", "\r\n", "\0", "é", "😀", " ", "null")));
    }

    private Path path() {
        return Path.of("/a b", "c" + random.nextInt(9));
    }

    private <T> List<T> some(Supplier<T> item) {
        return Stream.generate(item).limit(random.nextInt(4)).toList();
    }

    private <T> T orNull(T value) {
        return random.nextBoolean() ? value : null;
    }

    @SafeVarargs
    private <T> T oneOf(T... values) {
        return values[random.nextInt(values.length)];
    }
}
