package dev.agentbridge.config;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one rules file token by token, so that every error can name its line. Anything unclear in the file is refused.
 */
record RulesParser(Path file, boolean usersOwn, AgentNames names, Environment environment) {
    private static final List<String> RESTRICTIONS = List.of("read_only", "require_zdr", "allowed_agents", "withhold");
    private static final List<String> FIXED_KEYS = List.of(
            "read_only",
            "require_zdr",
            "allowed_agents",
            "allowed_roots",
            "default_model",
            "fallback",
            "on_cap",
            "pace",
            "trust_hooks",
            "timeout_seconds",
            "isolate",
            "paid_usage",
            "without_undo",
            "withhold",
            "accounts",
            "reserve",
            "on_plan",
            "builder",
            "subagents",
            "trust_repositories",
            "sandbox");
    private static final String SERVERS = "_mcp_servers";

    Rules parse(byte[] bytes) throws IOException {
        try (JsonParser json = Json.byHand().createParser(bytes)) {
            json.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
            if (json.nextToken() == null) {
                if (text(bytes).isBlank()) {
                    // A failed or unfinished save leaves an empty file, and the file may have held rules before.
                    throw problem((JsonLocation) null, "the file is empty; write {} for no rules, or remove it");
                }
                return Rules.none(file);
            }
            expect(json, JsonToken.START_OBJECT, "the file must hold one object, such as {\"require_zdr\": true}");
            Rules rules = rules(json);
            if (json.nextToken() != null) {
                throw problem(json, "there is more after the closing brace");
            }
            return rules;
        } catch (JsonProcessingException e) {
            // A wrong encoding shows up as a syntax error. This call throws the more helpful message in that case.
            text(bytes);
            throw problem(
                    e.getLocation(),
                    "not valid JSON: "
                            + e.getOriginalMessage().replaceAll(" \\((for \\w+ starting|start marker) at .*", ""));
        }
    }

    private String text(byte[] bytes) {
        return Unicode.decode(bytes)
                .orElseThrow(
                        () -> new Refusal(file + " is not UTF-8 text. Calls are refused until it is saved as UTF-8."));
    }

    private Rules rules(JsonParser json) throws IOException {
        RulesBuilder rules = RulesBuilder.copyOf(Rules.none(file));
        JsonLocation fallbackPlace = null;
        Map<String, List<String>> servers = new TreeMap<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String key = knownKey(json);
            if (json.nextToken() == JsonToken.VALUE_NULL) {
                continue;
            }
            switch (key) {
                case "read_only" -> rules.readOnly(flag(json, key));
                case "require_zdr" -> rules.requireZdr(flag(json, key));
                case "allowed_agents" -> rules.allowedAgents(list(json, key, anAgent(), name -> agent(json, name)));
                case "allowed_roots" -> rules.allowedRoots(folders(json, key));
                case "on_cap" -> rules.onCap(oneOf(json, key, Rules.OnCap.values()));
                case "on_plan" -> rules.onPlan(oneOf(json, key, Rules.OnPlan.values()));
                case "builder" -> rules.builder(agent(json, json.getText()));
                case "subagents" -> rules.subagents(oneOf(json, key, Rules.OnSubagent.values()));
                case "trust_repositories" -> rules.trustRepositories(folders(json, key));
                case "sandbox" -> rules.sandbox(oneOf(json, key, Rules.ConfinedWrites.values()));
                case "timeout_seconds" -> rules.timeout(timeout(json));
                case "isolate" -> rules.isolate(flag(json, key));
                case "paid_usage" -> rules.paidUsage(flag(json, key));
                case "without_undo" -> rules.withoutUndo(flag(json, key));
                case "withhold" -> rules.withhold(list(json, key, "*.sql", pattern -> pattern));
                case "pace" -> rules.pace(flag(json, key));
                case "default_model" -> rules.defaultModels(models(json));
                case "fallback" -> {
                    fallbackPlace = json.currentTokenLocation();
                    rules.fallback(list(json, key, anAgent() + ":MODEL", entry -> target(json, entry)));
                }
                case "accounts" -> rules.accounts(new AccountsParser(this, json).accounts());
                case "reserve" -> rules.reserve(reserve(json));
                case "trust_hooks" -> rules.trustHooks(folders(json, key));
                default -> servers.put(key.replace(SERVERS, ""), list(json, key, "NAME", name -> name));
            }
        }
        for (Target entry : rules.fallback()) {
            if (entry.account() != null
                    && rules.accounts().stream()
                            .noneMatch(account -> account.label().equals(entry.plan()))) {
                throw problem(
                        fallbackPlace,
                        "\"fallback\" names " + Excerpts.oneLine(entry.plan(), 60) + ", which is not in \"accounts\"");
            }
        }
        return rules.mcpServers(servers).build();
    }

    private String knownKey(JsonParser json) throws IOException {
        String key = json.currentName();
        List<String> allKeys = Stream.concat(
                        FIXED_KEYS.stream(), names.takingServers().stream().map(agent -> agent + SERVERS))
                .toList();
        List<String> keys = usersOwn ? allKeys : RESTRICTIONS;
        if (keys.contains(key)) {
            return key;
        }
        if (allKeys.contains(key)) {
            throw problem(
                    json,
                    "\"" + key + "\" belongs in ~/.agent-bridge/config.json; a repository can only set "
                            + String.join(", ", keys));
        }
        throw problem(
                json, "unknown key \"" + Excerpts.oneLine(key, 60) + "\"; the keys are " + String.join(", ", keys));
    }

    private boolean flag(JsonParser json, String key) throws IOException {
        if (!json.currentToken().isBoolean()) {
            throw problem(json, "\"" + key + "\" must be true or false, without quotes");
        }
        return json.getBooleanValue();
    }

    private Duration timeout(JsonParser json) throws IOException {
        int seconds =
                json.currentToken() == JsonToken.VALUE_NUMBER_INT && json.getTextLength() < 5 ? json.getIntValue() : 0;
        if (seconds < 1 || seconds > JobRequest.MAX_TIMEOUT_SECONDS) {
            throw problem(
                    json,
                    "\"timeout_seconds\" must be a whole number from 1 to " + JobRequest.MAX_TIMEOUT_SECONDS
                            + ", without quotes");
        }
        return Duration.ofSeconds(seconds);
    }

    private int reserve(JsonParser json) throws IOException {
        int percent =
                json.currentToken() == JsonToken.VALUE_NUMBER_INT && json.getTextLength() < 3 ? json.getIntValue() : -1;
        if (percent < 0) {
            throw problem(json, "\"reserve\" is a percentage, and must be a whole number from 0 to 99, without quotes");
        }
        return percent;
    }

    private <T extends Enum<T>> T oneOf(JsonParser json, String key, T[] choices) throws IOException {
        String word = json.getText().strip();
        for (T choice : choices) {
            if (choice.name().equalsIgnoreCase(word)) {
                return choice;
            }
        }
        List<String> words = Stream.of(choices)
                .map(choice -> "\"" + choice.name().toLowerCase(Locale.ROOT) + "\"")
                .toList();
        throw problem(json, "\"" + key + "\" must be " + Excerpts.listed(words, "or"));
    }

    <T> List<T> list(JsonParser json, String key, String example, Function<String, T> entry) throws IOException {
        String shape = "\"" + key + "\" must be a list of strings, such as [\"" + example + "\"]";
        expect(json, JsonToken.START_ARRAY, shape);
        List<T> entries = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            expect(json, JsonToken.VALUE_STRING, shape);
            entries.add(entry.apply(json.getText().strip()));
        }
        return List.copyOf(entries);
    }

    private List<Path> folders(JsonParser json, String key) throws IOException {
        return list(json, key, "~/work", path -> root(json, path));
    }

    private Map<String, String> models(JsonParser json) throws IOException {
        String shape = "\"default_model\" must give a model for each agent, such as {\"" + anAgent() + "\": \"MODEL\"}";
        expect(json, JsonToken.START_OBJECT, shape);
        Map<String, String> models = new TreeMap<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String agent = agent(json, json.currentName());
            if (json.nextToken() != JsonToken.VALUE_NULL) {
                expect(json, JsonToken.VALUE_STRING, shape);
                if (json.getText().isBlank() || models.put(agent, json.getText().strip()) != null) {
                    throw problem(json, "give " + agent + " exactly one model, or leave it out");
                }
            }
        }
        return models;
    }

    String agent(JsonParser json, String name) {
        String agent = name.strip().toLowerCase(Locale.ROOT);
        if (!names.all().contains(agent)) {
            throw problem(
                    json,
                    "unknown agent \"" + Excerpts.oneLine(name, 60) + "\"; the agents are "
                            + String.join(", ", names.all()));
        }
        return agent;
    }

    private String anAgent() {
        return names.all().get(0);
    }

    private Target target(JsonParser json, String entry) {
        Target target = Target.parse(entry);
        return new Target(agent(json, target.agent()), target.account(), target.model());
    }

    Path root(JsonParser json, String path) {
        Path root = environment.resolve(path, Path.of(""));
        if (!root.isAbsolute()) {
            throw problem(json, "the path \"" + path + "\" must be absolute or start with ~/");
        }
        return root;
    }

    void expect(JsonParser json, JsonToken token, String complaint) {
        if (json.currentToken() != token) {
            throw problem(json, complaint);
        }
    }

    Refusal problem(JsonParser json, String complaint) {
        return problem(json.currentTokenLocation(), complaint);
    }

    private Refusal problem(@Nullable JsonLocation where, String complaint) {
        return new Refusal(file + ", line " + (where == null ? 1 : where.getLineNr()) + ": " + complaint
                + ". Calls are refused until the file is fixed.");
    }
}
