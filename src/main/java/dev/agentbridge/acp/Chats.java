package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.store.ChatRecord;
import dev.agentbridge.store.ChatStore;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * Finds the editor's sessions. It looks among the open ones first, so that they keep working even when nothing can be
 * saved to disk.
 */
final class Chats {
    private static final int PAGE = 100;
    private static final Comparator<Position> NEWEST_FIRST =
            Comparator.comparing(Position::updatedAt).reversed().thenComparing(Position::id);

    private final RpcChannel client;
    private final ChatStore store;
    private final Executor workers;
    private final Clock clock;
    private final Map<String, OpenChat> open = new ConcurrentHashMap<>();

    /** The sessions that have been closed but whose last turn has not ended yet. */
    private final Map<String, CompletableFuture<?>> closing = new ConcurrentHashMap<>();

    /** A position in the list of sessions. It stays valid when sessions are added or deleted between two pages. */
    private record Position(Instant updatedAt, String id) {
        static Position of(ChatRecord chat) {
            return new Position(chat.updatedAt(), chat.id());
        }

        static Position parse(String cursor) {
            String[] parts = cursor.split("/", 2);
            try {
                return new Position(Instant.parse(parts.length == 2 ? parts[0] : ""), parts[1]);
            } catch (DateTimeParseException e) {
                throw new Refusal("\"cursor\" is not one that session/list returned.");
            }
        }

        String cursor() {
            return updatedAt + "/" + id;
        }
    }

    Chats(RpcChannel client, ChatStore store, Executor workers, Clock clock) {
        this.client = client;
        this.store = store;
        this.workers = workers;
        this.clock = clock;
    }

    OpenChat create(Path cwd) {
        return register(ChatRecord.create(UUID.randomUUID().toString(), cwd, ChatMode.CODE.id(), clock.instant()));
    }

    Optional<OpenChat> ifOpen(String id) {
        return Optional.ofNullable(open.get(id));
    }

    OpenChat get(String id) {
        return ifOpen(id)
                .orElseThrow(() -> new RpcError(
                        RpcError.NOT_FOUND,
                        "The session \"" + Excerpts.oneLine(id, 80) + "\" is not open. Load it, or start a new one."));
    }

    OpenChat reopen(String id) {
        awaitClosed(id);
        return ifOpen(id)
                .or(() -> stored(id).map(this::register))
                .orElseThrow(() -> new RpcError(
                        RpcError.NOT_FOUND,
                        "There is no session \"" + Excerpts.oneLine(id, 80) + "\". Start a new one."));
    }

    /** Closes a session and cancels its turn. {@code lastStep} runs after that turn has sent its response. */
    void close(String id, Runnable lastStep) {
        OpenChat chat = open.remove(id);
        if (chat == null) {
            awaitClosed(id);
            lastStep.run();
        } else {
            chat.cancelTurn();
            chat.enqueue(lastStep);
            closing.values().removeIf(CompletableFuture::isDone);
            closing.put(id, chat.whenIdle());
        }
    }

    /** Closes every session. The future completes when all the cancelled turns have sent their responses. */
    CompletableFuture<?> closeAll() {
        List.copyOf(open.keySet()).forEach(id -> close(id, () -> {}));
        return CompletableFuture.allOf(closing.values().toArray(CompletableFuture<?>[]::new));
    }

    ObjectNode list(JsonNode params) {
        Path cwd = params.hasNonNull("cwd") ? Params.cwd(params) : null;
        Position after =
                Params.optionalText(params, "cursor").map(Position::parse).orElse(null);
        Map<String, ChatRecord> all = new HashMap<>();
        store.all(clock.instant()).forEach(chat -> all.put(chat.id(), chat));
        open.forEach((id, chat) -> all.put(id, chat.record()));
        List<ChatRecord> rest = all.values().stream()
                .filter(chat -> cwd == null || Folders.isSame(cwd, chat.cwd()))
                .filter(chat -> after == null || NEWEST_FIRST.compare(Position.of(chat), after) > 0)
                .sorted(Comparator.comparing(Position::of, NEWEST_FIRST))
                .toList();

        ObjectNode page = Json.object();
        ArrayNode chats = page.putArray("sessions");
        rest.stream()
                .limit(PAGE)
                .forEach(chat -> chats.addObject()
                        .put("sessionId", chat.id())
                        .put("cwd", chat.cwd().toString())
                        .put("title", chat.title())
                        .put("updatedAt", chat.updatedAt().toString()));
        return rest.size() > PAGE
                ? page.put("nextCursor", Position.of(rest.get(PAGE - 1)).cursor())
                : page;
    }

    void delete(String id) {
        try {
            store.delete(id);
        } catch (IOException e) {
            throw new RpcError(RpcError.INTERNAL, "Can't delete " + store.directory(id) + ": " + e);
        }
    }

    private Optional<ChatRecord> stored(String id) {
        try {
            return store.find(id);
        } catch (IOException e) {
            throw new RpcError(RpcError.INTERNAL, "Can't open the session: " + e.getMessage() + ".");
        }
    }

    private OpenChat register(ChatRecord record) {
        OpenChat chat = new OpenChat(record, client, store, workers);
        open.put(record.id(), chat);
        return chat;
    }

    /**
     * Waits for a closed session's last turn to end, so that the turn cannot overwrite what is saved next. This blocks
     * only if the client did not wait for the response to its {@code session/close}.
     */
    private void awaitClosed(String id) {
        CompletableFuture<?> windingDown = closing.remove(id);
        if (windingDown != null) {
            windingDown.exceptionally(failure -> null).join();
        }
    }
}
