package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.host.HostTurn;
import dev.agentbridge.agents.host.HostTurn.Mode;
import dev.agentbridge.agents.host.HostTurn.Origin;
import dev.agentbridge.json.JsonView;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads how the present turn began from the last rows of a rollout, newest first. The file may have any size. */
final class RolloutEnd {
    /** A prompt's hook runs just after its turn's first rows were written, so this much nearly always holds them. */
    private static final int USUAL_BYTES = 64 << 10;

    /** The first turn's rows lie behind the project's instructions, and a long answer comes after the last caps. */
    private static final int MOST_BYTES = 2 << 20;

    private static final String SAMPLE = """
            {"payload":{"type":"token_count","rate_limits":{"primary":{"used_percent":1.0,"window_minutes":300,"resets_at":1800000000}}}}
            {"payload":{"type":"task_started","turn_id":""}}
            {"type":"turn_context","payload":{"turn_id":"","permission_profile":{"file_system":{"entries":[{"path":{"value":{"kind":"root"}}}]}}}}
            """;

    private final String turn;
    private @Nullable Origin origin;
    private @Nullable Mode mode;
    private boolean forbidsEdits;
    private @Nullable CapsReading caps;

    private RolloutEnd(String turn) {
        this.turn = turn;
    }

    static HostTurn read(Path file, String turn) throws IOException {
        try (RandomAccessFile rows = new RandomAccessFile(file.toFile(), "r")) {
            RolloutEnd end = new RolloutEnd(turn);
            if (!end.scan(last(rows, USUAL_BYTES)) && rows.length() > USUAL_BYTES) {
                end = new RolloutEnd(turn);
                end.scan(last(rows, MOST_BYTES));
            }
            return end.result();
        }
    }

    static void warmUp() {
        RolloutEnd end = new RolloutEnd("");
        end.scan(SAMPLE.getBytes(UTF_8));
        end.result();
    }

    static byte[] last(RandomAccessFile rows, int mostBytes) throws IOException {
        long length = rows.length();
        byte[] bytes = new byte[(int) Math.min(length, mostBytes)];
        rows.seek(length - bytes.length);
        rows.readFully(bytes);
        return bytes;
    }

    /** Returns true if it has found all that it looks for. A row that is cut off reads as missing. */
    private boolean scan(byte[] bytes) {
        for (int end = bytes.length; end > 0; ) {
            int start = end;
            while (start > 0 && bytes[start - 1] != '\n') {
                start--;
            }
            row(JsonView.of(bytes, start, end - start));
            if (origin != null && caps != null) {
                return true;
            }
            end = start - 1;
        }
        return false;
    }

    private void row(JsonView row) {
        JsonView payload = row.get("payload");
        if (payload.get("type").is("token_count") && caps == null) {
            caps = CapsReading.inRollout(payload.get("rate_limits"));
        } else if (origin != null) {
            return;
        } else if (row.get("type").is("turn_context") && payload.get("turn_id").is(turn) && mode == null) {
            mode = CodexMode.of(payload);
        } else if (payload.get("type").is("thread_settings_applied")) {
            // The user can change the mode while the turn runs, or waits for a reset.
            forbidsEdits |= CodexMode.of(payload.get("thread_settings")) == Mode.READ_ONLY;
        } else if (payload.get("type").is("task_started")) {
            forbidsEdits |= !payload.get("collaboration_mode_kind").is("default");
            JsonView trigger = payload.get("turn_attribution").get("turn_trigger");
            origin = !payload.get("turn_id").is(turn)
                    ? Origin.UNATTENDED
                    : trigger.is("user") ? Origin.TYPED : trigger.is("queue") ? Origin.QUEUED : Origin.UNATTENDED;
        }
    }

    private HostTurn result() {
        CapsReading reading = caps == null ? CapsReading.NONE : caps;
        return new HostTurn(
                origin == null ? Origin.UNATTENDED : origin,
                mode == null || forbidsEdits ? Mode.READ_ONLY : mode,
                reading.plan(),
                reading.spentOfModels(name -> true),
                reading.hasCredits());
    }
}
