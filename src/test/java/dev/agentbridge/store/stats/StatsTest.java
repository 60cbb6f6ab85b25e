package dev.agentbridge.store.stats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatsTest {
    static final String BASIC =
            "{\"timestamp\":\"2026-12-25T10:00:00.000Z\",\"tool\":\"ask_cursor\",\"mode\":\"write\",\"model\":\"é\",\"cwd\":\"/repo\",\"task_chars\":333,\"output_chars\":0,\"duration_ms\":1281,\"exit_code\":1,\"timed_out\":false}";

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16BE,true"})
    void readsBasicRowsHoweverTheyWereSaved(String charset, boolean bom) throws IOException {
        String text = BASIC + "\r\n\n" + BASIC.replace("\"exit_code\":1", "\"exit_code\":0") + "\r "
                + BASIC.replace("false", "true").replace("1281", "\"1281\"");

        Stats stats = read(((bom ? "\uFEFF" : "") + text).getBytes(Charset.forName(charset)), Instant.MIN);

        Totals model = stats.byAgent().get("cursor").byModel().get("é");
        assertThat(stats.skippedLines()).isZero();
        assertThat(model.durationMs()).isEqualTo(3843);
        assertThat(model.outcomes()).isEqualTo(Map.of("failed", 1L, "ok", 1L, "timed_out", 1L));
    }

    @Test
    void damagedLinesAreCountedNotGuessedAt() throws IOException {
        List<String> damaged = List.of(
                "[]",
                "{}",
                "null",
                "\0\0\0",
                BASIC + BASIC,
                BASIC.replace("1281", "\"1,281\""),
                BASIC.replace("1281", "-5"),
                BASIC.replace(".000Z", ""),
                BASIC.replace("12-25", "02-30"),
                BASIC.replace("10:00", "1O:00"),
                BASIC.replace("2026", "+999999999")
                        .replace("10:00:00.000Z", "23:00:00-18:00")
                        .replace("25T", "31T"),
                BASIC.replace("\"cwd\"", "\"tool\""),
                "x".repeat(2 << 20));

        Stats stats = read((BASIC + "\n" + String.join("\n", damaged) + "\n" + BASIC).getBytes(UTF_8), Instant.MIN);

        assertThat(stats.calls()).isEqualTo(2);
        assertThat(stats.skippedLines()).isEqualTo(damaged.size());
    }

    @Test
    void aRowTornAnywhereCostsOnlyItself() throws IOException {
        Random random = new Random(9);
        String log = IntStream.range(0, 300)
                .mapToObj(i -> BASIC.substring(0, 1 + random.nextInt(BASIC.length() - 1)) + "\n" + BASIC + "\n")
                .collect(Collectors.joining());

        Stats stats = read(log.getBytes(UTF_8), Instant.MIN);

        assertThat(List.of(stats.calls(), stats.skippedLines())).containsOnly(300L);
    }

    @Test
    void thePeriodGoesByTheInstantNotTheText() throws IOException {
        String log = BASIC + "\n" + BASIC.replace("10:00:00.000Z", "11:30:00+02:00") + "\n"
                + BASIC.replace("10:00:00.000Z", "15:20:00+0530");

        assertThat(read(log.getBytes(UTF_8), Instant.parse("2026-12-25T09:45:00Z"))
                        .calls())
                .isEqualTo(2);
    }

    @Test
    void onlyAFinishedWriteIsKeptARefusalIsNotChartedAndAModelHasOneRow() throws IOException {
        String write = BASIC.replace("}", ",\"files_changed\":1,\"reported_model\":\"Big 2\",\"status\":\"%s\"}");
        String log = String.join(
                "\n",
                write.formatted("ok").replace("\"é\"", "null"),
                write.formatted("ok"),
                write.formatted("timed_out"),
                BASIC.replace("}", ",\"status\":\"refused\"}").replace("é", "typo"));

        Stats stats = read(log.getBytes(UTF_8), Instant.MIN);

        Stats.AgentStats cursor = stats.byAgent().get("cursor");
        assertThat(cursor.totals().kept()).isEqualTo(2);
        assertThat(cursor.totals().outcomes()).containsEntry("refused", 1L);
        assertThat(stats.byDay().values()).containsExactly(Map.of("cursor", 3L));
        assertThat(cursor.byModel()).containsOnlyKeys("é");
        assertThat(cursor.byModel().get("é").calls()).isEqualTo(3);
    }

    private Stats read(byte[] content, Instant since) throws IOException {
        return Stats.read(Files.write(directory.resolve("log"), content), since, ZoneOffset.UTC);
    }

    @Test
    void aLineThatIsTooLongIsSkippedUnread() throws IOException {
        String tooLong = BASIC.replace("/repo", "x".repeat(1 << 20));

        Stats stats = read(String.join("\n", BASIC, tooLong, BASIC).getBytes(UTF_8), Instant.MIN);

        assertThat(stats.calls()).isEqualTo(2);
        assertThat(stats.skippedLines()).isOne();
    }
}
