package dev.agentbridge.fuzz;

import dev.agentbridge.acp.AcpFuzzer;
import dev.agentbridge.agents.claude.ClaudeStreamFuzzer;
import dev.agentbridge.agents.codex.CodexStreamFuzzer;
import dev.agentbridge.agents.codex.ServerTableFuzzer;
import dev.agentbridge.agents.cursor.CursorStreamFuzzer;
import dev.agentbridge.agents.cursor.ModelListingFuzzer;
import dev.agentbridge.core.handoff.ConversationFuzzer;
import dev.agentbridge.json.JsonViewFuzzer;
import dev.agentbridge.proxy.ProxyFuzzer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The parsers that are fuzzed. Each target lives in its parser's package, and needs no Jazzer to compile. */
enum FuzzTarget {
    JSON(JsonViewFuzzer.class, JsonViewFuzzer::fuzzerTestOneInput, "fuzz/json"),
    CURSOR(CursorStreamFuzzer.class, CursorStreamFuzzer::fuzzerTestOneInput, "fuzz/cursor"),
    CLAUDE(ClaudeStreamFuzzer.class, ClaudeStreamFuzzer::fuzzerTestOneInput, "fuzz/claude", "agent/claude"),
    CODEX(CodexStreamFuzzer.class, CodexStreamFuzzer::fuzzerTestOneInput, "agent/codex"),
    TALKS(ConversationFuzzer.class, ConversationFuzzer::fuzzerTestOneInput, "fuzz/talks"),
    TOML(ServerTableFuzzer.class, ServerTableFuzzer::fuzzerTestOneInput, "fuzz/toml"),
    MODELS(ModelListingFuzzer.class, ModelListingFuzzer::fuzzerTestOneInput, "fuzz/models"),
    ACP(AcpFuzzer.class, AcpFuzzer::fuzzerTestOneInput, "fuzz/acp"),
    PROXY(ProxyFuzzer.class, ProxyFuzzer::fuzzerTestOneInput, "fuzz/proxy");

    interface Entry {
        void accept(byte[] input) throws IOException;
    }

    final Class<?> type;

    @SuppressWarnings("ImmutableEnumChecker")
    final Entry entry;

    @SuppressWarnings("ImmutableEnumChecker")
    final List<Path> seedDirectories;

    FuzzTarget(Class<?> type, Entry entry, String... seedDirectories) {
        this.type = type;
        this.entry = entry;
        this.seedDirectories = Stream.of(seedDirectories)
                .map(Path.of("src/test/resources")::resolve)
                .toList();
    }
}
