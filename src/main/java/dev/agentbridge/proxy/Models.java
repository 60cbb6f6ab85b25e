package dev.agentbridge.proxy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.text.Excerpts;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps Cursor's model list, and maps a requested name to a model without waiting long for that list. */
final class Models {
    private static final Set<String> ALIASES = Set.of("default", "opus", "sonnet", "haiku");

    /**
     * Matches Anthropic's model names, such as claude-opus-4-5 or claude-3-5-haiku-latest. Cursor's ids differ: they
     * contain a dot, or end in a word such as "high".
     */
    private static final Pattern API_NAME = Pattern.compile("claude(-[0-9]+){0,2}-[a-z]+(-[0-9]+){0,3}(-latest)?");

    private static final Duration FRESH = Duration.ofMinutes(1);

    private final Supplier<ModelList> source;
    private final @Nullable String defaultModel;
    private final Duration patience;

    private volatile @Nullable ModelList lastGood;
    private @Nullable CompletableFuture<ModelList> latest;
    private @Nullable CompletableFuture<Boolean> firstListOrTimeout;
    private long askedAt;

    /** {@code patience} is how long requests wait for the first list, counted from the first request that needs it. */
    Models(Supplier<ModelList> source, @Nullable String defaultModel, Duration patience) {
        this.source = source;
        this.defaultModel = defaultModel;
        this.patience = patience;
    }

    /** Returns the model to use for the requested name, or null to let the core choose. */
    @Nullable
    String choose(String requested) {
        boolean alias = ALIASES.contains(requested);
        if (!alias && !requested.startsWith("claude-")) {
            return requested;
        }
        ModelList list = known();
        if (list != null && list.models().stream().anyMatch(model -> model.id().equals(requested))) {
            return requested;
        }
        // Brackets hold Cursor's parameters, as in id[fast=true], or Claude Code's context size, as in name[1m].
        if (requested.matches(".*\\[.*=.*]")) {
            return requested;
        }
        boolean unlisted = list != null && list.complete();
        return alias
                        || unlisted
                        || API_NAME.matcher(requested.replace("[1m]", "")).matches()
                ? defaultModel
                : requested;
    }

    /** Returns the response body for {@code GET /v1/models}. */
    ObjectNode page() {
        ModelList good = lastGood;
        ModelList list = good != null ? Objects.requireNonNullElse(known(), good) : remember(source.get());
        if (list.status() != Status.OK) {
            throw ApiError.of(list.status(), Objects.requireNonNullElse(list.problem(), "Cursor lists no models."));
        }
        ObjectNode page = Json.object();
        ArrayNode data = page.putArray("data");
        for (ModelList.Model model : list.models()) {
            // The API gives the epoch for a model whose date is unknown.
            data.addObject()
                    .put("type", "model")
                    .put("id", model.id())
                    .put("display_name", model.label())
                    .put("created_at", Instant.EPOCH.toString());
        }
        return page.put("has_more", false)
                .put("first_id", Json.text(data.path(0), "id"))
                .put("last_id", Json.text(data.path(data.size() - 1), "id"));
    }

    /** Returns the response body for {@code GET /v1/models/ID}. */
    JsonNode find(String id) {
        return page().path("data")
                .valueStream()
                .filter(model -> model.path("id").asText().equals(id))
                .findFirst()
                .orElseThrow(() -> new ApiError(
                        ApiError.Kind.NOT_FOUND,
                        "Cursor lists no model \"" + Excerpts.oneLine(id, 80) + "\". See /v1/models."));
    }

    /** Returns the last list that loaded, if any. When that is stale, a new one is loaded in the background. */
    private @Nullable ModelList known() {
        CompletableFuture<Boolean> waitedEnough = refresh();
        if (lastGood == null) {
            waitedEnough.join();
        }
        return lastGood;
    }

    private synchronized CompletableFuture<Boolean> refresh() {
        long now = System.nanoTime();
        if (latest == null || (latest.isDone() && now - askedAt > FRESH.toNanos())) {
            askedAt = now;
            latest = CompletableFuture.supplyAsync(
                    () -> remember(source.get()),
                    task -> Daemons.thread("proxy-models", task).start());
        }
        if (firstListOrTimeout == null) {
            firstListOrTimeout = latest.handle((list, failure) -> true)
                    .completeOnTimeout(false, patience.toNanos(), TimeUnit.NANOSECONDS);
        }
        return firstListOrTimeout;
    }

    private ModelList remember(ModelList list) {
        if (!list.models().isEmpty()) {
            lastGood = list;
        }
        return list;
    }
}
