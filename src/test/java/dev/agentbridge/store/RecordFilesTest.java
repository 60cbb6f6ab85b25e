package dev.agentbridge.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.model.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordFilesTest {
    private static final String SOUND = """
            {"some_name":"é\\n","count":3,"share":0.5,"flag":true,"at":"2026-01-02T03:04:05Z","status":"OK",\
            "sizes":[1,9007199254740993],"places":{"a":"file:///a%20b"}}""";

    @TempDir
    Path directory;

    @RecordFiles.SnakeCase
    record Sample(
            String someName,
            int count,
            @Nullable Double share,
            boolean flag,
            @Nullable Instant at,
            Status status,
            List<Long> sizes,
            @Nullable Map<String, URI> places) {}

    @Test
    void aRecordIsWrittenAsItWasRead() throws IOException {
        Path file = directory.resolve("sample.json");
        RecordFiles.write(file, read(SOUND));

        assertThat(Files.readString(file)).isEqualTo(SOUND);
    }

    @Test
    void unknownFieldsAreIgnoredAndOptionalOnesMayBeMissing() throws IOException {
        assertThat(read("{\"some_name\":\"\",\"status\":\"OK\",\"sizes\":[],\"at\":null,\"later\":[{}]}"))
                .isEqualTo(new Sample("", 0, null, false, null, Status.OK, List.of(), null));
    }

    @Test
    void aConstantOfALaterReleaseReadsAsUnknown() throws IOException {
        assertThat(read(SOUND.replace("OK", "WAITING")).status()).isEqualTo(Status.UNKNOWN);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "some_name|other",
                ":3|:[]",
                ":3|:3000000000",
                "true|\"yes\"",
                "2026|soon",
                "\"OK\"|[]",
                "[1,|[null,",
                "[1,9007199254740993]|{}",
                "a%20b|a b",
                "}}|}"
            })
    void aFieldThatDoesNotFitIsDamage(String sound, String damaged) {
        assertThatThrownBy(() -> read(SOUND.replace(sound, damaged)))
                .isInstanceOf(IOException.class)
                .hasMessageStartingWith("sample is damaged");
    }

    private static Sample read(String json) throws IOException {
        return RecordFiles.read(new ByteArrayInputStream(json.getBytes(UTF_8)), "sample", Sample.class);
    }
}
