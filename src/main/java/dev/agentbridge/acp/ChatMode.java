package dev.agentbridge.acp;

import dev.agentbridge.store.ChatRecord;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A session's mode, as the editor's menu shows it. */
enum ChatMode {
    CODE("Code", "Edits files, with your permission"),
    PLAN("Plan", "Writes a plan and changes nothing"),
    ASK("Ask", "Answers questions and changes nothing");

    final String label;
    final String description;

    ChatMode(String label, String description) {
        this.label = label;
        this.description = description;
    }

    String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    static Optional<ChatMode> find(@Nullable String id) {
        return Stream.of(values()).filter(mode -> mode.id().equals(id)).findFirst();
    }

    /** Returns the chat's mode. An unknown mode, stored by a later release, counts as ASK so that it cannot write. */
    static ChatMode of(ChatRecord chat) {
        return find(chat.mode()).orElse(ASK);
    }
}
