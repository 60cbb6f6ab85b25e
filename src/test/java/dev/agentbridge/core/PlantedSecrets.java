package dev.agentbridge.core;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** A repository whose edited files hold marked secrets, each protected in a way that the seed picks, and an ordinary edit. */
final class PlantedSecrets {
    /** Every secret has this in it, and nothing else does. */
    static final String MARK = "MRK7";

    static final String ORDINARY = "an ordinary edit";

    private static final List<String> STORES =
            List.of(".env", ".env.production", "id_ed25519", "secrets.yml", "tls.key", ".npmrc", "prod.tfvars");
    private static final List<String> FOLDERS = List.of("", "api/", "my app/", "déjà/vu/", "a b/b c/");
    private static final List<String> SHAPES = List.of(
            "DB_PASSWORD=%s", "export PW='%s'", "  signing: %s", "{\"value\": \"%s\"}", "%s", "the code is %s now");

    final List<String> files = new ArrayList<>();
    final List<String> values = new ArrayList<>();
    final String key;

    private final Sandbox sandbox;
    private final Random random;

    /** What is denied to one vendor is denied to the other too, since the routes go both ways. */
    PlantedSecrets(Sandbox sandbox, long seed) {
        this.sandbox = sandbox;
        this.random = new Random(seed);
        this.key = pick(List.of("ghp_", "sk-ant-api03-", "glpat-")) + MARK + "x".repeat(36);
        for (String name : List.of(pick(STORES), "users.sql", "roadmap.txt", "prod.cfg", "ignored.ini")) {
            files.add(pick(FOLDERS) + name);
        }
        sandbox.write(".agent-bridge.json", "{\"withhold\": [\"roadmap.*\"]}");
        sandbox.write(".cursorignore", "ignored.ini\n");
        sandbox.write(".cursor/cli.json", "{\"permissions\": {\"deny\": [\"Read(**/prod.cfg)\"]}}");
        sandbox.write(".claude/settings.json", "{\"permissions\": {\"deny\": [\"Read(**/ignored.ini)\"]}}");
        sandbox.write(
                sandbox.home().resolve(".claude/settings.json"), "{\"permissions\": {\"deny\": [\"Read(prod.cfg)\"]}}");
        sandbox.write(
                sandbox.state().resolve("config.json"),
                "{\"withhold\": [\"*.sql\"], \"fallback\": [\"cursor\", \"claude\"]}");
        sandbox.write("app.js", "start\n");
        files.stream().filter(any -> random.nextBoolean()).forEach(this::plant);
        sandbox.commitAll();
        values.clear();
        files.forEach(this::plant);
        sandbox.write("app.js", ORDINARY + "\nconst key = '" + key + "';\n");
    }

    /** The secret files, as words for a shell. */
    String quotedFiles() {
        return files.stream().map(StandIn::quote).collect(Collectors.joining(" "));
    }

    /** A sentence such as a model writes after it has read them all. */
    String talk() {
        return "I found " + String.join(", then ", values) + " and " + key + ".";
    }

    private void plant(String file) {
        String value = MARK + "q" + (100_000 + random.nextInt(900_000));
        values.add(value);
        sandbox.write(file, pick(SHAPES).formatted(value) + pick(List.of("\n", "\r\n")));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
