package dev.agentbridge.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads what the servers left on disk, with none of the product's code, and lists what should not be so. */
final class Audit {
    private static final ObjectMapper STRICT =
            new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private final Sandbox sandbox;
    private final List<String> faults = new ArrayList<>();
    private final Map<String, List<String>> closingRows = new TreeMap<>();
    private final Map<String, List<String>> attemptRows = new TreeMap<>();

    private Audit(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    /** {@code jobIds} are the jobs that clients were told of. */
    static List<String> of(Sandbox sandbox, StandIns standIns, Set<String> jobIds) throws IOException {
        Audit audit = new Audit(sandbox);
        standIns.survivors().forEach(pid -> audit.faults.add("process: " + pid + " still runs"));
        audit.readLog();
        audit.checkJobs(jobIds);
        audit.checkFiles();
        return audit.faults;
    }

    private void readLog() throws IOException {
        Path log = sandbox.state().resolve("log.jsonl");
        for (String line : Files.readAllLines(log)) {
            // The row of an apply names the job whose result it lands, and is no part of that job.
            parse(log, line)
                    .filter(row -> row.hasNonNull("job_id") && !row.has("undo"))
                    .ifPresent(this::addRow);
        }
    }

    private void addRow(JsonNode row) {
        String id = row.get("job_id").asText();
        if (row.has("landed")) {
            checkLanding(id, row);
        }
        if (row.has("handed_over_to")) {
            attemptRows
                    .computeIfAbsent(id, any -> new ArrayList<>())
                    .add(attempt(row.path("agent"), row.path("status"), row.path("followed_by")));
        } else {
            closingRows
                    .computeIfAbsent(id, any -> new ArrayList<>())
                    .add(row.path("status").asText());
        }
    }

    private void checkLanding(String id, JsonNode row) {
        boolean shouldLand = row.path("status").asText().equals("ok") && !isHeldOnPurpose(id);
        if (row.path("files_changed").asInt() > 0 && row.get("landed").asBoolean() != shouldLand) {
            faults.add("landing: job " + id + " has the row " + row);
        }
    }

    private boolean isHeldOnPurpose(String id) {
        try {
            return Files.readString(sandbox.state().resolve("jobs/" + id + "/task.txt"))
                    .contains(":HELD:");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String attempt(JsonNode agent, JsonNode status, JsonNode reason) {
        return (agent.asText() + " " + status.asText() + " then " + reason.asText()).toLowerCase(Locale.ROOT);
    }

    private void checkJobs(Set<String> jobIds) throws IOException {
        Set<String> unstored = new HashSet<>(jobIds);
        unstored.addAll(closingRows.keySet());
        unstored.addAll(attemptRows.keySet());
        for (Path job : PrivateFiles.list(sandbox.state().resolve("jobs"))) {
            String id = job.getFileName().toString();
            unstored.remove(id);
            Path file = job.resolve("job.json");
            if (Files.exists(file)) {
                parse(file, Files.readString(file)).ifPresent(record -> checkJob(id, record));
            } else {
                faults.add("record: job " + id + " has a directory and no record");
            }
        }
        unstored.forEach(id -> faults.add("record: job " + id + " is not stored"));
        for (Path claim : PrivateFiles.list(sandbox.state().resolve("running"))) {
            faults.add((Debris.hasRecord(sandbox, claim) ? "running: " : "temp: ") + claim + " was never settled");
        }
    }

    private void checkJob(String id, JsonNode record) {
        String status = record.at("/outcome/ending/status").asText().toLowerCase(Locale.ROOT);
        // A second opinion that got as far as its reviewers is logged as their jobs, and an apply under the job it
        // lands.
        boolean loggedInParts =
                List.of("second_opinion", "apply").contains(record.path("tool").asText())
                        && !record.hasNonNull("logMark");
        List<String> rows = closingRows.getOrDefault(id, List.of());
        if (status.equals("running")) {
            faults.add("running: job " + id + " reads so");
        } else if (!rows.equals(loggedInParts ? List.of() : List.of(status))) {
            faults.add("log: job " + id + " ended as " + status + " and has the rows " + rows);
        }
        List<String> earlier = new ArrayList<>();
        record.at("/outcome/handedOverFrom")
                .forEach(each ->
                        earlier.add(attempt(each.at("/target/agent"), each.path("status"), each.path("sequel"))));
        List<String> logged = attemptRows.getOrDefault(id, List.of());
        if (!logged.equals(earlier)) {
            faults.add("log: job " + id + " had the earlier attempts " + earlier + " and has the rows " + logged);
        }
    }

    private void checkFiles() throws IOException {
        PrivateFiles.list(sandbox.temp()).forEach(file -> faults.add("temp: " + file));
        try (Stream<Path> tree = Files.walk(sandbox.state())) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                String name = file.getFileName().toString();
                if (name.endsWith(".tmp")) {
                    faults.add("temp: " + file);
                } else if (name.endsWith(".json") && !name.equals("job.json")) {
                    parse(file, Files.readString(file));
                } else if (name.startsWith("turn-")) {
                    // A kill may tear the last line of a turn, which the format allows.
                    List<String> lines =
                            new String(Files.readAllBytes(file), UTF_8).lines().toList();
                    lines.stream().limit(Math.max(0, lines.size() - 1)).forEach(line -> parse(file, line));
                }
            }
        }
    }

    private Optional<JsonNode> parse(Path file, String text) {
        try {
            JsonNode json = STRICT.readTree(text);
            if (json.isObject()) {
                return Optional.of(json);
            }
        } catch (IOException e) {
            // Reported below, like any other text that is no object.
        }
        faults.add("record: " + file + " holds the unparsable " + Excerpts.oneLine(text, 200));
        return Optional.empty();
    }
}
