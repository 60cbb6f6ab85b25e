package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.secret.SecretValues;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One provider's table in Codex's settings. It is a missing node for a provider that Codex has built in. */
record ProviderTable(JsonNode table) {
    private static final Pattern VARIABLE = Pattern.compile("\\b[A-Z][A-Z0-9_]{2,}\\b");
    private static final List<String> LOGIN_COMMANDS = List.of("/auth", "/aws/credential_export", "/aws/auth_refresh");

    /** These keys' values reach Codex in variables, and all others as arguments. */
    private static final List<String> SENT_IN_VARIABLES = List.of("experimental_bearer_token", "http_headers");

    /** Returns the variables with the provider's credentials, including those that its login command names. */
    Stream<String> variables() {
        Stream<String> inCommands = LOGIN_COMMANDS.stream()
                .flatMap(pointer -> table.at(pointer).path("args").valueStream())
                .flatMap(argument ->
                        VARIABLE.matcher(argument.asText()).results().map(MatchResult::group))
                .filter(SecretNames::looksSecret);
        return Stream.of(
                        Stream.ofNullable(Json.text(table, "env_key")),
                        table.path("env_http_headers").valueStream().map(JsonNode::asText),
                        inCommands)
                .flatMap(names -> names);
    }

    /** Returns a key whose value is a secret that only an argument could carry. */
    Optional<String> secretInArguments() {
        return table.propertyStream()
                .filter(key -> !SENT_IN_VARIABLES.contains(key.getKey()))
                .filter(key -> holdsSecret(key.getValue())
                        || (key.getKey().equals("query_params")
                                && key.getValue()
                                        .propertyStream()
                                        .map(Map.Entry::getKey)
                                        .anyMatch(SecretNames::looksSecret)))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    static boolean holdsSecret(JsonNode value) {
        return value.isContainerNode()
                ? value.valueStream().anyMatch(ProviderTable::holdsSecret)
                : SecretValues.holdsSecret(value.asText());
    }
}
