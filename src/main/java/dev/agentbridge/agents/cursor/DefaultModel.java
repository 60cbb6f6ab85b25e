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
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Cursor's CLI saves a run's {@code --model} as the user's default. Their own chats, and our next run without a model,
 * would then use a model that may cost extra or retain data. So the user's choice is put back.
 */
final class DefaultModel {
    private static final List<String> KEYS =
            List.of("model", "selectedModel", "modelParameters", "maxMode", "hasChangedDefaultModel");

    /** The CLI has saved its model well within this time of its start, and we have then put the user's back. */
    private static final Duration START_UP = Duration.ofMinutes(2);

    private final Path settings;
    private final String model;
    private final JsonNode usersOwn;

    private DefaultModel(Path settings, String model, JsonNode usersOwn) {
        this.settings = settings;
        this.model = model;
        this.usersOwn = usersOwn;
    }

    /** Notes the user's choice before a run on this model. Returns empty if the settings can't be read. */
    @SuppressWarnings("try")
    static Optional<DefaultModel> before(String model, Environment environment) {
        Path settings = new CursorDenials(environment).fileInUse().path();
        // Runs that start together would take each other's model for the user's, so they share what the first one saw.
        Path shared = environment.stateDirectory().resolve("locks/cursor-default-model.json");
        try (FileMutex lock = FileMutex.acquire(
                        shared.resolveSibling("cursor-default-model.lock"), new Cancellation(), () -> {})
                .orElseThrow()) {
            ObjectNode now = choiceIn(JsonFile.read(settings));
            ObjectNode starts = Json.object();
            if (Files.exists(shared)
                    && shared.toFile().lastModified() > System.currentTimeMillis() - START_UP.toMillis()
                    && JsonFile.read(shared).get() instanceof ObjectNode recent) {
                starts = recent;
            }
            if (starts.path("models").valueStream().noneMatch(other -> isOf(now, other.asText()))) {
                starts.set("users_own", now);
            }
            starts.withArrayProperty("models")
                    .removeIf(other -> other.asText().equals(model))
                    .add(model);
            PrivateFiles.replace(shared, JsonTrees.bytes(starts));
            return Optional.of(new DefaultModel(settings, model, starts.path("users_own")));
        } catch (IOException | Refusal e) {
            LoggerFactory.getLogger(DefaultModel.class).debug("Could not read Cursor's default model", e);
            return Optional.empty();
        }
    }

    /** Does nothing unless the default is now this run's model, so a model that the user has chosen meanwhile stays. */
    void putBack() {
        try {
            JsonFile file = JsonFile.read(settings);
            JsonNode now = choiceIn(file);
            if (!isOf(now, model) || now.equals(usersOwn)) {
                return;
            }
            for (String key : KEYS) {
                file = file.edit(text -> usersOwn.has(key) ? text.with(usersOwn.get(key), key) : text.without(key));
            }
            UserFiles.write(settings, file.bytes());
        } catch (IOException | Refusal e) {
            LoggerFactory.getLogger(DefaultModel.class)
                    .warn("Could not put Cursor's default model back: {}", e.toString());
        }
    }

    private static ObjectNode choiceIn(JsonFile file) throws IOException {
        return file.get() instanceof ObjectNode all ? all.retain(KEYS) : Json.object();
    }

    /** Cursor stores a model's effort and speed apart from its id, so the stored id may be only the start of ours. */
    private static boolean isOf(JsonNode choice, String model) {
        return Stream.of("/model/modelId", "/model/displayModelId", "/selectedModel/modelId")
                .map(pointer -> choice.at(pointer).asText())
                .anyMatch(id -> !id.isEmpty() && model.startsWith(id));
    }
}
