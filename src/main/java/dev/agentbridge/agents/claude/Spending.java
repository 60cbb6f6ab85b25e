package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Usage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adds up a Claude run's tokens and cost, and notes the share of each cap that is spent. */
final class Spending {
    private static final int MOST_CAPS = 16;

    private final Transcript transcript;
    private final boolean resumed;
    private final Map<String, CapUse> caps = new LinkedHashMap<>();
    private Usage usage = Usage.UNKNOWN;
    private @Nullable String model;
    private @Nullable Long contextUsed;

    Spending(Transcript transcript, boolean resumed) {
        this.transcript = transcript;
        this.resumed = resumed;
    }

    /**
     * Records a message's tokens and its model, which differs from the first one if the CLI has switched to its
     * fallback model.
     */
    void message(JsonView message) {
        String answering = message.get("model").name();
        if (answering != null && !answering.equals("<synthetic>")) {
            model = answering;
            transcript.ending().model(answering);
        }
        JsonView tokens = message.get("usage");
        if (tokens.isObject()) {
            contextUsed = count(tokens, "input_tokens")
                    + count(tokens, "cache_read_input_tokens")
                    + count(tokens, "cache_creation_input_tokens")
                    + count(tokens, "output_tokens");
        }
    }

    /**
     * Records a result. {@code total_cost_usd} covers the whole session, and the other figures cover the time since the
     * last result.
     */
    void result(JsonView event) {
        JsonView tokens = event.get("usage");
        Double total = event.get("total_cost_usd").decimal();
        usage = usage.plus(new Usage(
                tokens.get("input_tokens").wholeNumber(),
                tokens.get("output_tokens").wholeNumber(),
                tokens.get("cache_read_input_tokens").wholeNumber(),
                tokens.get("cache_creation_input_tokens").wholeNumber(),
                cost(event.get("model_usage_since_last_result")),
                contextUsed,
                contextSize(event.get("modelUsage"))));
        transcript.ending().sessionCostUsd(total);
        transcript.ending().usage(resumed || total == null ? usage : usage.withCostUsd(total));
    }

    void caps(JsonView info) {
        cap(info.get("rateLimitType").name(), info);
        JsonView windows = info.get("unifiedWindows");
        windows.names().forEach(window -> cap(window, windows.get(window)));
        transcript.ending().caps(List.copyOf(caps.values()));
    }

    private void cap(@Nullable String window, JsonView figures) {
        Double share = figures.get("utilization").decimal();
        if (window != null && share != null && (caps.size() < MOST_CAPS || caps.containsKey(window))) {
            caps.put(
                    window, new CapUse(window, Math.max(0, Math.min(1, share)), ResetTime.at(figures.get("resetsAt"))));
        }
    }

    private @Nullable Long contextSize(JsonView byModel) {
        return byModel.names().stream()
                .filter(name -> model == null || name.startsWith(model))
                .findFirst()
                .map(name -> byModel.get(name).get("contextWindow").wholeNumber())
                .orElse(null);
    }

    private static @Nullable Double cost(JsonView byModel) {
        double sum = 0;
        for (String model : byModel.names()) {
            sum += Objects.requireNonNullElse(byModel.get(model).get("costUSD").decimal(), 0.0);
        }
        return byModel.isObject() ? Double.valueOf(sum) : null;
    }

    private static long count(JsonView tokens, String field) {
        return Objects.requireNonNullElse(tokens.get(field).wholeNumber(), 0L);
    }
}
