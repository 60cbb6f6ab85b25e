package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.ChatRecord;
import dev.agentbridge.text.Excerpts;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The menus that an editor shows for a session, and what picking from one does. */
record ConfigOptions(AcpSettings settings, ModelMenu models) {

    /** The part that the responses to new, load and resume share. */
    ObjectNode describe(ChatRecord choices) {
        ObjectNode result = Json.object();
        ArrayNode modes = result.putObject("modes")
                .put("currentModeId", ChatMode.of(choices).id())
                .putArray("availableModes");
        for (ChatMode mode : ChatMode.values()) {
            modes.addObject().put("id", mode.id()).put("name", mode.label).put("description", mode.description);
        }
        return result.set("configOptions", list(choices));
    }

    /** All are selects, because a client must opt in to booleans. */
    ArrayNode list(ChatRecord choices) {
        Map<String, String> modes = new LinkedHashMap<>();
        Stream.of(ChatMode.values()).forEach(mode -> modes.put(mode.id(), mode.label));
        String model = Objects.requireNonNullElseGet(settings.model(choices), models::defaultId);

        ArrayNode options = Json.array();
        options.add(select("mode", "Mode", ChatMode.of(choices).id(), modes).put("category", "mode"));
        options.add(select("model", "Model", model, models.including(model)).put("category", "model"));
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
            boolean stillUnnamed = id.equals(ModelMenu.UNNAMED) && settings.model(old) == null;
            return old.withModel(stillUnnamed ? null : id);
        } else if (option.equals("authless") && settings.hasOwnProvider()) {
            return old.withAuthless(isOn(option, value));
        } else if (option.equals("force")) {
            return old.withForce(isOn(option, value));
        }
        throw new Refusal("There is no option \"" + Excerpts.oneLine(option, 80) + "\". Use one of "
                + list(old).findValuesAsText("id") + ".");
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
