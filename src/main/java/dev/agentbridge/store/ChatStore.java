package dev.agentbridge.store;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Stores each chat in an owner-only directory. The directory's name is a hash of the chat's id, so an id from an editor
 * is never part of a path.
 */
public final class ChatStore {
    private static final String RECORD = "session.json";

    /**
     * How long a chat without a prompt is kept. Editors open a chat with every panel, and most of those are never used.
     */
    private static final Duration UNUSED_LIFE = Duration.ofDays(7);

    private final Path root;

    public ChatStore(Path root) {
        this.root = root;
    }

    public Path directory(String id) {
        return root.resolve(SafeNames.of(id));
    }

    public void save(ChatRecord chat) throws IOException {
        RecordFiles.write(directory(chat.id()).resolve(RECORD), chat);
    }

    public Optional<ChatRecord> find(String id) throws IOException {
        return RecordFiles.read(directory(id).resolve(RECORD), ChatRecord.class);
    }

    /** Lists the chats that can be read, and deletes old ones that never got a prompt. */
    public List<ChatRecord> all(Instant now) {
        List<ChatRecord> chats = new ArrayList<>();
        try {
            for (Path directory : PrivateFiles.list(root)) {
                RecordFiles.readOrSkip(directory.resolve(RECORD), ChatRecord.class)
                        .ifPresent(chats::add);
            }
            for (ChatRecord chat : List.copyOf(chats)) {
                if (chat.title() == null && chat.updatedAt().isBefore(now.minus(UNUSED_LIFE))) {
                    delete(chat.id());
                    chats.remove(chat);
                }
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(ChatStore.class)
                    .warn("The stored chats can't be listed or pruned: {}", e.toString());
        }
        return chats;
    }

    public void delete(String id) throws IOException {
        if (Files.exists(directory(id))) {
            PrivateFiles.deleteTree(directory(id));
        }
    }
}
