package dev.agentbridge.model;

/** Context that travels with a task. */
public sealed interface Attachment {
    String name();

    record Text(String name, String text) implements Attachment {}

    /** A file that the agent must read by itself. Its name is its path, from the directory where the agent works. */
    record Reference(String name) implements Attachment {}

    record Image(String name, String mediaType, String base64) implements Attachment {}
}
