package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.keyword.AnnotationKeyword;
import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A caller's JSON Schema. The CLI gets a version that it accepts, and the answer is checked against the original. */
public final class AnswerSchema {
    private static final int MOST_BYTES = 20 * 1024;
    private static final int MOST_ERRORS = 5;

    private final CliSchema adapted;
    private final Schema validator;

    private AnswerSchema(CliSchema adapted, Schema validator) {
        this.adapted = adapted;
        this.validator = validator;
    }

    /** Returns null if the brief has no schema. */
    public static @Nullable AnswerSchema of(Brief brief) {
        String text = brief.options().schema();
        return text == null ? null : parse(text);
    }

    /** Throws a {@link Refusal} for anything but a usable schema. */
    public static AnswerSchema parse(String text) {
        if (text.getBytes(UTF_8).length > MOST_BYTES) {
            throw new Refusal("schema is over the limit of 20 KB. Shorten it.");
        }
        try {
            if (!(read(text) instanceof ObjectNode original)) {
                throw new Refusal("schema must be a JSON object, such as {\"type\":\"object\",\"properties\":{}}.");
            }
            CliSchema adapted = new CliSchema(original);
            return new AnswerSchema(adapted, validator(original, adapted.usesOldTuples()));
        } catch (JsonProcessingException e) {
            // Jackson may end with a place in a source that it doesn't show, and names one of its own settings there.
            throw new Refusal(
                    "schema is not valid JSON: " + e.getOriginalMessage().replaceFirst(" \\([^(]*\\[Source: .*", ""));
        } catch (StackOverflowError e) {
            throw new Refusal("schema is nested too deeply, or refers to itself without end.");
        }
    }

    /**
     * Returns the schema to pass to the CLI. It is pure ASCII, because under the C locale Java garbles any other
     * characters in an argument.
     */
    public String forCli() throws JsonProcessingException {
        return Json.mapper().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(adapted.root());
    }

    /**
     * Checks the CLI's structured output against the schema. If it fits, the JSON alone becomes the run's answer.
     * Otherwise the report says what is wrong.
     */
    public CliReport conclude(AgentRun run, String output) {
        try {
            run.transcript().answerWith(answer(output));
            return new CliReport.Answered();
        } catch (Mismatch e) {
            return new CliReport.Failed(run.brief().agent() + "'s output does not fit the schema: " + e.getMessage());
        }
    }

    String answer(String structuredOutput) throws Mismatch {
        try {
            JsonNode answer = adapted.unwrap(read(structuredOutput));
            String errors = answer.isMissingNode() ? "it holds no value" : errors(validator, answer);
            if (!errors.isEmpty()) {
                throw new Mismatch(errors);
            }
            return answer.toString();
        } catch (JsonProcessingException e) {
            throw new Mismatch(e.getOriginalMessage());
        } catch (StackOverflowError e) {
            throw new Mismatch("the schema refers to itself without end");
        }
    }

    private static Schema validator(ObjectNode original, boolean oldTuples) {
        // By default the validator logs a warning for each keyword that it doesn't know.
        Dialect dialect = Dialect.builder(dialect(original.path("$schema").asText(), oldTuples))
                .unknownKeywordFactory((keyword, context) -> new AnnotationKeyword(keyword))
                .build();
        // Only the meta-schemas inside the validator's own jar can be loaded.
        SchemaRegistry registry = SchemaRegistry.withDefaultDialect(
                dialect, builder -> builder.schemaLoader(loader -> loader.fetchRemoteResources(false)));
        ObjectNode schema = original.deepCopy().without("$schema");
        String errors;
        try {
            errors = errors(registry.getSchema(SchemaLocation.of(dialect.getId())), schema);
            if (errors.isEmpty()) {
                Schema validator = registry.getSchema(schema);
                validator.initializeValidators();
                return validator;
            }
        } catch (RuntimeException e) {
            errors = Excerpts.oneLine(String.valueOf(e.getMessage()), 300);
        }
        throw new Refusal("schema is not a valid JSON Schema: " + errors);
    }

    private static Dialect dialect(String declared, boolean oldTuples) {
        if (declared.contains("draft-04")) {
            return Dialects.getDraft4();
        }
        if (declared.contains("draft-06") || declared.contains("draft-07")) {
            return Dialects.getDraft7();
        }
        return declared.contains("2019-09") || oldTuples ? Dialects.getDraft201909() : Dialects.getDraft202012();
    }

    private static String errors(Schema schema, JsonNode value) {
        return schema.validate(value).stream()
                .limit(MOST_ERRORS)
                .map(error -> Excerpts.oneLine(error.getInstanceLocation() + " " + error.getMessage(), 200))
                .collect(Collectors.joining("; "));
    }

    /** Parses JSON without rounding numbers or dropping their trailing zeros. */
    private static JsonNode read(String json) throws JsonProcessingException {
        return Json.mapper()
                .reader()
                .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                .readTree(json);
    }

    /** The output is not what the schema describes. */
    static final class Mismatch extends Exception {
        Mismatch(String why) {
            super(why, null, false, false);
        }
    }
}
