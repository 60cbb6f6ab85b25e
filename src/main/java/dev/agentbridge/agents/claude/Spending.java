package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Usage;
import dev.agentbridge.model.UsageBuilder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adds up a Claude run's tokens and cost, and notes the share of each cap that is spent. */
final class Spending {
    private static final int MOST_CAPS = 16;

    private static final int MOST_MESSAGES = 20_000;

    private final Transcript transcript;
    private final Environment environment;
    private final boolean resumed;
    private final Map<String, CapUse> caps = new LinkedHashMap<>();

    /** The tokens of each of the model's messages, by its id. Every block of a message repeats them. */
    private final Map<String, Usage> messages = new HashMap<>();

    private String latestMessage = "";
    private boolean resultIsLatest;

    /** The sum of the results. */
    private Usage usage = Usage.UNKNOWN;

    private @Nullable String model;
    private @Nullable Long contextUsed;

    Spending(Transcript transcript, boolean resumed, Environment environment) {
        this.environment = environment;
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
            latestMessage = message.get("id").wordOr("unnamed " + messages.size());
            resultIsLatest = false;
            if (messages.size() < MOST_MESSAGES) {
                messages.merge(latestMessage, tokensIn(tokens), Spending::larger);
            }
        }
    }

    /** Records the final count of a streamed message's tokens. */
    void messageEnded(JsonView tokens) {
        messages.computeIfPresent(latestMessage, (id, soFar) -> larger(soFar, tokensIn(tokens)));
    }

    /**
     * Records a result. {@code total_cost_usd} covers the whole session, and the other figures cover the time since the
     * last result.
     */
    void result(JsonView event) {
        JsonView tokens = event.get("usage");
        Double total = event.get("total_cost_usd").decimal();
        usage = usage.plus(tokensIn(tokens)
                .withCostUsd(cost(event.get("model_usage_since_last_result")))
                .withContextUsed(contextUsed)
                .withContextSize(contextSize(event.get("modelUsage"))));
        resultIsLatest = true;
        transcript.ending().sessionCostUsd(total);
        transcript.ending().usage(resumed || total == null ? usage : usage.withCostUsd(total));
    }

    /**
     * Adds what no result has counted, once the CLI has exited. A run that is stopped has no last result, and the result
     * of one that overspent its budget leaves out the last response's tokens.
     */
    void finish() {
        Usage reported = transcript.ending().usage();
        if (messages.isEmpty()
                || (resultIsLatest && larger(reported, sumOfMessages()).equals(reported))) {
            return;
        }
        SavedSpending saved = SavedSpending.read(
                Objects.requireNonNullElse(transcript.ending().sessionId(), ""), messages.keySet(), environment);
        messages.replaceAll((id, tokens) -> larger(tokens, Usage.UNKNOWN.withOutputTokens(saved.outputTokens(id))));
        Usage all = larger(reported, sumOfMessages()).withContextUsed(contextUsed);
        if (!resultIsLatest) {
            // Any result came before the last messages, so its figures for the cost are out of date.
            all = all.withCostUsd(saved.cost());
            transcript.ending().sessionCostUsd(null);
        }
        transcript.ending().usage(all);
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

    private Usage sumOfMessages() {
        return messages.values().stream().reduce(Usage.UNKNOWN, Usage::plus);
    }

    private static Usage tokensIn(JsonView tokens) {
        return UsageBuilder.builder()
                .inputTokens(tokens.get("input_tokens").wholeNumber())
                .outputTokens(tokens.get("output_tokens").wholeNumber())
                .cacheReadTokens(tokens.get("cache_read_input_tokens").wholeNumber())
                .cacheWriteTokens(tokens.get("cache_creation_input_tokens").wholeNumber())
                .build();
    }

    /** Returns the first usage, with each count of tokens raised to the second's. */
    private static Usage larger(Usage first, Usage second) {
        return first.with()
                .inputTokens(larger(first.inputTokens(), second.inputTokens()))
                .outputTokens(larger(first.outputTokens(), second.outputTokens()))
                .cacheReadTokens(larger(first.cacheReadTokens(), second.cacheReadTokens()))
                .cacheWriteTokens(larger(first.cacheWriteTokens(), second.cacheWriteTokens()))
                .build();
    }

    private static @Nullable Long larger(@Nullable Long first, @Nullable Long second) {
        return first == null || (second != null && second > first) ? second : first;
    }

    private static long count(JsonView tokens, String field) {
        return Objects.requireNonNullElse(tokens.get(field).wholeNumber(), 0L);
    }
}
