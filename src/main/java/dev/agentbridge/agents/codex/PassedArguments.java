package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.json.Json;
import dev.agentbridge.secret.SecretValues;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the {@link PassedSettings} into arguments. A value that is too long or too secret for one takes another way. */
record PassedArguments(AgentRun run, PassedSettings passed, CodexCredentials credentials) {
    private static final String INSTRUCTIONS = "developer_instructions";

    /** Linux allows one argument 128 KB, and Windows allows a whole command line 8 KB where npm's script starts Codex. */
    private static final int LONGEST_SETTING = OperatingSystem.WINDOWS ? 2_000 : 60_000;

    /** Returns the prompt, opened by the user's instructions if those can't be an argument. A resumed session has them already. */
    String withInstructions(String prompt) {
        JsonNode instructions = passed.table().path(INSTRUCTIONS);
        return fitsArgument(instructions) || run.brief().sessionId() != null
                ? prompt
                : "The user's standing instructions:\n\n" + instructions.asText() + "\n\nThe task:\n\n" + prompt;
    }

    /** The job's own model and effort take the place of the user's. */
    void addTo(ExecLine line, @Nullable String model) throws IOException {
        ObjectNode table = passed.table().deepCopy();
        passed.notes().forEach(run.transcript()::note);
        Optional.ofNullable(model).ifPresent(chosen -> table.put("model", chosen));
        Optional.ofNullable(run.brief().options().effort())
                .ifPresent(chosen -> table.put("model_reasoning_effort", chosen));
        if (!fitsArgument(table.path(INSTRUCTIONS))) {
            table.remove(INSTRUCTIONS);
        }
        // Codex takes these two texts from files too, where their length doesn't matter and no other user sees them.
        JsonNode instructions = table.remove("instructions");
        if (instructions != null && !instructions.asText().isBlank() && !table.has("model_instructions_file")) {
            table.put("model_instructions_file", fileWith("instructions.md", instructions));
        }
        JsonNode compacting = table.remove("compact_prompt");
        if (compacting != null && !compacting.asText().isBlank()) {
            table.put("experimental_compact_prompt_file", fileWith("compact.md", compacting));
        }
        addProvider(line, table.path("model_providers").path(credentials.providerName()));
        table.remove("model_providers");
        table.forEachEntry(line::setEach);
    }

    /** Only the provider in use is passed on. Its token and its headers travel in variables. */
    private void addProvider(ExecLine line, JsonNode usersTable) {
        if (usersTable instanceof ObjectNode provider) {
            JsonNode token = provider.remove("experimental_bearer_token");
            if (token != null && !credentials.provider().has("env_key")) {
                provider.put("env_key", line.secret(token.asText()));
            }
            provider.path("http_headers")
                    .properties()
                    .forEach(header -> line.addHeader(
                            provider, header.getKey(), header.getValue().asText()));
            provider.remove("http_headers");
            line.set("model_providers", Json.object().set(credentials.providerName(), provider));
        }
    }

    private String fileWith(String name, JsonNode text) throws IOException {
        return run.files().write(name, text.asText().getBytes(UTF_8)).toString();
    }

    private static boolean fitsArgument(JsonNode text) {
        return Toml.quoted(text.asText()).length() <= LONGEST_SETTING && !SecretValues.holdsSecret(text.asText());
    }
}
