package dev.agentbridge.model;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Context that travels with a task. */
public sealed interface Attachment {
    String name();

    /**
     * Returns the absolute path of the attachment's file, spelt as the caller named it. Returns null if it came from no
     * file.
     */
    default @Nullable Path file() {
        return null;
    }

    record Text(String name, String text, @Nullable Path file) implements Attachment {}

    /**
     * A file that the agent must read by itself. Its name is its path, relative to the directory where the agent works.
     */
    record Reference(String name, Path file) implements Attachment {}

    record Image(
            String name,
            String mediaType,
            String base64,
            @Nullable Path file) implements Attachment {
        public Image(String name, String mediaType, String base64) {
            this(name, mediaType, base64, null);
        }

        public Image from(@Nullable Path source) {
            return new Image(name, mediaType, base64, source);
        }
    }

    /**
     * A patch to attach. No agent gets it in this form, because {@code Disclosure} first turns it into a {@link Text}.
     */
    record Diff(String name, Gathered.Diff diff) implements Attachment {}
}
