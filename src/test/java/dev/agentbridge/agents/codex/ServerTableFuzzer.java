package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Any {@code config.toml} is refused, or gains our entry and gives back every byte when that goes. */
public final class ServerTableFuzzer {
    private static final ServerEntry START =
            new ServerEntry(new Layout(new Environment(Map.of("HOME", "/home"), Path.of("/"))));

    private ServerTableFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        String text = new String(input, UTF_8);
        String added;
        try {
            if (!ServerTable.in(Toml.parse(text)).isMissingNode()) {
                assertThat(ServerTable.in(Toml.parse(new ServerTable(text).removed())))
                        .isEmpty();
                return;
            }
            added = new ServerTable(text).added(START, List.of("NAME"));
        } catch (IOException | Refusal leftAlone) {
            return;
        }
        assertThat(START.isCurrent(ServerTable.in(Toml.parse(added)))).isTrue();
        assertThat(new ServerTable(added).removed()).isEqualTo(text);
    }
}
