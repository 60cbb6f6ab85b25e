package dev.agentbridge.acp;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** The models on offer. Any other id is accepted too. */
final class ModelMenu {
    /** Shown while no model has been named. There is no way back to it, since a conversation keeps its last model. */
    static final String UNNAMED = "default";

    private static final int PATIENCE_SECONDS = 3;

    private final AcpSettings settings;
    private final Bridge bridge;
    private final Executor workers;
    private volatile List<ModelList.Model> listed = List.of();

    ModelMenu(AcpSettings settings, Bridge bridge, Executor workers) {
        this.settings = settings;
        this.bridge = bridge;
        this.workers = workers;
    }

    /** What runs when the session names no model. A subscription's CLI has a default of its own, which we can't know. */
    static String defaultOf(AcpSettings settings, Bridge bridge) {
        return Optional.ofNullable(settings.model())
                .or(() -> configured(settings.agent().name(), bridge))
                .or(() -> settings.hasOwnProvider()
                        ? bridge.models(settings.agent().name()).models().stream()
                                .filter(ModelList.Model::isDefault)
                                .map(ModelList.Model::id)
                                .findFirst()
                        : Optional.empty())
                .orElse(UNNAMED);
    }

    /** Asks the agent. A slow CLI doesn't hold the session up for long: its list shows in the next menu instead. */
    void refresh() {
        if (settings.models().isEmpty()) {
            CompletableFuture.runAsync(
                            () -> listed =
                                    bridge.models(settings.agent().name()).models(),
                            workers)
                    .copy()
                    .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                    .exceptionally(late -> null)
                    .join();
        }
    }

    String defaultId() {
        return defaultOf(settings, bridge);
    }

    /** Labels by id. A select must list its current value. */
    Map<String, String> including(String current) {
        Map<String, String> labels = new LinkedHashMap<>();
        String usual = defaultId();
        if (!usual.equals(UNNAMED) || current.equals(UNNAMED)) {
            labels.put(usual, usual);
        }
        settings.models().forEach(id -> labels.put(id, id));
        listed.forEach(model -> labels.put(model.id(), model.label()));
        labels.putIfAbsent(current, current);
        return labels;
    }

    private static Optional<String> configured(String agent, Bridge bridge) {
        try {
            return Optional.ofNullable(bridge.state().defaultModels().get(agent));
        } catch (Refusal brokenRules) {
            // The first prompt reports it, where the user will see it.
            return Optional.empty();
        }
    }
}
