package dev.agentbridge.proxy;

import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.util.Locale;
import java.util.stream.Stream;

/** What a request asks of the agent, under the names that Cursor gives its modes. */
enum ProxyMode {
    AGENT,
    ASK,
    PLAN;

    /** Parses a mode. {@code source} is the variable, header or field that it came from, which a refusal names. */
    static ProxyMode parse(String source, String value) {
        return Stream.of(values())
                .filter(mode -> mode.wireName().equalsIgnoreCase(value.strip()))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        source + " is \"" + Excerpts.oneLine(value, 40) + "\". Set it to agent, ask or plan."));
    }

    String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
