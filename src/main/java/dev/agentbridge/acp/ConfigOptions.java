package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.ChatRecord;
import dev.agentbridge.text.Excerpts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The menus that an editor shows for a session, and what picking from one does. */
final class ConfigOptions {
    /**
     * The model that the menu shows until one is chosen. The user cannot go back to it afterwards, because the agent's
     * conversation keeps the model that it last used.
     */
    private static final String UNNAMED = "default";

    private static final int MODEL_LIST_SECONDS = 3;

    private final AcpSettings settings;
    private final Bridge bridge;
    private final Executor workers;
    private volatile List<ModelList.Model> listed = List.of();

    ConfigOptions(AcpSettings settings, Bridge bridge, Executor workers) {
        this.settings = settings;
        this.bridge = bridge;
        this.workers = workers;
    }

    /**
     * Returns the model to show for a session that has not chosen one. A CLI that uses a subscription has a default of
     * its own, which we cannot find out.
     */
    static String defaultModel(AcpSettings settings, Bridge bridge) {
        String agent = settings.agent().name();
        return Optional.ofNullable(settings.model())
                .or(() -> configured(agent, bridge))
                .or(() -> settings.hasOwnProvider()
                        ? bridge.models(settings.plan()).models().stream()
                                .filter(ModelList.Model::isDefault)
                                .map(ModelList.Model::id)
                                .findFirst()
                        : Optional.empty())
                .orElse(UNNAMED);
    }

    /** Asks the agent for its models. We wait only a few seconds, and a slow CLI's list appears in the next menu. */
    void refreshModels() {
        if (settings.models().isEmpty()) {
            CompletableFuture.runAsync(
                            () -> listed = bridge.models(settings.plan()).models(), workers)
                    .copy()
                    .orTimeout(MODEL_LIST_SECONDS, TimeUnit.SECONDS)
                    .exceptionally(late -> null)
                    .join();
        }
    }

    /**
     * Builds the part that the responses to {@code session/new}, {@code session/load} and {@code session/resume} share.
     */
    ObjectNode describe(ChatRecord choices) {
        ObjectNode result = Json.object();
        ArrayNode modes = result.putObject("modes")
                .put("currentModeId", ChatMode.of(choices).id())
                .putArray("availableModes");
        for (ChatMode mode : ChatMode.values()) {
            modes.addObject().put("id", mode.id()).put("name", mode.label).put("description", mode.description);
        }
        ArrayNode options = list(choices);
        // The model menu is repeated in the form that clients which use session/set_model expect.
        JsonNode menu = options.get(1);
        ArrayNode models = result.putObject("models")
                .put("currentModelId", menu.path("currentValue").asText())
                .putArray("availableModels");
        for (JsonNode model : menu.path("options")) {
            models.addObject().put("modelId", model.path("value").asText()).set("name", model.path("name"));
        }
        return result.set("configOptions", options);
    }

    /** Lists the menus. Even an on/off option is a select, because only clients that opt in support booleans. */
    ArrayNode list(ChatRecord choices) {
        Map<String, String> modes = new LinkedHashMap<>();
        Stream.of(ChatMode.values()).forEach(mode -> modes.put(mode.id(), mode.label));
        String usual = defaultModel(settings, bridge);
        String model = Objects.requireNonNullElse(settings.model(choices), usual);

        ArrayNode options = Json.array();
        options.add(select("mode", "Mode", ChatMode.of(choices).id(), modes).put("category", "mode"));
        options.add(select("model", "Model", model, models(usual, model)).put("category", "model"));
        if (settings.hasOwnProvider()) {
            options.add(toggle(
                    "authless",
                    "Authless",
                    Objects.requireNonNullElse(choices.authless(), settings.authless()),
                    "Use your provider without the vendor's login"));
        }
        return options.add(
                toggle("force", "Force", settings.force(choices), "Edit files and run commands without asking"));
    }

    ChatRecord pick(ChatRecord old, String option, JsonNode value) {
        if (option.equals("mode")) {
            ChatMode mode = ChatMode.find(value.textValue())
                    .orElseThrow(() -> new Refusal("The mode must be code, plan or ask."));
            return old.withMode(mode.id());
        } else if (option.equals("model")) {
            String id = Target.modelId(value.isTextual() ? value.asText() : "")
                    .orElseThrow(() ->
                            new Refusal("The model must be an id on one short line that doesn't start with a dash."));
            boolean stillUnnamed = id.equals(UNNAMED) && settings.model(old) == null;
            return old.withModel(stillUnnamed ? null : id);
        } else if (option.equals("authless") && settings.hasOwnProvider()) {
            return old.withAuthless(isOn(option, value));
        } else if (option.equals("force")) {
            return old.withForce(isOn(option, value));
        }
        throw new Refusal("There is no option \"" + Excerpts.oneLine(option, 80) + "\". Use one of "
                + list(old).findValuesAsText("id") + ".");
    }

    /**
     * Returns the labels of the model menu, by model id. The current model is always included, because a select must
     * list its current value and the user may have set an id that is not in the list.
     */
    private Map<String, String> models(String usual, String current) {
        Map<String, String> labels = new LinkedHashMap<>();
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
            // The first prompt will report the broken rules file, in a place where the user sees it.
            return Optional.empty();
        }
    }

    private static boolean isOn(String option, JsonNode value) {
        return switch (value.asText().toLowerCase(Locale.ROOT)) {
            case "true", "on", "yes", "1" -> true;
            case "false", "off", "no", "0" -> false;
            default -> throw new Refusal("The value of " + option + " must be true or false.");
        };
    }

    private static ObjectNode toggle(String id, String name, boolean on, String description) {
        Map<String, String> values = new TreeMap<>(Map.of("false", name + " off", "true", name + " on"));
        return select(id, name, String.valueOf(on), values).put("description", description);
    }

    private static ObjectNode select(String id, String name, String current, Map<String, String> labels) {
        ObjectNode select = Json.object()
                .put("id", id)
                .put("name", name)
                .put("type", "select")
                .put("currentValue", current);
        ArrayNode options = select.putArray("options");
        labels.forEach((value, label) -> options.addObject().put("value", value).put("name", label));
        return select;
    }
}
