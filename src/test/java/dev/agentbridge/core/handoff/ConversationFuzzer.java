package dev.agentbridge.core.handoff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.TouchedPlaces;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.secret.Redaction;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Any conversation file, read as each host's, gives a brief that ends with the task. */
public final class ConversationFuzzer {
    private ConversationFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        for (Vendor vendor : Wiring.VENDORS) {
            Optional.ofNullable(vendor.host()).flatMap(Host::conversations).ifPresent(files -> read(files, input));
        }
    }

    private static void read(ConversationFiles files, byte[] input) {
        Path nowhere = Path.of("/nonexistent");
        Environment environment = new Environment(Map.of("HOME", nowhere.toString()), nowhere);
        ConversationCollector collected =
                new ConversationCollector(Redaction.KEYS_ONLY, new TouchedPlaces(nowhere, environment));
        Predicate<JsonView> rows = files.reader(collected, environment);
        new String(input, UTF_8).lines().map(line -> line.getBytes(UTF_8)).forEach(row -> {
            collected.nextRow();
            boolean unused = rows.test(JsonView.of(row, 0, row.length));
        });
        assertThat(new HandOffBrief("Host", collected.after(0), false, "", "Go on.", "").text())
                .endsWith("Go on.\n");
    }
}
