package dev.agentbridge.agents.cursor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonTrees;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cursor's CLI saves a run's {@code --model} as the user's default. Their own chats, and our next run without a model,
 * would then use a model that may cost extra or retain data. So the user's choice is put back.
 */
final class DefaultModel {
    private static final Logger LOG = LoggerFactory.getLogger(DefaultModel.class);
    private static final List<String> KEYS =
            List.of("model", "selectedModel", "modelParameters", "maxMode", "hasChangedDefaultModel");

    /** The CLI has saved its model well within this time of its start. An older entry is from a server that was killed. */
    private static final Duration START_UP = Duration.ofMinutes(2);

    private final Path settings;

    /** Runs that start together would take each other's model for the user's, so each notes here what it found. */
    private final Path starting;

    private final String id = UUID.randomUUID().toString();
    private final String model;
    private JsonNode usersOwn = Json.object();

    private DefaultModel(String model, Environment environment) {
        this.settings = new CursorDenials(environment).fileInUse().path();
        this.starting = environment.stateDirectory().resolve("locks/cursor-starts.json");
        this.model = model;
    }

    /** Notes the user's choice before a run on this model. Returns empty if the settings can't be read. */
    static Optional<DefaultModel> before(String model, Environment environment) {
        try {
            DefaultModel run = new DefaultModel(model, environment);
            run.changeStarts(run::begin);
            return Optional.of(run);
        } catch (IOException | Refusal e) {
            LOG.debug("Could not read Cursor's default model", e);
            return Optional.empty();
        }
    }

    /** Does nothing unless the default is now this run's model, so a model that the user has chosen meanwhile stays. */
    void putBack() {
        try {
            changeStarts(starts -> {
                starts.remove(id);
                JsonFile file = JsonFile.read(settings);
                if (isOf(choiceIn(file), model) && !choiceIn(file).equals(usersOwn)) {
                    for (String key : KEYS) {
                        file = file.edit(
                                text -> usersOwn.has(key) ? text.with(usersOwn.get(key), key) : text.without(key));
                    }
                    UserFiles.write(settings, file.bytes());
                }
            });
        } catch (IOException | Refusal e) {
            LOG.warn("Could not put Cursor's default model back: {}", e.toString());
        }
    }

    private void begin(ObjectNode starts) throws IOException {
        long now = System.currentTimeMillis();
        starts.removeIf(start -> start.path("at").asLong() < now - START_UP.toMillis());
        JsonNode found = choiceIn(JsonFile.read(settings));
        usersOwn = starts.valueStream()
                .filter(other -> isOf(found, other.path("model").asText()))
                .map(other -> other.path("users_own"))
                .findFirst()
                .orElse(found);
        starts.putObject(id).put("model", model).put("at", now).set("users_own", usersOwn);
    }

    @SuppressWarnings("try")
    private void changeStarts(IOConsumer<ObjectNode> change) throws IOException {
        Path lock = starting.resolveSibling("cursor-starts.lock");
        try (FileMutex held =
                FileMutex.acquire(lock, new Cancellation(), () -> {}).orElseThrow()) {
            ObjectNode starts = (ObjectNode) JsonFile.read(starting).get();
            change.accept(starts);
            PrivateFiles.replace(starting, JsonTrees.bytes(starts));
        }
    }

    private static JsonNode choiceIn(JsonFile file) throws IOException {
        return ((ObjectNode) file.get()).retain(KEYS);
    }

    /** Cursor stores a model's effort and speed apart from its id, so the stored id may be only the start of ours. */
    private static boolean isOf(JsonNode choice, String model) {
        return Stream.of("/model/modelId", "/model/displayModelId", "/selectedModel/modelId")
                .map(pointer -> choice.at(pointer).asText())
                .anyMatch(id -> !id.isEmpty()
                        && (model.equals(id) || model.startsWith(id + "-") || model.startsWith(id + "[")));
    }
}
