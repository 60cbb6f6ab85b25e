package dev.agentbridge.mcp.tool;

import static dev.agentbridge.mcp.tool.Parameter.optional;
import static dev.agentbridge.mcp.tool.Parameter.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.agentbridge.json.Json;
import dev.agentbridge.mcp.tool.Tool.Definition;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArgumentsTest {
    private static final Parameter<String> TASK = required("task", Shape.TEXT, "");
    private static final Parameter<String> MODE = optional("mode", Shape.oneOf(List.of("plan", "write")), "");
    private static final Parameter<Long> SECONDS = optional("seconds", Shape.between(1, 3600), "");
    private static final Parameter<BigDecimal> BUDGET = optional("budget", Shape.DOLLARS, "");
    private static final Parameter<Boolean> WEB = optional("web", Shape.FLAG, "");
    private static final Parameter<List<String>> FILES = optional("files", Shape.TEXTS, "");
    private static final Parameter<String> SCHEMA = optional("schema", Shape.JSON_SCHEMA, "");
    private static final Definition TOOL =
            new Definition("ask", "", false, List.of(TASK, MODE, SECONDS, BUDGET, WEB, FILES, SCHEMA));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "task": null              | `task` is missing. It must be a string.
            "task": " \\n"            | `task` must not be empty.
            "task": 5                 | `task` must be a string, not 5.
            "mode": "Write"           | `mode` must be exactly one of plan, write, not "Write".
            "mode": "write "          | `mode` must be exactly one of plan, write, not "write ".
            "seconds": 1.5            | `seconds` must be a whole number from 1 to 3600, not 1.5.
            "seconds": "10s"          | `seconds` must be a whole number from 1 to 3600, not "10s".
            "seconds": 4294967297     | `seconds` must be a whole number from 1 to 3600, not 4294967297.
            "budget": "1e999999999"   | `budget` must be a number above 0, not "1e999999999".
            "web": "no"               | `web` must be true or false, not "no".
            "files": "a.txt"          | `files` must be an array of strings, none of them empty, not "a.txt".
            "files": ["a", null]      | `files` must be an array of strings, none of them empty, not ["a",null].
            "prompt": "a"             | ask has no argument `prompt`. It takes task, mode, seconds, budget, web, files, schema.
            """)
    void aFaultIsNamedWithWhatIsAllowed(String field, String reason) throws IOException {
        Arguments arguments = parse("{\"task\": \"Go\", " + field + "}");

        assertThatThrownBy(() -> arguments.check(false, List.of()))
                .isInstanceOf(Refusal.class)
                .hasMessage(reason);
    }

    @Test
    void zeroIsAValueWhereItIsAllowedUnlessTheClientFillsInZeros() {
        Parameter<Long> wait = optional("wait", Shape.atLeast(0), "");
        Definition tool = new Definition("ask", "", true, List.of(wait, SECONDS));
        Arguments filled = new Arguments(tool, Map.of("wait", 0, "seconds", "0"));

        filled.check(false, List.of());

        assertThat(new Arguments(tool, Map.of("wait", 0)).find(wait)).contains(0L);
        assertThat(filled.find(wait)).isEmpty();
        assertThat(filled.find(SECONDS)).isEmpty();
    }

    @Test
    void aSchemaIsTheSameAsAnObjectOrAString() throws IOException {
        assertThat(parse("{\"schema\": {\"const\": null, \"maximum\": 2.5}}").find(SCHEMA))
                .isEqualTo(parse("{\"schema\": \"{\\\"const\\\":null,\\\"maximum\\\":2.5}\"}")
                        .find(SCHEMA))
                .contains("{\"const\":null,\"maximum\":2.5}");
    }

    @Test
    void everySpellingOfAValueReadsTheSameAndEveryFaultIsNamed() {
        Random random = new Random(20261225);
        for (int round = 0; round < 3000; round++) {
            Map<String, Object> sent = new HashMap<>();
            Map<Parameter<?>, Object> expected = new HashMap<>();
            Set<String> spoiled = new HashSet<>();
            for (Sample sample : samples(random)) {
                String name = sample.parameter().name();
                int fate = random.nextInt(12);
                if (fate == 0) {
                    sent.put(name, pick(random, sample.faults()));
                    spoiled.add(name);
                } else if (fate < 8 || sample.parameter().equals(TASK)) {
                    sent.put(name, pick(random, sample.spellings()));
                    expected.put(sample.parameter(), sample.value());
                } else if (fate < 10) {
                    sent.put(name, null);
                }
            }

            Arguments arguments = new Arguments(TOOL, sent);

            assertThat(namedIn(arguments)).as("%s", sent).isEqualTo(spoiled);
            for (Parameter<?> parameter : TOOL.parameters()) {
                Object read = arguments.find(parameter).orElse(null);
                assertThat(read).as("%s of %s", parameter.name(), sent).isEqualTo(expected.get(parameter));
            }
        }
    }

    private record Sample(Parameter<?> parameter, Object value, List<?> spellings, List<?> faults) {}

    private static List<Sample> samples(Random random) {
        String text = "-" + new String(random.ints(8, 0, 0x1F700).toArray(), 0, 8);
        String mode = random.nextBoolean() ? "plan" : "write";
        long n = 1L + random.nextInt(3600);
        BigDecimal dollars = BigDecimal.valueOf(random.nextInt(999) * 10L + 1, 2);
        boolean flag = random.nextBoolean();
        return List.of(
                new Sample(TASK, text, List.of(text), List.of("", "\t", n, flag, List.of(text), Map.of())),
                new Sample(MODE, mode, List.of(mode), List.of(" " + mode, mode.toUpperCase(Locale.ROOT), text, flag)),
                new Sample(
                        SECONDS,
                        n,
                        List.of(n, (int) n, "" + n, " " + n + " ", n + ".0", new BigDecimal(n + ".00"), n + "0e-1"),
                        List.of(-n, n + 3600, n + (1L << 32), n + ".5", "0x" + n, "NaN", "٣", flag, List.of(n))),
                new Sample(
                        BUDGET,
                        dollars,
                        List.of(dollars, dollars.toString(), dollars + "00"),
                        List.of(dollars.negate(), "$" + dollars, "1,5", "Infinity")),
                new Sample(WEB, flag, List.of(flag, "" + flag), List.of(1, "maybe", List.of(flag))),
                new Sample(FILES, List.of(text), List.of(List.of(text)), List.of(text, List.of(n), List.of(text, ""))));
    }

    private static Set<String> namedIn(Arguments arguments) {
        try {
            arguments.check(false, List.of());
            return Set.of();
        } catch (Refusal refusal) {
            return refusal.getMessage()
                    .lines()
                    .map(line -> line.split("`", -1)[1])
                    .collect(Collectors.toSet());
        }
    }

    private static Object pick(Random random, List<?> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Arguments parse(String json) throws IOException {
        return new Arguments(TOOL, Json.mapper().readValue(json, new TypeReference<Map<String, Object>>() {}));
    }
}
